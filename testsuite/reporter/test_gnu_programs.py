"""`mtgprof --gnu -b` against GNU gprof, on the profiles of real programs."""

import os
import re

from gprof_text import Differential
from harness import PROFILED

GLIBC = ["-O2", "-pg", "-pthread"]


class RealPrograms(Differential):
    def rename_numbered_symbols(self):
        """GNU gprof reads past the end of a name like f.constprop.0, and may then lose it."""
        self.need("nm", "objcopy")
        names = set(re.findall(r"(?m) t (\w+(?:\.constprop\.\d+|\.clone\.\d+|\.\d+)+)$",
                               self.sh("nm", "app").stdout))
        self.sh("objcopy", *(f"--redefine-sym={name}={name.replace('.', '_')}" for name in names),
                "app")

    def compare(self, caller, callee):
        """Under every option.  CALLER and CALLEE are raw names."""
        (self.dir / "symbols").write_text(self.sh("nm", "app").stdout)
        plain = self.assertAsGnu("app")
        self.assertIn(f" {callee} ", self.assertAsGnu("--no-demangle", "app"))
        for options in (
                "-p", "-q", "-P", "-Q", "-z", "-a", "-a -z", "-T", "-T -z", "-w 200", "-i", "-C",
                "-C -z", "-S symbols -z", "-i -p -q -C", f"-p{callee}",
                f"-P{callee} -q", f"-q{caller}", f"-Q{callee}", f"-k {caller}/{callee}",
                f"-q{caller}/{callee}", f"-n {caller}", f"-N {callee}", f"-e {callee}",
                f"-E {callee}", f"-f {caller}", f"-F {caller}", f"-C{callee}"):
            with self.subTest(options):
                self.assertNotEqual(self.assertAsGnu(*options.split(), "app"), plain)
        self.assertAsGnu("app", "gmon.out", "gmon.out")
        return plain

    def compare_source_lines(self):
        """With DWARF 5, GNU gprof 2.40 puts the first functions of a sequence in the main file."""
        theirs, ours = (set(result.stdout.splitlines()) for result in (
            self.sh("gprof", "-C", "-z", "app"), self.mtgprof("--gnu", "-C", "-z", "app")))
        self.assertGreater(len(ours & theirs), 500)
        self.assertEqual({re.sub("[^/]*?:", "duktape.c:", os.path.basename(line), count=1)
                          for line in ours - theirs}, set(map(os.path.basename, theirs - ours)))

    def compare_duktape(self, flags, threads):
        self.duktape(*flags)
        self.need("gprof")
        self.app(threads, 8)
        self.rename_numbered_symbols()
        self.compare_source_lines()
        self.sh("objcopy", "--strip-debug", "app")
        report = self.compare("duk_js_execute_bytecode", "duk__js_execute_bytecode_inner")
        self.assertIn("<cycle 1 as a whole>", report)
        self.assertGreater(report.count("\n["), 200)

    def test_duktape_with_glibc(self):
        self.compare_duktape(GLIBC, 1)

    def test_duktape_with_our_runtime(self):
        self.compare_duktape(PROFILED, 2)

    def test_cxx(self):
        self.cc("exceptions.cc", *PROFILED, "-O0", "-gdwarf-4")
        self.app()
        report = self.compare("_Z7attemptv", "_Z7descendi")
        self.assertAsGnu("--inline-file-names", "-L", "-pstl_vector.h", "-qexceptions.cc", "app")
        self.assertIn("std::vector<std::thread, std::allocator<std::thread> >::~vector()", report)

    def test_static_with_all_the_aliases_of_libc(self):
        self.cc("call_loop.c", *GLIBC, "-static")
        self.app(1, 20_000_000)
        self.rename_numbered_symbols()
        self.sh("objcopy", "--strip-debug", "app")  # an older libpthread.a has debug info
        for options in [], ["-z"], ["-z", "-a"], ["-z", "-D"], ["-z", "-C"]:
            self.assertIn("leaf", self.assertAsGnu(*options, "app"))
