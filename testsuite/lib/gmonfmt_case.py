"""What the tests of gmonfmt share: its drivers in unit/, and executables made to order."""

import functools
import subprocess
from collections import namedtuple

from encoders import GMON, Object, Process, companion
from harness import SOURCE, TESTSUITE, Case
from scenario import variants
from toolchain import WORKLOADS, cached, sources

Symbol = namedtuple("Symbol", "name address end kind parent unreliable")
# A compiler's command, the gprof that reads its files, the pointer size and the byte order.
Machine = namedtuple("Machine", "cc gprof pointer_size big_endian")

NATIVE = Machine("gcc", "gprof", GMON.pointer_size, GMON.big_endian)
MACHINES = {
    "native": NATIVE,
    "32_little": Machine("arm-linux-gnueabihf-gcc", "arm-linux-gnueabihf-gprof", 4, False),
    "32_big": Machine("arm-linux-gnueabihf-gcc -mbig-endian", "arm-linux-gnueabihf-gprof", 4, True),
    "64_big": Machine("aarch64-linux-gnu-gcc -mbig-endian", "aarch64-linux-gnu-gprof", 8, True),
}
OUTSIDE, UNNAMED, OVERHEAD = BUCKETS = [f"__mcountmt_{word}"
                                        for word in ("outside", "unnamed", "overhead")]
CHECKED = ["gcc", "-std=gnu11", "-O1", "-g", "-D_GNU_SOURCE", f"-I{SOURCE}", f"-I{WORKLOADS}",
           "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]


def on_each_machine():
    return variants({name: [machine] for name, machine in MACHINES.items()})


def built(name, command, inputs):
    return cached(name, (command, [path.read_bytes() for path in inputs]),
                  lambda path: subprocess.run([*command, "-o", path], check=True))


@functools.cache
def driver(name):
    """unit/NAME.c with gmonfmt, under ASan and UBSan."""
    unit = TESTSUITE / "unit"
    headers = [*sorted(SOURCE.glob("gmonfmt/**/*.h")), *sorted(unit.glob("*.h"))]
    files = [unit / f"{name}.c", unit / "heap_pages.c",
             *sources("gmonfmt/", without=["gmonfmt/base/pages.c"])]
    objects = [built(f"{path.stem}.o", [*CHECKED, "-c", path], [path, *headers]) for path in files]
    return built(name, [*CHECKED, *objects], [])


def function(name, binding="local", size=64, kind="function", code=""):
    """Assembly for a symbol of any name that takes SIZE bytes.  One of no bytes is an alias."""
    lines = [f'.{binding} "{name}"', f'.type "{name}", %{kind}', f'"{name}":', code,
             f'.skip {size} - (. - "{name}")' if code else f".skip {size}" if size else "",
             f'.size "{name}", {size or 64}' if kind != "notype" else ""]
    return "\n".join(lines) + "\n"


def exported(*names):
    return "".join(function(name, "globl") for name in names)


def local(*names):
    return "".join(map(function, names))


def field(text):
    return int(text) if text.lstrip("-").isdigit() and str(int(text)) == text else text


class FormatCase(Case):
    machine = NATIVE

    def drive(self, name, *arguments, **options):
        # The sanitizer cannot place its shadow memory under some kernels' wide randomisation.
        return self.sh("setarch", "-R", driver(name), *arguments, **options)

    def inspect(self, *arguments):
        """The lines of unit/inspect.c, each as a tuple."""
        return [tuple(map(field, line.split("\t")))
                for line in self.drive("inspect", *arguments).stdout.splitlines()]

    def damage(self, *arguments):
        return [int(line) for line in self.drive("damage", *arguments).stdout.split()]

    def refusal(self, *arguments):
        return self.drive("inspect", *arguments, status=1).stderr.strip()

    def symbols(self, *arguments, rule="symbols"):
        """The table of a file, with each parent by name."""
        table = [Symbol(*row) for row in self.inspect(rule, *arguments)]
        names = {symbol.address: symbol.name for symbol in table}
        return [symbol._replace(parent=names.get(symbol.parent)) for symbol in table]

    def assemble(self, *files, flags=()):
        """Link `app`, which cannot run, from the code of each of FILES.  Gives name -> address."""
        units = []
        for number, text in enumerate([exported("_start"), *files, exported("the_end")]):
            units.append(self.dir / f"file{number}.s")
            units[-1].write_text(f'.file "file{number}.c"\n.text\n.p2align 4\n{text}')
        self.cc(*units, "-nostdlib", "-static", *flags, compiler=self.machine.cc)
        listing = map(str.split, self.sh("readelf", "-sW", "app").stdout.splitlines())
        self.at = {words[7]: int(words[1], 16) for words in listing
                   if len(words) == 8 and words[0][:-1].isdigit()}
        return self.at

    def to_gmon(self, *threads, raw=False, **facts):
        """Write the gmon.out for a run of the assembled `app`; FACTS are those of its Process."""
        facts.setdefault("cpu_ns", sum(thread.cpu_ns for thread in threads))
        code = Object(low=self.at["_start"], high=self.at["the_end"])
        self.put("image", companion(Process(**facts), code, *threads))
        self.inspect("to_gmon", "image", "app", self.machine.pointer_size,
                     int(self.machine.big_endian), int(raw))

    def flat(self, *arguments):
        return self.gprof("--no-demangle", *arguments, "app", program=self.machine.gprof)
