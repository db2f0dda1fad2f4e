"""The machines and C libraries that the runtime is cross-built for, and how to run their programs."""

import functools
import hashlib
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

from toolchain import SOURCE, Target, cached

TABLE = SOURCE / "runtime/arch/ports"


@functools.cache
def sources_digest(*parts):
    digest = hashlib.sha256()
    for part in parts:
        for path in sorted((SOURCE / part).rglob("*.*")):
            digest.update(path.read_bytes())
    digest.update((SOURCE / "configure").read_bytes())
    digest.update(TABLE.read_bytes())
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


def read_table():
    """The cross-built ports, by the name that their tests have."""
    ports = {}
    for line in TABLE.read_text().splitlines():
        if line.strip() and not line.startswith("#"):
            _, name, triple, emulator, cpu, *_ = ("" if word == "-" else word for word in line.split())
            if name:
                ports[name] = Port(triple, f"{emulator} -cpu {cpu}" if cpu else emulator)
    return ports


PORTS = read_table()
# With no emulator to redirect it, an i386 program must name the cross libc's directory itself.
PORTS["i386"] = replace(PORTS["i386"], link_flags="-Wl,--disable-new-dtags,"
                        "--dynamic-linker=/usr/i686-linux-gnu/lib/ld-linux.so.2,"
                        "-rpath=/usr/i686-linux-gnu/lib")
# For the tests of one port's peculiarities.  A new port needs no name here.
AARCH64, ARMHF, RISCV64, I386 = (PORTS[name] for name in ("aarch64", "armhf", "riscv64", "i386"))

# Other processors and C libraries.  Debian's hard-float libraries are ARMv7 code, so the Raspberry
# Pi 1's processor gets the soft-float ones, which are ARMv5.
ARMV6 = Port("arm-linux-gnueabi", "qemu-arm -cpu arm1176",
             flags="-march=armv6 -mfpu=vfp -mfloat-abi=softfp")
ARMV5 = Port("arm-linux-gnueabi", "qemu-arm -cpu arm926", goals="install")
MUSL = Port("x86_64-linux-musl", cc="musl-gcc")
# Debian's libgomp is built for glibc.  Its archive lacks two names in musl, of which it calls one.
MUSL_STATIC = Port("x86_64-linux-musl", cc="musl-gcc", link_flags="-static -Wl,-u,sysconf,-u,abort,"
                   "--defsym=__sysconf=sysconf,--defsym=pthread_attr_setaffinity_np=abort")
