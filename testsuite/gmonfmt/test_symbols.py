"""The two symbol tables of an ELF file: the true one, and the one that GNU gprof makes."""

import random

from encoders import Gmon
from gmonfmt_case import NATIVE, FormatCase, exported, function, local, on_each_machine

NO_STATIC, NO_UNRELIABLE = 1, 2
SUFFIXES = ["", "", "", ".cold", ".part.0", ".isra.0", ".constprop.0", ".constprop.12.3", ".clone.1",
            ".1", ".", "..2", ".1a", ".constprop.", ".constprop.0.isra.0", ".lto_priv.0", "$x",
            "._omp_fn.0", ".llvm.123"]


def random_code(dice, *more_kinds):
    """Symbols of every binding, type and shape of name; those of no size are aliases."""
    return "".join(
        function(f"{dice.choice(['', '', '', '_', '__', '__gnu_compiled'])}f{number}_"
                 f"{dice.choice(SUFFIXES)}", dice.choice(["local", "local", "globl", "weak"]),
                 dice.choice([0, 16, 16, 32]),
                 dice.choice(["function"] * 4 + ["notype", "object", *more_kinds]))
        for number in range(300)) + exported("last")


class GnuRule(FormatCase):
    def assertAsGprof(self, flags=NO_UNRELIABLE, *options):
        """With a second for every two bytes, GNU gprof's times are its symbols' sizes."""
        table = self.symbols("app", flags, rule="gnu")
        low, high = table[0].address & ~1, table[-1].address & ~1
        form = Gmon(self.machine.pointer_size, self.machine.big_endian)
        self.put("gmon.out", form.header(), form.histogram(low, high, [1] * ((high - low) // 2), 1))
        ours = {symbol.name: symbol.end // 2 - symbol.address // 2 for symbol in table[:-1]}
        self.assertEqual({name: size for name, size in ours.items() if size},
                         {name: seconds for name, (seconds, _) in self.flat(*options).items()})
        return table

    @on_each_machine()
    def test_random_symbols(self, machine):
        self.machine = machine
        # The linkers for ARM fail on indirect functions that are not code.
        more_kinds = ["gnu_indirect_function"] * (machine == NATIVE)
        for seed in range(6):
            with self.subTest(seed=seed):
                self.assemble(random_code(random.Random(seed), *more_kinds))
                self.assertGreater(len(self.assertAsGprof()), 100)
                self.assertAsGprof(NO_UNRELIABLE | NO_STATIC, "-a")

    def test_real_program(self):
        self.cc("containers.cc", "-O3", "-no-pie")
        self.assertIn("main", [symbol.name for symbol in self.assertAsGprof()])

    def test_name_whose_fate_hangs_on_the_next(self):
        self.assemble(local("kept.constprop.0", "plain", "lost.constprop.0", "dropped.cold"))
        marks = {symbol.name: symbol.unreliable for symbol in self.symbols("app", 0, rule="gnu")}
        self.assertEqual([marks.get(name) for name in self.at if name.count(".") > 1], [0, 1])
        self.assertAsGprof()


class TrueTable(FormatCase):
    def parents(self):
        return [(symbol.name, symbol.parent) for symbol in self.symbols("app")
                if symbol.kind != "none"]

    @on_each_machine()
    def test_sizes_and_gaps(self, machine):
        self.machine = machine
        at = self.assemble(function("__alias", size=0) + function("first", "globl", 16) +
                           ".skip 32\n" + function("label", size=8, kind="notype") + local("f.cold"),
                           flags=["-Wl,--build-id=0xabcdef01"])
        self.assertEqual([(symbol.name, symbol.address, symbol.end - symbol.address)
                          for symbol in self.symbols("app")[1:-1]],
                         [(name, at[name], size)
                          for name, size in (("first", 16), ("label", 8), ("f.cold", 64))])
        self.assertEqual(self.inspect("elf", "app"),
                         [(machine.pointer_size, machine.big_endian, "", 0, "abcdef01")])

    def test_kinds_of_fragment(self):
        names = {"f": "none", "inner.0": "none", "main.main": "none", "f.colder": "none",
                 "_GLOBAL__sub_I_part.cc": "none", "f.isra.0": "clone", "f.lto_priv.1": "clone",
                 "f.avx2": "clone", "f.part.0.constprop.0": "part", "f.part.0.cold": "cold",
                 "f._omp_fn.3": "region", "f._omp_fn.0.cold": "region", "f.omp_outlined": "region",
                 "f..omp_par": "region", "f..omp_par.2": "region", "f.__part.7": "cold",
                 "f.eh": "cold", "f.omp_outlined_debug__.3": "region"}
        self.assertEqual(self.inspect("classify", *names, ".omp_outlined..2"),
                         [*((kind, name if kind == "none" else "f") for name, kind in names.items()),
                          ("region", "")])

    def test_parents(self):
        self.assemble(local("f.part.0.cold", "f.part.0", "f", "gone.isra.0", "gone.cold",
                            "_ZN1AC2Ev.cold") +
                      function("_ZN1AC2Ev", size=0) + exported("_ZN1AC1Ev"))
        self.assertEqual(self.parents(),
                         [("f.part.0.cold", "f.part.0"), ("f.part.0", "f"), ("gone.isra.0", None),
                          ("gone.cold", "gone.isra.0"), ("_ZN1AC2Ev.cold", "_ZN1AC1Ev")])

    def test_stubs_and_stripped_files(self):
        self.cc("fragments.c", "-O2", "-shared", "-fPIC", output="whole")
        self.sh("objcopy", "--only-keep-debug", "whole", "debug")
        self.sh("objcopy", "--strip-all", "whole", "app")
        names = [symbol.name for symbol in self.symbols("app")]
        self.assertLessEqual({"unlikely_branch", "clock_gettime@plt"}, set(names))
        self.assertNotIn("by_pointer.isra.0", names)
        self.assertEqual(self.symbols("app", "debug"), self.symbols("whole"))
        self.assertIn("by_pointer.isra.0", [symbol.name for symbol in self.symbols("whole")])

    def test_every_cut_is_refused(self):
        self.assemble(exported("f"), flags=["-Wl,-N"])
        self.assertEqual(self.damage("elf", "app"), [])
        self.assertEqual(self.refusal("elf", "file0.s"), "-1: not an ELF file")
