"""Damaged debug info costs answers and earns a warning, and each stated limit holds."""

import random
import struct
import zlib

from debug_info import DebugInfoCase
from toolchain import compiled, measure

TEXT = 0x10000
UNIT, FUNCTION, INLINED, BLOCK, COPY, SCATTERED = range(1, 7)
# Code, tag, whether it has children; then pairs of attribute and form.
NAME, LOW, SIZE = (0x03, 0x08), (0x11, 0x01), (0x12, 0x06)
ORIGIN, RANGES = (0x31, 0x13), (0x55, 0x17)
ABBREVIATIONS = b"".join(bytes([*fields, 0, 0]) for fields in [
    (UNIT, 0x11, 1, *LOW, *SIZE),
    (FUNCTION, 0x2e, 1, *LOW, *SIZE, *NAME),
    (INLINED, 0x1d, 1, *LOW, *SIZE, *NAME),
    (BLOCK, 0x0b, 1),
    (COPY, 0x2e, 0, *LOW, *SIZE, *ORIGIN),
    (SCATTERED, 0x2e, 0, *RANGES)]) + b"\0"
FIRST_CHILD = 20  # the offset that follows the unit's header and root


def entry(code, rest=b""):
    return struct.pack("<BII", code, TEXT, 16) + rest


def unit(children):
    body = struct.pack("<HIB", 4, 0, 4) + entry(UNIT) + children + b"\0"
    return struct.pack("<I", len(body)) + body


class Limits(DebugInfoCase):
    def craft(self, info, **more):
        """An object with 16 bytes of code at TEXT, and DWARF 4 for 4-byte addresses."""
        lines = [".text", ".globl _start", "_start: .zero 16"]
        for name, data in {"abbrev": ABBREVIATIONS, "info": info, **more}.items():
            (self.dir / name).write_bytes(data)
            lines += [f".section .debug_{name}", f'.incbin "{name}"']
        (self.dir / "crafted.s").write_text("\n".join(lines) + "\n")
        self.sh("gcc", "-nostdlib", "-static", f"-Wl,-Ttext={TEXT:#x}", "crafted.s", "-o", "app")

    def names(self):
        (frames,), warning = self.ours("app", [TEXT])
        return [name for name, _, _ in frames], warning

    def assertFinds(self, names, warning):
        found, said = self.names()
        self.assertEqual(found, names)
        self.assertRegex(said, warning)

    def assertModest(self):
        self.assertLess(measure("sh", "-c", f"echo {TEXT:x} | exec {self.reader()} app >out 2>&1",
                                cwd=self.dir)["peak_kib"], 100_000)

    def test_calls_inline_256_deep(self):
        for depth, warning in (255, "^$"), (256, "app: calls are inlined over 256 deep"):
            calls = b"".join(entry(INLINED, b"f%d\0" % i) for i in range(depth))
            self.craft(unit(entry(FUNCTION, b"host\0") + calls + bytes(depth + 1)))
            self.assertFinds([f"f{depth - 1 - i}" for i in range(255)] + ["host"], warning)

    def test_entries_nest_1024_deep(self):
        for depth, names, warning in ((1022, ["deep"], "^$"),
                                      (1_000_000, [], "app: .*entries nest over 1024 deep")):
            self.craft(unit(bytes([BLOCK]) * depth + entry(FUNCTION, b"deep\0") + bytes(depth + 1)))
            self.assertFinds(names, warning)

    def test_abbreviation_of_4096_bytes(self):
        code, flag_present = SCATTERED + 1, (0x3f, 0x19)
        for flags, names, warning in (2042, ["wide"], "^$"), (2043, [], "has no abbreviation"):
            wide = bytes([code, 0x2e, 0, *LOW, *SIZE, *NAME, *flag_present * flags, 0, 0])
            self.craft(unit(entry(code, b"wide\0")), abbrev=ABBREVIATIONS[:-1] + wide + b"\0")
            self.assertFinds(names, warning)

    def test_newer_version_is_not_damage(self):
        info = unit(entry(FUNCTION, b"host\0\0"))
        for version, warning in ((6, r"^[^:]*app: DWARF version 6 is not supported .*-gdwarf-5"),
                                 (1, "damaged"), (0x4141, "damaged")):
            self.craft(info[:4] + struct.pack("<H", version) + info[6:])
            self.assertFinds([], warning)

    def test_newer_line_table_is_not_damage(self):
        with_lines = bytes([UNIT, 0x11, 1, *LOW, *SIZE, 0x10, 0x17]) + ABBREVIATIONS[7:]
        self.craft(unit(bytes(4) + entry(FUNCTION, b"host\0\0")), abbrev=with_lines,
                   line=struct.pack("<IH", 32, 6) + bytes(30))
        self.assertFinds(["host"], r"^[^:]*app: DWARF version 6 is not supported")

    def test_entry_that_is_its_own_origin(self):
        self.craft(unit(entry(COPY, struct.pack("<I", FIRST_CHILD))))
        self.assertIn("entries refer to each other over 16 deep", self.names()[1])

    def test_reference_out_of_the_unit(self):
        self.craft(unit(entry(COPY, struct.pack("<I", 1 << 30))))
        self.assertIn("reference leaves its unit", self.names()[1])

    def test_many_entries_with_one_long_range_list(self):
        count = 10_000
        self.craft(unit(struct.pack("<BI", SCATTERED, 0) * count),
                   ranges=struct.pack("<II", 0, 1) * count + bytes(8))
        self.assertIn("debug info expands to over", self.names()[1])
        self.assertModest()

    def test_section_that_claims_a_terabyte(self):
        info = unit(entry(FUNCTION, b"host\0\0"))
        for size, names, warning in ((len(info), ["host"], "^$"),
                                     (len(info) + 1, [], "compressed data is damaged"),
                                     (1 << 40, [], "debug info expands to over")):
            self.craft(info)
            header = b"ZLIB" + struct.pack(">Q", size)
            (self.dir / "packed").write_bytes(header + zlib.compress(info))
            self.sh("objcopy", "-R", ".debug_info", "--add-section", ".zdebug_info=packed", "app")
            self.assertFinds(names, warning)
        self.assertModest()


