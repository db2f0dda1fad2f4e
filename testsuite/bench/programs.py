"""The workloads, and how each profiler builds and runs them."""

import os
import platform
import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from toolchain import EIGEN, LIBDIR, PRELOAD, cached, compiled, duktape_objects, flat_profile
from trials import Failed, Trial, output_of

HERE = Path(__file__).resolve().parent
CLOCK_MONOTONIC_COARSE = 6  # its resolution is the kernel's tick
RATE = min(round(1 / time.clock_getres(CLOCK_MONOTONIC_COARSE)), 1000)
THREADS = (1, 2, 16)
HOOKS = {"pg": ("-pg",), "fentry": ("-pg", "-mfentry"), "instrument": ("-finstrument-functions",)}
if platform.machine() != "x86_64":
    del HOOKS["fentry"]


@dataclass(frozen=True)
class Profiler:
    hooks: tuple = (None,)  # the kinds of instrumentation that it is measured with
    link: tuple = ()
    launcher: tuple = ()
    observer: tuple = ()  # a launcher whose own process is not charged
    env: dict = field(default_factory=dict)
    slow_to_start: bool = False  # a run with no work is subtracted


PROFILERS = {
    "plain": Profiler(),
    "empty": Profiler((*HOOKS,), link=("-O2", "-xc", HERE / "empty_hooks.c", "-xnone")),
    "glibc": Profiler((*HOOKS,), link=("-pg",)),
    "ours": Profiler((*HOOKS,), link=(f"-L{LIBDIR}", "-lmcountmt")),
    "uftrace": Profiler(("pg",), link=("-pg",), slow_to_start=True,
                        launcher=("uftrace", "record", "--no-libcall", "--no-event")),
    "preload": Profiler(env={"LD_PRELOAD": str(PRELOAD)}),
    "gperftools": Profiler(env={"LD_PRELOAD": "libprofiler.so.0", "CPUPROFILE": "cpu.prof",
                                "CPUPROFILE_FREQUENCY": str(RATE)}, slow_to_start=True),
    "perf": Profiler(observer=("perf", "record", "-g", "-F", RATE, "--no-buildid",
                               "--no-buildid-cache", "--no-bpf-event", "--")),
}


@dataclass(frozen=True)
class Workload:
    """Work comes in units, which the threads share, so a run does the same at any thread count."""

    objects: object  # hook flags -> object files
    units: int
    few_units: int  # enough for an instruction count; 0 where other costs would swamp the calls'
    witness: str  # the start of the names of the functions whose calls are known
    calls_per_unit: int = 1
    calls_per_thread: int = 0
    shape: tuple = ()  # arguments between the number of threads and each one's units
    link: tuple = ("gcc",)
    slow: dict = field(default_factory=dict)  # (profiler, hook) -> what to divide the units by

    def arguments(self, threads, units):
        return [threads, *self.shape, units // threads]


def objects_of(*sources, flags=()):
    return lambda *hooks: [compiled(source, "-O2", *flags, *hooks) for source in sources]


GRID = objects_of("grid_sweep.c", "grid.c")
WORKLOADS = {
    "loop": Workload(
        objects_of("call_loop.c"), 32_000_000, 100_000, "leaf",
        slow={("glibc", "pg"): 8, ("glibc", "fentry"): 8, ("uftrace", "pg"): 40}),
    "site": Workload(
        GRID, 6400, 4, "callee_", calls_per_unit=1000, shape=(1, 1000),
        slow={("glibc", "pg"): 100, ("glibc", "fentry"): 100, ("uftrace", "pg"): 10}),
    "arcs": Workload(
        GRID, 64, 0, "callee_", calls_per_unit=100_000, shape=(100, 1000),
        slow={("uftrace", "pg"): 4}),
    "duktape": Workload(
        duktape_objects, 16, 1, "duk_js_execute_bytecode", calls_per_unit=2000, calls_per_thread=2,
        link=("gcc", "-lm"), slow={("uftrace", "pg"): 8}),
    "eigen": Workload(
        objects_of(HERE / "products.cc", flags=("-DNDEBUG", "-fopenmp", f"-I{EIGEN}")), 512, 0,
        "multiply(", link=("g++", "-fopenmp"),
        slow={(name, "instrument"): 64 for name in ("empty", "glibc", "ours")}),
    "documents": Workload(
        objects_of(HERE / "documents.cc", flags=("-DNDEBUG",)), 640, 4, "round_trip(",
        link=("g++",),
        slow={("uftrace", "pg"): 8,
              **{(name, "instrument"): 40 for name in ("empty", "glibc", "ours")}}),
    "churn": Workload(objects_of(HERE / "churn.c"), 1600, 0, "task"),
}


def in_parallel(function, items):
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(function, items))


