"""Asking our DWARF reader, and the toolchain's, what stands at the addresses of a binary."""

import os
import random
import re

from harness import BUILD, SOURCE, TESTSUITE, Case
from toolchain import cached


class DebugInfoCase(Case):
    """An answer is a list of (function, file, line), innermost frame first."""

    def reader(self):
        inputs = [TESTSUITE / "unit/where.c", BUILD / "reporter/libreporter.a",
                  BUILD / "gmonfmt/libgmonfmt.a"]
        return cached("where", [path.read_bytes() for path in inputs],
                      lambda path: self.sh("gcc", f"-I{SOURCE}", *inputs, "-ldl", "-o", path))

    def addresses(self, binary, count=4000):
        """Up to COUNT addresses within BINARY's functions, the same on every run."""
        table = self.sh("readelf", "-sW", binary).stdout
        functions = re.findall(r"^ *\d+: (\w+) +(\w+) FUNC +\w+ +\w+ +\d+ ", table, re.M)
        thumb = 1 if "ARM" in self.sh("readelf", "-h", binary).stdout else 0
        every = set()
        for value, size in functions:
            start = int(value, 16) & ~thumb
            every.update(range(start, start + int(size, 0)))
        return random.Random(1).sample(sorted(every), min(count, len(every)))

    def ours(self, binary, addresses, *sysroot):
        """The answers, and the warning or ""."""
        result = self.sh(self.reader(), binary, *sysroot, input=listed(addresses))
        answers = [[frame_of(*text.split("|")[1:]) for text in line.split("\t")[:-1]]
                   for line in result.stdout.split("\n")[:-1]]
        self.assertEqual(len(answers), len(addresses))
        return answers, result.stderr

    def theirs(self, binary, addresses, program="addr2line"):
        self.need(program)
        text = self.sh(program, "-a", "-f", "-i", "-e", binary, input=listed(addresses)).stdout
        frame = re.compile(r"^(.*)\n(.*):(\d+|\?)(?: \(discriminator \d+\))?$", re.M)
        answers = [[frame_of(*found) for found in frame.findall(block)]
                   for block in re.split(r"^0x[0-9a-f]+\n", text, flags=re.M)[1:]]
        self.assertEqual(len(answers), len(addresses))
        return answers


def listed(addresses):
    return "".join(f"{address:#x}\n" for address in addresses)


def frame_of(name, file, line):
    if file in ("", "??") or line in ("0", "?"):
        return name, "", 0
    return name, os.path.normpath(file), int(line)
