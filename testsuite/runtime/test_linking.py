"""The same profile from every compiler, linker and way of putting them together."""

from harness import PROFILED
from scenario import INSTRUMENTED, PAIR, PLAIN, Scenario, variants
from toolchain import GLIBC_IS_SPLIT

BUILDS = {
    **{f"{compiler}_O{level}": [compiler, f"-O{level}"]
       for compiler in ("gcc", "clang") for level in "0123s"},
    **{f"{compiler}_{linker}": [compiler, f"-fuse-ld={linker}", "-Wl,--gc-sections,--as-needed"]
       for compiler in ("gcc", "clang") for linker in ("bfd", "gold", "lld", "mold")},
    **{f"{compiler}_{name}": [compiler, *flags] for compiler in ("gcc", "clang") for name, flags in {
        "fentry": ["-mfentry"], "pie": ["-fPIE", "-pie"], "non_pie": ["-fno-pie", "-no-pie"],
        "static": ["-static"], "no_plt": ["-fno-plt"], "cet": ["-fcf-protection", "-mfentry"],
    }.items()},
    "gcc_static_pie": ["gcc", "-static-pie"],
    "gcc_static_lld": ["gcc", "-static", "-fuse-ld=lld"],
    "gcc_static_mold": ["gcc", "-static", "-fuse-ld=mold"],
    "gcc_lto": ["gcc", "-flto"],
    "gcc_lto_static": ["gcc", "-flto", "-static"],
    "clang_lto": ["clang", "-flto", "-fuse-ld=lld"],
}


class Linking(Scenario):
    def check(self, *calls):
        self.quietly(4, 100_000)
        self.assertEqual(self.profiles(), PAIR)
        report = self.assertCalls({"leaf": 400_000, "worker": 4, **dict(calls)})
        self.assertEqual(report.arc("worker", "leaf"), 400_000)

    @variants(BUILDS)
    def test_build(self, compiler, *flags):
        self.need(*(f"ld.{flag[9:]}" for flag in flags if flag.startswith("-fuse-ld=")))
        self.cc("call_loop.c", *PROFILED, *flags, compiler=compiler)
        self.check(("main", 1))

    @variants({"clang": ["clang"], "gcc_lto": ["gcc", "-flto"], "gcc_static": ["gcc", "-static"],
               "gcc_with_pg": ["gcc", "-pg"], "clang_with_pg": ["clang", "-pg"],
               "gcc_with_fentry": ["gcc", "-pg", "-mfentry"]})
    def test_instrumented(self, compiler, *flags):
        self.cc("call_loop.c", *INSTRUMENTED, *flags, compiler=compiler)
        self.check(("main", 1))

    @variants({"dynamic": [], "static": ["-static"], "lto": ["-flto"]})
    def test_library_before_the_sources(self, *flags):
        self.cc("call_loop.c", *PLAIN, "-pg", *flags, compiler="gcc -lmcountmt")
        self.check()

    def test_library_named_twice(self):
        self.cc("call_loop.c", *PROFILED, compiler="gcc -lmcountmt")
        self.check()

    @variants({"dynamic": [], "static": ["-static"]})
    def test_pg_only_when_compiling(self, *flags):
        code = self.cc("call_loop.c", "-O2", "-pg", "-c", output="code.o")
        self.cc(code, "-pthread", "-lmcountmt", *flags)
        self.check(("main", 1))

    def test_each_file_with_its_own_kind_of_hook(self):
        self.cc_with_grid("grid_sweep.c", hook="-finstrument-functions")
        self.quietly(2, 3, 4, 5)
        report = self.assertCalls({"sweep": 2, "caller_002": 10, "callee_003": 30})
        self.assertEqual(report.arc("sweep", "caller_002"), 10)

    @variants({"pg": PROFILED, "instrumented": INSTRUMENTED})
    def test_fortran(self, *flags):
        self.cc("call_loop.f90", *flags, "-fno-inline", "-fopenmp")
        self.quietly()
        self.assertCalls({"leaf_": 400_000})

    def test_needs_no_library_but_libc(self):
        dynamic = self.sh("readelf", "--dynamic", self.cc("call_loop.c")).stdout
        needed = [line.split()[-1] for line in dynamic.splitlines() if "(NEEDED)" in line]
        parts = ("[libpthread.so.0]", "[libdl.so.2]", "[librt.so.1]") * GLIBC_IS_SPLIT
        self.assertEqual([name for name in needed if not name.startswith(("[ld-", *parts))],
                         ["[libc.so.6]"])

    def test_stack_stays_unexecutable(self):
        segments = self.sh("readelf", "--segments", "--wide", self.cc("call_loop.c")).stdout
        self.assertRegex(segments, r"GNU_STACK.* RW ")