def link(name, objects, profiler, driver=("gcc",)):
    """Link a program in the scratch directory."""
    program = Path(f"{name}-{profiler}").resolve()
    subprocess.run([driver[0], *objects, *PROFILERS[profiler].link, *driver[1:], "-pthread",
                    "-o", program], check=True)
    return program


def build(name, profiler, hook):
    workload = WORKLOADS[name]
    # Linking with -pg would add glibc's sampler to its idle -finstrument-functions hooks.
    runtime = "plain" if (profiler, hook) == ("glibc", "instrument") else profiler
    return link(f"{name}-{hook}", workload.objects(*HOOKS.get(hook, ())), runtime, workload.link)


def build_all(variants):
    """A dictionary from each (workload, profiler, hook) to its program."""
    # Each hook needs a compilation of its own, so neighbours in this order do not wait for one.
    ordered = sorted(set(variants), key=lambda variant: (variant[1], variant[0], str(variant[2])))
    return dict(zip(ordered, in_parallel(lambda variant: build(*variant), ordered)))


def many_functions(count, *flags):
    """Objects of a program with COUNT functions of 128 bytes; `app N` calls the first N once.
    Compiling so many would take minutes, so the assembly for one is repeated."""
    template = subprocess.run(
        ["gcc", "-O1", "-fno-asynchronous-unwind-tables", "-fno-ident", *flags, "-S", "-xc", "-",
         "-o", "-"], input="void NAME(void) {}", capture_output=True, text=True, check=True).stdout
    body = template[template.index("\t.text"):template.index("\t.section")]

    def assemble(path):
        lines = [".balign 128\n" + re.sub(r"\.L", f".L{n}_", body).replace("NAME", f"f{n}")
                 for n in range(count)]
        lines += [".section .rodata", ".balign 4", ".globl offsets", "offsets:",
                  *(f".long f{n} - offsets" for n in range(count)),
                  '.section .note.GNU-stack,"",%progbits', ""]
        subprocess.run(["as", "-o", path], input="\n".join(lines), text=True, check=True)

    return [compiled(HERE / "call_each.c", "-O2", *flags),
            cached("functions.o", (body, count), assemble)]


def counted(program, directory, witness):
    """The calls that GNU gprof finds for the functions whose names start with WITNESS."""
    flat = flat_profile(output_of("gprof", "-b", "-p", program, "gmon.out", cwd=directory))
    return sum(calls for name, (_, calls) in flat.items() if name.startswith(witness))


def exactly(calls, program, witness):
    """A check for a trial."""
    def check(directory):
        found = counted(program, directory, witness)
        if found != calls:
            raise Failed(f"{found:,} calls to {witness}, not {calls:,}")
    return check


def wrote(name):
    """A check for a trial: a profiler that did not start would look very cheap."""
    def check(directory):
        if not (directory / name).exists():
            raise Failed(f"no {name}: {(directory / 'stderr').read_text().strip()[:100]}")
    return check


def profiled(name, profiler, program, *arguments, **options):
    """A trial that runs PROGRAM under a profiler."""
    how = PROFILERS[profiler]
    trace = {"preload": "mtgmon.out", "gperftools": "cpu.prof"}.get(profiler)
    options.setdefault("check", trace and wrote(trace))
    # Idle OpenMP threads would otherwise spin, for a time that has nothing to do with the profiler.
    env = {"OMP_WAIT_POLICY": "passive", **how.env}
    return Trial(f"{name}, {profiler}", [*how.launcher, program, *arguments], env=env,
                 observer=how.observer, ours=profiler in ("ours", "preload"), **options)
