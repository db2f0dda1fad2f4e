"""The rows of `table`: how each is installed, and how a command is run in it."""

import contextlib
import fcntl
import os
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

TABLE = Path(__file__).with_name("table")
USER_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
CACHE = Path(os.environ.get("TOOLCHAINS_CACHE") or USER_CACHE / "mcountmt-toolchains").resolve()
CONDA_TRIPLE = "x86_64-conda-linux-gnu"
MARK = ".made-by-mcountmt"


@contextlib.contextmanager
def locked(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path, "a", encoding="utf-8") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield lock


def write_script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


@dataclass(frozen=True)
class System:
    name: str
    in_ci: bool
    compiler: str
    compiler_version: str  # empty for the newest
    glibc: str
    packages: tuple

    @property
    def directory(self):
        return CACHE / self.name

    def make_empty_directory(self):
        """The cache may be shared with other things, so only what bears our mark is deleted."""
        mark = self.directory / MARK
        if mark.exists():
            shutil.rmtree(self.directory)
        elif os.path.lexists(self.directory):
            raise RuntimeError(f"{self.directory} is in the way, and has no {MARK}: "
                               "move it, or set TOOLCHAINS_CACHE to another directory")
        self.directory.mkdir()
        mark.touch()

    def install(self):
        """Fetch the row into the cache, unless it is there with the same packages."""
        receipt = self.directory / "installed"
        log = self.directory / "install.log"
        with locked(CACHE / f"{self.name}.lock") as lock:
            if receipt.exists() and tuple(receipt.read_text().split()) == self.packages:
                return
            # An installer that outlives us keeps the lock, so none is still at work in here.
            self.make_empty_directory()
            with open(log, "w", encoding="utf-8") as output:
                if subprocess.run(self.installer(), stdin=subprocess.DEVNULL, stdout=output,
                                  stderr=output, pass_fds=[lock.fileno()], check=False).returncode:
                    raise RuntimeError(f"{log.read_text()[-2000:]}\ncannot install {self.name}")
            receipt.write_text(" ".join(self.packages) + "\n")


class DebianRoot(System):
    """Mounts are made in a private namespace only, so that the root is always safe to delete."""

    needs = ("/usr/sbin/debootstrap", "unshare", "chroot", "apt-get")
    needs_root = True

    def installer(self):
        release, *packages = self.packages
        mirrors = os.environ.get("TOOLCHAINS_MIRROR") or subprocess.run(
            ["apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian"],
            capture_output=True, text=True, check=True).stdout
        return ["unshare", "--mount", "/usr/sbin/debootstrap", "--variant=minbase",
                f"--include={','.join(packages)}", release, self.directory, *mirrors.split()[:1]]

    def write_entrance(self, home):
        """Write HOME/enter, which runs a shell command in the row, with HOME as its home."""
        inside = """mount -t proc proc "$1/proc" && mount -t tmpfs tmpfs "$1/tmp" &&
    mount --bind "$2" "$1/mnt" &&
    exec chroot "$1" env -i HOME=/mnt PATH=/usr/bin:/bin sh -ec "cd; $3\""""
        words = ["unshare", "--mount", "sh", "-c", inside, "sh", str(self.directory), str(home)]
        write_script(home / "enter", f'exec {shlex.join(words)} "$*"')


class CondaEnvironment(System):
    """Its compiler is called gcc, and makes programs that run with its sysroot's glibc."""

    needs = ("micromamba",)
    needs_root = False

    def make_empty_directory(self):
        """`micromamba create` refuses a directory that holds our mark, so start the environment."""
        super().make_empty_directory()
        (self.directory / "conda-meta").mkdir()
        (self.directory / "conda-meta/history").touch()

    def installer(self):
        return ["micromamba", "install", "--yes", "--quiet", "--prefix", self.directory,
                "--override-channels", "--channel", "conda-forge", *self.packages]

    def write_entrance(self, home):
        tools = home / "tools"
        tools.mkdir()
        for name in ("ar", "as", "gprof", "ld", "nm", "objcopy", "objdump", "ranlib", "readelf"):
            (tools / name).symlink_to(self.directory / "bin" / f"{CONDA_TRIPLE}-{name}")
        compiler = shlex.quote(str(self.directory / "bin" / f"{CONDA_TRIPLE}-{self.compiler}"))
        sysroot = self.directory / CONDA_TRIPLE / "sysroot"
        libc = (f"-Wl,--dynamic-linker={sysroot}/lib64/ld-linux-x86-64.so.2,--disable-new-dtags,"
                f"-rpath={sysroot}/lib64:{sysroot}/usr/lib64:{self.directory}/lib")
        # This glibc's gcrt1.o cannot be part of a PIE, and the compilers that came with it made none.
        no_pie = "-no-pie" if self.glibc == "2.17" else ""
        write_script(tools / "gcc", f"""for word; do
    case $word in -c | -E | -S | -r | -shared | -static*) exec {compiler} "$@" ;; esac
done
exec {compiler} {no_pie} "$@" {shlex.quote(libc)}""")
        words = ["env", "-i", f"HOME={home}", f"PATH={tools}:{os.environ['PATH']}", "sh", "-ec"]
        write_script(home / "enter", f'exec {shlex.join(words)} "cd; $*"')


def read_table():
    kinds = {"debootstrap": DebianRoot, "micromamba": CondaEnvironment}
    for line in TABLE.read_text().splitlines():
        if line.strip() and not line.startswith("#"):
            name, in_ci, cc, glibc, installer, *packages = line.split()
            compiler, version = cc.rstrip("+").split("-")
            yield kinds[installer](name, in_ci == "yes", compiler, version, glibc, tuple(packages))