class Damage(DebugInfoCase):
    def setUp(self):
        super().setUp()
        self.cc(compiled("containers.cc", "-O2", "-g"), "-lstdc++", output="whole")
        self.probes = self.addresses("whole", 300)

    def section(self, name):
        self.sh("objcopy", "--dump-section", f".debug_{name}=section", "whole", "scratch")
        return (self.dir / "section").read_bytes()

    def read_with(self, name, data):
        (self.dir / "section").write_bytes(data)
        self.sh("objcopy", "--update-section", f".debug_{name}=section", "whole", "app")
        return self.ours("app", self.probes)

    def test_each_section_cut_short(self):
        self.assertEqual(self.ours("whole", self.probes)[1], "")
        for name in "info", "abbrev", "line", "str", "line_str", "rnglists", "aranges":
            data = self.section(name)
            for size in 1, 13, len(data) // 3:
                with self.subTest(section=name, size=size):
                    self.assertRegex(self.read_with(name, data[:size])[1],
                                     r"^app: damaged debug info: \.debug_\w+\+0x[0-9a-f]+: .*\n$")

    def test_functions_survive_the_line_table(self):
        whole, _ = self.ours("whole", self.probes)
        answers, warning = self.read_with("line", b"\xff" * 64)
        self.assertIn(".debug_line+0x0", warning)
        self.assertEqual(answers, [[(name, "", 0) for name, _, _ in frames] for frames in whole])

    def test_addresses_survive_their_index(self):
        answers, warning = self.read_with("aranges", b"\xff" * 64)
        self.assertIn(".debug_aranges+0x0", warning)
        self.assertEqual(answers, self.ours("whole", self.probes)[0])

    def test_garbled_sections(self):
        noise = random.Random(1)
        for name in "info", "abbrev", "line", "rnglists":
            data = bytearray(self.section(name))
            for _ in range(len(data) // 4):
                data[noise.randrange(len(data))] = noise.randrange(256)
            with self.subTest(section=name):
                self.assertIn("damaged debug info", self.read_with(name, data)[1])
