"""Where things are, how to build for a target, and a cache for what is slow to build."""

import fcntl
import functools
import hashlib
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

TESTSUITE = Path(__file__).resolve().parent.parent
SOURCE = TESTSUITE.parent
WORKLOADS = TESTSUITE / "workloads"
BUILD = Path(os.environ.get("TEST_BUILD", SOURCE / "build")).resolve()
PREFIX = BUILD / "stage"
LIBDIR = PREFIX / "lib"
MTGPROF = PREFIX / "bin" / "mtgprof"
PRELOAD = LIBDIR / "libmcountmt-preload.so"
DUKTAPE = Path("/usr/share/duktape/duktape.c")
EIGEN = Path("/usr/include/eigen3")
# Starts MPICH's ranks on this machine, with no network but loopback.
MPIEXEC = ("mpiexec.mpich", "-launcher", "fork", "-hosts", "127.0.0.1", "-localhost", "127.0.0.1",
           "-genv", "UCX_TLS", "self,posix")


def glibc_minor():
    """The N of the glibc 2.N that gcc builds for, or None for another libc."""
    macros = subprocess.run(["gcc", "-E", "-dM", "-"], input="#include <features.h>\n", check=True,
                            capture_output=True, text=True).stdout
    found = re.search(r"#define __GLIBC_MINOR__ (\d+)", macros)
    return int(found[1]) if found else None


# Before 2.34, glibc keeps dlopen, timer_create and threads in libraries of their own.
GLIBC_IS_SPLIT = glibc_minor() in range(34)
SPLIT_LIBRARIES = ("-Wl,--as-needed", "-ldl", "-lrt") * GLIBC_IS_SPLIT


@dataclass(frozen=True)
class Target:
    """A kind of machine to build and run workloads for.  Commands are tuples of words."""

    cc: tuple = ("gcc",)
    cxx: tuple = ("g++",)
    fc: tuple = ("gfortran",)
    link_flags: tuple = ()
    runner: tuple = ()  # put in front of a program to run it
    prefix: Path = PREFIX  # where this target's runtime is installed
    report_flags: tuple = ()  # what mtgprof needs to read its profiles

    def compiler(self, source):
        return {".cc": self.cxx, ".f90": self.fc}.get(Path(source).suffix, self.cc)


def install():
    """Bring the build up to date, install it under PREFIX, and clean the environment."""
    subprocess.run(["make", "-s", "--no-print-directory", "-C", BUILD, "staged"], check=True)
    # Neither the make that started us nor the user's settings may reach what is under test.
    for name in list(os.environ):
        if re.match(r"MAKE|MFLAGS|DESTDIR|MCOUNTMT_|GMON_OUT_|PMIX?_|OMPI_COMM_|SLURM_|"
                    r"MV2_COMM_|FLUX_|JSM_|PALS_|ALPS_", name):
            del os.environ[name]


@functools.cache
def ask_make(goal, build=BUILD):
    return subprocess.run(["make", "-s", "--no-print-directory", "-C", build, goal], check=True,
                          capture_output=True, text=True).stdout.split()


def port_directory(build=BUILD):
    return SOURCE / "runtime/arch" / ask_make("print-port", build)[0]


def sources(*prefixes, without=(), build=BUILD):
    """The files that make compiles whose paths start with one of PREFIXES and none of WITHOUT."""
    names = [name for name in ask_make("print-sources", build) if not name.endswith(".h")]
    for prefix in (*prefixes, *without):
        assert any(name.startswith(prefix) for name in names), f"make builds no {prefix}"
    return [SOURCE / name for name in names
            if name.startswith(prefixes) and not name.startswith(tuple(without))]


def cached(name, key, make):
    """The path of a file that MAKE(path) writes once for each KEY, even across processes."""
    directory = BUILD / "test-cache" / hashlib.sha256(repr(key).encode()).hexdigest()[:16]
    directory.mkdir(parents=True, exist_ok=True)
    with open(directory / "lock", "w", encoding="utf-8") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (directory / "done").exists():
            make(directory / name)
            (directory / "done").touch()
    return directory / name


def compiled(source, *flags, compiler=None):
    """The object for a file of workloads/, or an absolute path; COMPILER is a tuple of words."""
    source = WORKLOADS / source
    command = [*(compiler or Target().compiler(source)), "-D_GNU_SOURCE", f"-I{WORKLOADS}",
               *map(str, flags), "-c", str(source)]
    headers = sorted(WORKLOADS.glob("*.h")) if TESTSUITE in source.parents else []
    inputs = [path.read_bytes() for path in (source, *headers)]
    return cached(source.stem + ".o", (command, inputs),
                  lambda path: subprocess.run([*command, "-o", path], check=True))


@functools.cache
def tool(name):
    """A program for this machine, from workloads/NAME.c."""
    code = compiled(f"{name}.c", "-O1", "-fPIE")
    link = ["gcc", "-pie", "-pthread", code, "-o"]
    return cached(name, code, lambda path: subprocess.run([*link, path, *SPLIT_LIBRARIES], check=True))


@functools.cache
def perf_events_work():
    return subprocess.run(["perf", "stat", "-e", "task-clock:u", "true"], capture_output=True,
                          check=False).returncode == 0


def figures(text):
    """The `NAME NUMBER` lines that workloads print, as a dictionary."""
    return {name: float(number) for name, number in map(str.split, text.splitlines())}


def flat_rows(text):
    """The rows of a flat profile in gprof's layout: name -> (percent, self seconds, calls)."""
    time = r"\d+\.\d+"
    row = re.compile(rf"\s*({time})\s+{time}\s+({time})\s+(?:(\d+)\s+{time}\s+{time}\s+)?(\S.*)")
    return {m[4]: (float(m[1]), float(m[2]), int(m[3] or 0))
            for m in map(row.fullmatch, text.split("\n")) if m}


def flat_profile(text):
    """The same without the percentages."""
    return {name: row[1:] for name, row in flat_rows(text).items()}


def measure(*command, cwd, env=None, observer=(), **options):
    """Run a command in CWD.  Gives its wait `status`, CPU `seconds`, `elapsed` and `peak_kib`.
    OBSERVER is a command that starts it, and whose own cost is left out."""
    settings = [f"{name}={value}" for name, value in (env or {}).items()]
    subprocess.run([*map(str, observer), tool("measure"), *settings, *map(str, command)], cwd=cwd,
                   check=True, stdin=subprocess.DEVNULL, **options)
    return figures((cwd / "measured").read_text())


def duktape_objects(*flags, compiler=None):
    """A JavaScript interpreter on many threads, from workloads/duktape_threads.c.  Needs -lm."""
    return [compiled(source, "-O2", "-g", f"-I{DUKTAPE.parent}", *flags, compiler=compiler)
            for source in ("duktape_threads.c", DUKTAPE)]


def eigen_objects(*flags, compiler=None):
    """An OpenMP matrix product, from workloads/eigen_product.cc.  Needs -fopenmp."""
    return [compiled("eigen_product.cc", "-O2", "-g", "-DNDEBUG", "-fopenmp", f"-I{EIGEN}", *flags,
                     compiler=compiler)]
