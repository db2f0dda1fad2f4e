"""The machines and C libraries that the runtime is cross-built for, and how to run their programs."""

import functools
import hashlib
import subprocess
from dataclasses import dataclass
from pathlib import Path

from toolchain import SOURCE, Target, cached


@functools.cache
def sources_digest(*parts):
    digest = hashlib.sha256()
    for part in parts:
        for path in sorted((SOURCE / part).rglob("*.*")):
            digest.update(path.read_bytes())
    digest.update((SOURCE / "configure").read_bytes())
    return digest.hexdigest()


@dataclass(frozen=True)
class Port:
    """One way to configure the project.  Commands and flags are strings of words."""

    triple: str
    emulator: str = ""
    cc: str = ""
    flags: str = ""  # for the project and the workloads alike
    link_flags: str = ""
    goals: str = "install-runtimeDATA install-includeHEADERS"

    @property
    def compiler(self):
        return self.cc or f"{self.triple}-gcc"

    @property
    def sysroot(self):
        return Path("/usr", self.triple)

    @property
    def needs(self):
        headers = [] if self.cc else [self.sysroot / "include/stdio.h"]
        return [self.compiler, *self.emulator.split()[:1], *headers]

    def build(self):
        """The build directory, with configure's output in `log`, installed under `stage`."""

        def make(directory):
            directory.mkdir(exist_ok=True)
            machine = f"CC={self.cc}" if self.cc else f"--host={self.triple}"
            configure = [SOURCE / "configure", machine, f"--prefix={directory}/stage",
                         f"CFLAGS=-Werror {self.flags}", "--disable-dependency-tracking"]
            with open(directory / "log", "w", encoding="utf-8") as log:
                for command in (configure, ["make", "-s", *self.goals.split()]):
                    if subprocess.run(command, cwd=directory, stdout=log, stderr=log,
                                      check=False).returncode:
                        raise RuntimeError((directory / "log").read_text()[-4000:])

        sources = sources_digest("runtime", "gmonfmt", *["reporter"] * (self.goals == "install"))
        return cached("build", (self.compiler, self.flags, self.goals, sources), make)

    def target(self, compiler="", emulator_flags=""):
        """COMPILER is gcc or clang, and flags for it."""
        name, *flags = (compiler or "gcc").split()
        cc = [self.compiler] if name == "gcc" else [name, f"--target={self.triple}"]
        runner = [*self.emulator.split(), "-L", self.sysroot, *emulator_flags.split()]
        return Target(cc=(*cc, *self.flags.split(), *flags), prefix=self.build() / "stage",
                      link_flags=tuple(self.link_flags.split()),
                      runner=tuple(runner) if self.emulator else (),
                      report_flags=(f"--sysroot={self.sysroot}",) if self.emulator else ())


# The processors are those of the Raspberry Pi 4, 2 and 1.
AARCH64 = Port("aarch64-linux-gnu", "qemu-aarch64 -cpu cortex-a72")
ARMHF = Port("arm-linux-gnueabihf", "qemu-arm -cpu cortex-a7")
# Debian's hard-float libraries are ARMv7 code, and its soft-float ones ARMv5.
ARMV6 = Port("arm-linux-gnueabi", "qemu-arm -cpu arm1176",
             flags="-march=armv6 -mfpu=vfp -mfloat-abi=softfp")
ARMV5 = Port("arm-linux-gnueabi", "qemu-arm -cpu arm926", goals="install")
RISCV64 = Port("riscv64-linux-gnu", "qemu-riscv64")
# An x86-64 kernel runs these itself.
I386 = Port("i686-linux-gnu", link_flags="-Wl,--dynamic-linker=/usr/i686-linux-gnu/lib/ld-linux.so.2"
            ",--disable-new-dtags,-rpath=/usr/i686-linux-gnu/lib")
MUSL = Port("x86_64-linux-musl", cc="musl-gcc")
# Debian's libgomp is built for glibc.  Its archive lacks two names in musl, of which it calls one.
MUSL_STATIC = Port("x86_64-linux-musl", cc="musl-gcc", link_flags="-static -Wl,-u,sysconf,-u,abort,"
                   "--defsym=__sysconf=sysconf,--defsym=pthread_attr_setaffinity_np=abort")
