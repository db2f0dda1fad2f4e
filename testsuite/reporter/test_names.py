"""What functions are called, and what finds them: aliases, merged code, symspecs and demangling."""

import platform

import made_up
from encoders import GMON
from harness import LIBDIR, PROFILED, WORKLOADS
from made_up_run import RunCase
from scenario import ROUNDING, Scenario, each, variants

SECTIONS = ["-ffunction-sections", "-fno-ipa-icf", "-DTWIN=KEEP"]


def names(report):
    return {row["name"] for row in report.data["functions"]}


class Aliases(Scenario):
    @variants({"by_gcc": [None], "by_gold": ["ld.gold", "-fuse-ld=gold", "-Wl,--icf=all", *SECTIONS],
               "by_lld": ["ld.lld", "-fuse-ld=lld", "-Wl,--icf=all", *SECTIONS]})
    def test_merged(self, linker, *flags):
        self.need(linker or "gcc")
        self.cc("aliases.c", *PROFILED, "-lm", *flags)
        self.quietly("merged")
        merged = "busy_twin | idle_twin (merged)"
        self.assertEqual(self.report("app").arc("main", merged), 1000)
        for name in "busy_twin", "idle_twin", merged:
            self.assertEqual(names(self.report(f"-p{name}", "app")), {merged})

    @variants({"memcpy": ["memcpy"], "memmove": ["memmove"],
               "without_debug_info": ["memcpy", "--sysroot=none"]})
    def test_library(self, copy, *flags):
        self.cc("aliases.c", *PROFILED, "-lm", f"-DCOPY={copy}")
        self.quietly("library")
        report = self.report(*flags, "app")
        for caller, callee in ("copier", copy), ("rooter", "cbrt"):
            self.assertGreater(report.arc(caller, callee, "seconds"),
                               report.total_seconds(caller) / 2)
        for alias, name in ("memcpy", copy), ("memmove", copy), ("cbrtf64", "cbrt"):
            self.assertRegex(self.mtgprof(*flags, f"--callers={alias}", "app").stdout,
                             rf"\d  +{name} \(lib")

    def test_static_program(self):
        self.cc("aliases.c", *PROFILED, "-lm", "-static")
        self.quietly("library")
        report = self.report("app")
        self.assertGreater(report.arc("copier", "memcpy", "seconds"),
                           report.total_seconds("copier") / 2)


class InGmonOut(Scenario):
    @each("g++", "clang++")
    def test_coroutine(self, compiler):
        self.cc("coroutine.cc", *PROFILED, "-std=c++20", compiler=compiler)
        self.quietly()
        flat = self.gprof("app")
        self.assertBurned(flat["steps(int)"][0], 0.3, stretches=3, slack=ROUNDING)
        self.assertEqual(flat["steps(int)"][1], 1 + 3)
        self.assertBurned(self.report("--fold-clones", "app").self_seconds("steps(int)"), 0.3,
                          stretches=3)
        body = "actor" if compiler == "g++" else "resume"
        self.assertIn(f"steps(int) [clone .{body}]", names(self.report("app")))

    def test_target_clones(self):
        if platform.machine() != "x86_64":
            self.skipTest("needs x86-64")
        self.cc("aliases.c", *PROFILED, "-lm", "-DCLONES")
        self.quietly("clones")
        seconds, calls = self.gprof("app")["cloned.resolver"]
        self.assertBurned(seconds, 0.2, stretches=2, slack=ROUNDING)
        self.assertEqual(calls, 2 + self.report("app").calls("cloned.resolver"))
        row, = self.report("-pcloned", "app").data["functions"]
        self.assertEqual(row["calls"], 2)


class Languages(Scenario):
    @variants({"default": [], "v0": ["-Csymbol-mangling-version=v0"]})
    def test_rust(self, *flags):
        self.need("rustc", "c++filt")
        self.sh("rustc", "-O", *flags, "-o", "app", WORKLOADS / "generic.rs")
        self.mtgprof("--run", "./app")
        self.assertRegex(self.report("app").data["functions"][0]["name"],
                         r"^<generic::Tape<(T|usize)> as core::clone::Clone>::clone$")

    @variants({"optimised": ["-O"], "v0": ["-O", "-Csymbol-mangling-version=v0"], "debug": ["-g"]})
    def test_rust_threads_are_named_for_the_users_function(self, *flags):
        self.need("rustc", "c++filt")
        self.sh("rustc", *flags, "-o", "app", WORKLOADS / "spawn.rs")
        self.mtgprof("--run", "./app")
        self.assertEqual([thread.data["role"] for thread in self.report("--per-thread", "app").threads],
                         ["main", "spawn::parse", "spawn::store"])

    def test_ada(self):
        self.need("gnatmake", "c++filt")
        self.sh("gnatmake", "-q", "-pg", WORKLOADS / "counting.adb", "-o", "app", "-largs", "-pg",
                "-pthread", f"-L{LIBDIR}", "-lmcountmt")
        self.quietly()
        self.assertEqual(self.report("app").arc("counting", "counting.tally.add_one"), 1000)


TAGGED = "_Z9make_nameB5cxx11i"
TEMPLATE = "_ZN4math5totalIdEET_PKS1_"
OTHER_TEMPLATE = "_ZN4math5totalIiEET_PKS1_"
METHOD = "_ZN3BoxIPcE3getEv"
OTHER_METHOD = "_ZN3BoxIPKcE3getEv"
TIMES, TIMES_IS, LESS = "_ZN3NummlEi", "_ZN3NummLEi", "_ZN3NumltIiEEbT_"
RUST = "_ZN52_$LT$names..Grid$LT$T$GT$$u20$as$u20$names..Step$GT$4step17h1edae8752a41e31bE"
RUST_V0 = "_RINvCs1234_5crate4workyEB2_"
D = "_D4tape6rewindFiZv"
SYMBOLS = [TAGGED, TEMPLATE, OTHER_TEMPLATE, METHOD, OTHER_METHOD, TIMES, TIMES_IS, LESS, RUST,
           RUST_V0, D, "parse_header", "parse_body", "not__ada"]


