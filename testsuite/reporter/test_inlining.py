"""What is inlined from system headers counts as the code that uses it."""

import platform
import re

from harness import PROFILED, WORKLOADS, Case
from scenario import INSTRUMENTED, variants
from toolchain import figures

SOURCE = WORKLOADS / "borrowed.cc"
LINE = {match[1]: number for number, text in enumerate(SOURCE.read_text().split("\n"), 1)
        if (match := re.search(r"; /\* (\w+) \*/$", text))}
COMPILERS = {"gcc": ["g++"], "clang": ["clang++ -mllvm -inline-threshold=10000"]}
BORROWED = r"_mm_|std::|__gnu_cxx::"
NUMBERS = 4096

SYSTEM = """
    usr/include usr/include/x86_64-linux-gnu/bits usr/local/include/eigen3/Eigen
    usr/lib/gcc/x86_64-linux-gnu/12/include usr/lib/gcc-cross/aarch64-linux-gnu/12/include
    usr/lib64/gcc/x86_64-suse-linux/13/include usr/lib/llvm-14/lib/clang/14.0.6/include
    usr/lib/llvm-14/include/c++/v1 usr/arm-linux-gnueabihf/include pi-root/usr/include
    opt/rh/gcc-toolset-13/root/usr/include/c++/13/bits opt/gcc/include/c++/14.2.0/bits
    opt/cross/x86_64-linux-musl/include env/x86_64-conda-linux-gnu/sysroot/usr/include
    env/lib/gcc/x86_64-conda-linux-gnu/15.1.0/include/c++/bits env/include/xsimd
    home/linuxbrew/.linuxbrew/Cellar/glibc/2.35/include home/linuxbrew/.linuxbrew/include
    brew/lib/gcc/current/gcc/x86_64-pc-linux-gnu/14/include nix/store/a1-glibc-2.39-dev/include
    rustc/90b35a62/library/core/src""".split()
USERS = """
    project project/include project/include/c++ project/lib/gcc project/third_party/simd/include
    usr/src/app/include usr/local/src/app/include usr/includes build-linux-x86/include
    anaconda-game/include env/src/include""".split()


def inlined(report):
    return {row["name"] for row in report.data["functions"] if row["inline"]}


def borrowed(names):
    return {name for name in names if re.search(BORROWED, name)}


class Inlining(Case):
    @variants(COMPILERS)
    def test_time_goes_to_the_function_and_line_that_use_it(self, compiler):
        self.cc(SOURCE, "-g", *PROFILED, compiler=compiler)
        took = figures(self.app().stdout)
        report = self.report("-l", "app")
        self.assertEqual(borrowed(inlined(report)), set())
        self.assertSampled(report.self_seconds("greatest"), took["searches"])
        hot = {"algorithm": took["searches"]}
        if platform.machine() == "x86_64":
            self.assertSampled(report.self_seconds("vectors"), took["vectors"])
            hot["intrinsics"] = took["vectors"]
        lines = [row for row in report.data["lines"]
                 if row["function"] in ("vectors", "searches", "greatest") and row["file"]]
        self.assertEqual({row["file"] for row in lines}, {str(SOURCE)})
        for mark, seconds in hot.items():
            self.assertSampled(sum(row["self_seconds"] for row in lines
                                   if row["line"] == LINE[mark]), seconds)
        self.assertRegex(self.mtgprof("--format=folded", "app").stdout,
                         r";searches;greatest \(inline\) \d+\n")

        everything = self.report("--inline=all", "app")
        self.assertIn("max_element", "".join(inlined(everything)))
        for name in "vectors", "searches", "greatest":
            self.assertAlmostEqual(everything.total_seconds(name), report.total_seconds(name))
        self.assertEqual(inlined(self.report("--inline=none", "app")), set())

    @variants(COMPILERS)
    def test_counts_stay_exact(self, compiler):
        self.cc(SOURCE, "-g", *INSTRUMENTED, compiler=compiler)
        self.app("counts")
        report, everything = self.report("app"), self.report("--inline=all", "app")
        self.assertEqual(borrowed(inlined(report)), set())
        for it in report, everything:
            self.assertEqual(list(map(it.calls, ("visits", "visit_all", "called", "melted"))),
                             [1, 1, NUMBERS, NUMBERS])
        closure, = (arc["caller"] for arc in report.data["arcs"] if arc["callee"] == "melted")
        self.assertEqual((report.arc("visit_all", "called"), report.arc("visit_all", closure)),
                         (NUMBERS, NUMBERS))
        self.assertEqual(sum(row["calls"] for row in everything.data["functions"]
                             if row["inline"] and "::operator++" in row["name"]), 2 * NUMBERS)

    def test_headers_are_known_by_their_directories(self):
        """Each header defines a function that is inlined into main, and that calls `leaf`."""
        (self.dir / "env/conda-meta").mkdir(parents=True)
        text = "__attribute__((noipa)) void leaf(void) {}\n"
        for i, directory in enumerate(SYSTEM + USERS):
            (self.dir / directory).mkdir(parents=True, exist_ok=True)
            (self.dir / directory / "it.h").write_text(
                f"static inline __attribute__((always_inline)) void f{i}(void) {{ leaf(); }}\n")
            text += f'#include "{directory}/it.h"\n'
        count = len(SYSTEM + USERS)
        calls = "".join(f"f{i}();" for i in range(count))
        (self.dir / "main.c").write_text(f"{text}int main(void) {{ {calls} }}\n")
        self.cc(self.dir / "main.c", "-g", *PROFILED)
        self.app()
        report = self.report("app")
        self.assertEqual({(SYSTEM + USERS)[int(name[1:])] for name in inlined(report)}, set(USERS))
        self.assertEqual((report.arc("main", "leaf"), report.calls("leaf")), (len(SYSTEM), count))
        self.assertEqual(len(inlined(self.report("--inline=all", "app"))), count)
        self.assertIn("--inline: 'some' is none of user, all, none",
                      self.mtgprof("--inline=some", "app", status=1).stderr)
