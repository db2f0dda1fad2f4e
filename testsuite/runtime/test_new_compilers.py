"""What newer compilers and other linkers do by default, brought about with flags that older ones
have too."""

import platform
import re
import struct

from harness import PROFILED, SOURCE
from ports import AARCH64, I386, Port
from runtime.test_attribution import PASSIVE
from runtime.test_ports import OnPort
from scenario import ROUNDING, Scenario, calls_to, variants


class OnX86(OnPort):
    def setUp(self):
        super().setUp()
        if platform.machine() != "x86_64":
            self.skipTest("needs an x86-64 machine")


class Fentry(OnX86):
    @variants({"x86_64": [None, "-mno-red-zone"], "cet": [None, "-mno-red-zone", "-fcf-protection"],
               "i386": [I386, "-fno-pie", "-no-pie"]})
    def test_nested_function_takes_the_fast_path(self, port, *flags):
        if port:
            self.use(port)
        self.cc("static_chain.c", *PROFILED, "-mfentry", *flags)
        used = self.figures()
        self.assertGreater(used["ordinary_steps"], 19)
        # The static chain is one word.  The slow path saves ten registers before it calls C.
        self.assertLessEqual(used["nested_stack"], used["ordinary_stack"] + 8)
        report = self.assertCalls({"ordinary": 1000})
        self.assertEqual(calls_to(report, "nested"), 3000)
        self.assertEqual([(arc["caller"], arc["calls"]) for arc in report.data["arcs"]
                          if arc["callee"].startswith("nested")], [("host", 3000)])


class BlockSections(OnX86):
    def test_blocks_belong_to_their_function(self):
        self.cc("blame.c", *PROFILED, "-fno-builtin", "-fbasic-block-sections=all", compiler="clang")
        self.assertIn(" shared.__part.", self.sh("nm", "app").stdout)
        self.quietly("shares")
        report = self.assertCalls({"shared": 21})
        self.assertBurned(report.total_seconds("lavish"), 0.4)
        seconds = report.total_seconds("shared")
        self.assertGreater(seconds, 0.3)
        self.assertAlmostEqual(self.gprof("app")["shared"][0], seconds, delta=2 * ROUNDING)
        folded = self.report("--fold-clones", "app")
        self.assertEqual([folded.arc(name, "shared") for name in ("frugal", "lavish")], [20, 1])
        self.assertEqual([row["name"] for row in folded.data["functions"] if "__part" in row["name"]],
                         [])


class Regions(Scenario):
    def check(self, region):
        self.quietly(env=PASSIVE)
        report = self.assertCalls({"relax": 1, "sweep": 1, "cell": 30_000})
        self.assertBurned(report.total_seconds("relax"), 0.6, stretches=3)
        self.assertBurned(self.gprof("app")["relax"][0], 0.6, stretches=3, slack=ROUNDING)
        for options, hottest in ([], region), (["--fold-clones"], "relax"):
            rows = self.report(*options, "app").data["functions"]
            self.assertEqual(max(rows, key=lambda row: row["self_seconds"])["name"], hottest)
            self.assertEqual([row["name"] for row in rows if "_debug__" in row["name"]], [])

    def test_as_flang_names_them(self):
        self.cc("regions.c", "-O2", "-pg", "-fopenmp", "-c", output="code.o")
        self.sh("objcopy", "--redefine-sym=relax._omp_fn.0=relax..omp_par",
                "--redefine-sym=sweep._omp_fn.0=sweep..omp_par.1", "code.o")
        self.cc(self.dir / "code.o", *PROFILED, "-fopenmp")
        self.check("relax..omp_par")

    def test_body_that_clang_sets_apart_for_debuggers(self):
        """Newer releases put the function's name in front."""
        self.need("/usr/share/doc/libomp-dev")
        code = self.cc("regions.c", "-O2", "-g", "-pg", "-fopenmp", "-S", compiler="clang",
                       output="code.s")
        text = re.sub(r"(?<!\w)\.omp_outlined\.(?=_debug__|[^.\w])", "relax.omp_outlined",
                      code.read_text())
        self.assertIn("relax.omp_outlined_debug__", text)
        code.write_text(text)
        self.cc(code, *PROFILED, "-fopenmp", compiler="clang")
        self.check("relax.omp_outlined")


class Lld(OnX86):
    def test_builds_the_runtime(self):
        self.need("ld.lld")
        port = Port("x86_64-linux-gnu", cc="gcc", flags="-fuse-ld=lld")
        self.use(port)
        runtime = self.target.prefix / "lib/libmcountmt.o"
        self.assertRegex(self.sh("nm", runtime).stdout, r"(?m)^0+ t __mcountmt_text_start$")
        self.check_callers()


class Aarch64(OnPort):
    port = AARCH64

    def test_assembly_keeps_the_guarded_control_stack(self):
        """The linker marks a program for BTI, PAC and GCS only if every object is."""
        sources = sorted((SOURCE / "runtime/arch/aarch64").glob("*.S"))
        self.assertTrue(sources)
        for source in sources:
            part = self.build_directory() / source.relative_to(SOURCE).with_suffix(".part")
            self.sh("objcopy", "--dump-section", ".note.gnu.property=note", part, "copy.o")
            self.assertEqual(struct.unpack_from("<III", (self.dir / "note").read_bytes(), 16),
                             (0xc0000000, 4, 0b111), source.name)