class MadeUp(RunCase):
    def setUp(self):
        super().setUp()
        self.need("c++filt")
        self.program(*SYMBOLS)
        self.write(self.thread({symbol: 10 for symbol in SYMBOLS}, {"parse_header parse_body": 1}))

    def test_demangling(self):
        found = {row["symbol"]: row["name"] for row in self.report("a.out").data["functions"]}
        self.assertEqual([found[symbol] for symbol in (RUST, RUST_V0, D, "not__ada")],
                         ["<names::Grid<T> as names::Step>::step", "crate::work::<u64>",
                          "tape.rewind(int)", "not__ada"])
        self.assertEqual(names(self.report("--no-demangle", "a.out")), set(SYMBOLS))

    def test_without_cxxfilt(self):
        result = self.mtgprof("-b", "-p", "a.out", env={"PATH": str(self.dir)})
        self.assertEqual(len(result.stderr.splitlines()), 2, result.stderr)
        self.assertRegex(result.stderr, "c\\+\\+filt: .*, so Rust names stay mangled")
        self.assertIn(D, result.stdout)

    def test_symspecs(self):
        for spec, expected in {
                "make_name": [TAGGED], "make_name(int)": [TAGGED], "make_name[abi:cxx11]": [TAGGED],
                "math::total": [TEMPLATE, OTHER_TEMPLATE], "math::total<int>": [OTHER_TEMPLATE],
                "math::total(double const*)": [TEMPLATE], "double math::total": [TEMPLATE],
                "Box::get": [METHOD, OTHER_METHOD], "Box<char*>::get": [METHOD],
                "Box<*>::get": [METHOD, OTHER_METHOD], "Num::operator*": [TIMES],
                "Num::operator<": [LESS], "Num::*": [TIMES, TIMES_IS, LESS],
                "parse_*": ["parse_header", "parse_body"], "parse_????": ["parse_body"],
                "*::step": [RUST], "crate::work": [RUST_V0], "tape.rewind": [D],
                "*name": [TAGGED], TEMPLATE: [TEMPLATE]}.items():
            with self.subTest(spec):
                rows = self.report(f"-p{spec}", "a.out").data["functions"]
                self.assertCountEqual([row["symbol"] for row in rows], expected)

    def test_near_names(self):
        for typed, hint in {"parse_haeder": "; did you mean 'parse_header'?",
                            "total": "; did you mean 'math::total'?",
                            "parse": "; did you mean 'parse_body' or 'parse_header'?",
                            "*cxx11*": "", "unheard_of": ""}.items():
            self.assertEqual(self.mtgprof(f"-p{typed}", "a.out").stderr,
                             f"mtgprof: {typed}: matches no function, and is ignored{hint}\n")
        self.assertIn("did you mean 'make_name'?",
                      self.mtgprof("--callers=MakeName", "a.out", status=1).stderr)

    def test_gnu_has_no_wildcards(self):
        made_up.profile(self.dir / "plain", self.at, {"parse_body": 5, "not__ada": 7}, {})
        self.assertEqual(self.mtgprof("--gnu", "-b", "-pparse_*", "a.out", "plain").stdout,
                         self.sh("gprof", "-b", "-pparse_*", "a.out", "plain").stdout)

    def test_choice_among_aliases(self):
        groups = {"MPI_Wait": ["globl PMPI_Wait", "weak MPI_Wait"],
                  "compare": ["weak bcmp", "globl compare", "local __GI_compare"],
                  "root": ["weak rootf64", "globl __root", "weak root"],
                  "Box::Box()": ["globl _ZN3BoxC2Ev", "globl _ZN3BoxC1Ev"],
                  "a | b | 3 others (merged)": [f"globl {name}" for name in "edcba"]}
        lines = []
        for group in groups.values():
            for binding, name in map(str.split, group):
                lines += [f".{binding} {name}", f".type {name},%function", f".size {name},16",
                          f"{name}:"]
            lines.append(".skip 16")
        made_up.link(self.dir / "a.out", lines)
        self.at = {name: made_up.BASE + 16 * i for i, name in enumerate(groups)}
        self.write(self.thread({(name,): 10 for name in groups}))
        rows = {row["name"]: row for row in self.report("a.out").data["functions"]}
        self.assertEqual(set(rows), set(groups))
        self.assertEqual(rows["MPI_Wait"]["aliases"], ["PMPI_Wait"])
        self.assertEqual(names(self.report("-pe", "-pbcmp", "a.out")),
                         {"compare", "a | b | 3 others (merged)"})

    def test_bins_of_glibc_at_the_entries_of_functions(self):
        """glibc's bins are a little narrower than four bytes, so that their bounds drift."""
        functions = [f"f{i}" for i in range(300)]
        made_up.link(self.dir / "a.out", [line for name in functions
                                          for line in [*made_up.function(name, 9), ".balign 16"]])
        size = 16 * len(functions) + 4
        bins = [0] * ((size // 2 + 7) // 8 * 4)
        scale = 2 * len(bins) * 65536 // size
        for i in range(len(functions)):
            for offset in 0, 8:
                bins[(16 * i + offset) // 2 * scale // 65536] += 1
        self.put("plain", GMON.header(),
                 GMON.histogram(made_up.BASE, made_up.BASE + size, bins, 100))
        rows = self.report("a.out", "plain").data["functions"]
        self.assertEqual({row["name"]: row["samples"] for row in rows},
                         dict.fromkeys(functions, 2))
