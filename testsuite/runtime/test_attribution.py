"""Time lands in the function that used it.  OpenMP and Stacks run on any target."""

import platform
import re

from harness import PROFILED
from scenario import PLAIN, ROUNDING, STATIC, Scenario, variants

OPENMP = [*PROFILED, "-fopenmp"]
PASSIVE = {"OMP_WAIT_POLICY": "passive", "KMP_BLOCKTIME": "0"}
HOLDERS = ("with_tasks", "spawn", "recursive", "divide", "outer", "inner", "nested")  # of tasks.c


class Attribution(Scenario):
    def assertOnlyRows(self, flat, *names):
        """GNU gprof gives calls and time to nothing but these, main and the runtime's buckets.
        Start-up code and stubs do run, so a few samples may find them."""
        always = ("main", "__mcountmt_outside", "__mcountmt_overhead")
        strays = {name: row for name, row in flat.items() if name not in (*names, *always)}
        self.assertEqual([name for name, (_, calls) in strays.items()
                          if calls or "never_runs" in name], [])
        self.assertLess(sum(seconds for seconds, _ in strays.values()),
                        7 * self.run_fact("period_seconds") + ROUNDING, strays)

    def check_regions(self, suffix=""):
        relax, sweep, cell = (name + suffix for name in ("relax", "sweep", "cell"))
        self.quietly(env=PASSIVE)
        report = self.assertCalls({relax: 1, sweep: 1, cell: 30_000})
        self.assertBurned(report.total_seconds(relax), 0.6, stretches=3)
        flat = self.gprof("app")
        self.assertBurned(flat[relax][0], 0.6, stretches=3, slack=ROUNDING)
        return flat


class OpenMP(Attribution):
    def test_region_belongs_to_its_function(self):
        self.cc("regions.c", *OPENMP)
        self.assertOnlyRows(self.check_regions(), "relax", "sweep", "cell")


class Stacks(Attribution):
    def run_blame(self, mode, *flags):
        self.cc("blame.c", *(flags or PROFILED), "-fno-builtin")
        self.quietly(mode)
        return self.report("app")

    def test_callers_get_their_measured_shares(self):
        report = self.run_blame("shares")
        self.assertEqual([report.arc(name, "shared") for name in ("frugal", "lavish")], [20, 1])
        self.assertBurned(report.arc("lavish", "shared", "seconds"), 0.4)
        self.assertLess(report.arc("frugal", "shared", "seconds"), 0.08)

    def test_recursion_is_counted_once(self):
        report = self.run_blame("cycle")
        for name in ("main", "ping", "pong", "shared"):
            self.assertBurned(report.total_seconds(name), 0.3)

    def test_deep_stack_keeps_its_outer_frames(self):
        report = self.run_blame("deep")
        self.assertEqual(report.calls("pong"), 20_000)
        self.assertBurned(report.total_seconds("shared"), 0.3)
        self.assertBurned(report.total_seconds("main"), 0.3)
        self.assertSampled(report.total_seconds("<cut>"), 0)


class NativeOpenMP(Attribution):
    @variants({"gcc_cxx": ["g++", "()"], "clang": ["clang", ""], "clang_cxx": ["clang++", "()"]})
    def test_region_belongs_to_its_function(self, compiler, suffix):
        self.need("/usr/share/doc/libomp-dev" if "clang" in compiler else compiler)
        self.cc("regions.c", *OPENMP, "-Wno-deprecated", compiler=compiler)
        self.assertOnlyRows(self.check_regions(suffix),
                            *(name + suffix for name in ("relax", "sweep", "cell")))

    def test_region_that_ends_in_a_jump(self):
        self.cc("region_jumps.c", *OPENMP)
        self.quietly(env=PASSIVE)
        for options in ([], ["--fold-clones"]):
            report = self.report(*options, "app")
            self.assertBurned(report.total_seconds("first"), 0.3, stretches=3)
            self.assertBurned(report.total_seconds("second"), 0.6, stretches=3)

    @variants({"libgomp": ["gcc", "-pg"], "libomp": ["clang", "-pg"], "uncounted": ["gcc"]})
    def test_tasks_and_nested_regions(self, compiler, *hook):
        self.need("/usr/share/doc/libomp-dev" if "clang" in compiler else compiler)
        self.cc("tasks.c", *PLAIN, *hook, "-fopenmp", "-lmcountmt", compiler=compiler)
        self.quietly(env=PASSIVE)
        for options in ([], ["--fold-clones"]):
            # Waiting threads use some time too, so judge only the stacks that have a job.
            stacks = self.mtgprof("--format=folded", *options, "app").stdout.splitlines()
            found = {(job, *(name for name in HOLDERS if name in line.split(";")))
                     for line in stacks for job in re.findall(r";(\w+)_job[; ]", line)}
            self.assertEqual(found, {("spawned", "with_tasks", "spawn"), ("nested", "nested"),
                                     ("divided", "recursive", "divide"), ("inner", "outer", "inner")})
        if compiler == "gcc":
            report = self.report("app")
            for name in ("with_tasks", "recursive", "outer", "nested"):
                self.assertBurned(report.total_seconds(name), 0.32, stretches=8)
                self.assertBurned(report.total_seconds(f"{name}._omp_fn.0"), 0.32, stretches=8)

    def test_fortran(self):
        self.cc("regions.f90", *OPENMP, "-fno-inline")
        self.quietly(env=PASSIVE)
        relax = "__solver_MOD_relax"
        self.assertBurned(self.assertCalls({relax: 1}).total_seconds(relax), 0.6, stretches=3)
        flat = self.gprof("app")
        self.assertBurned(flat[relax][0], 0.6, stretches=3, slack=ROUNDING)
        self.assertOnlyRows(flat, relax, "MAIN__")

    def test_raw_addresses_on_request(self):
        self.cc("regions.c", *OPENMP)
        self.quietly(env={**PASSIVE, "MCOUNTMT_GMON": "raw"})
        self.assertLess(self.gprof("app")["relax"][0], 0.1)
        self.assertBurned(self.report("app").total_seconds("relax"), 0.6, stretches=3)

    def test_eigen(self):
        self.eigen()
        self.quietly(2, 600, 10, env=PASSIVE)
        report = self.report("--no-inline", "app")
        hottest = max(report.data["functions"], key=lambda row: row["self_seconds"])
        self.assertIn("gebp_kernel", hottest["name"])
        # GNU gprof can name a clone only by its parent, and gcc may have kept none.
        parent = hottest["name"].partition(" [clone")[0]
        named = f" {parent}\n" in self.sh("nm", "--demangle", "app").stdout
        self.assertEqual(next(iter(self.gprof("app"))), parent if named else "__mcountmt_unnamed")


class NativeStacks(Attribution):
    def test_fragments_belong_to_their_functions(self):
        symbols = self.sh("nm", self.cc("fragments.c")).stdout
        self.assertRegex(symbols, r"(?s)by_pointer\.isra.*unlikely_branch\.cold")
        self.quietly()
        report = self.report("app")
        self.assertEqual(report.calls("by_pointer.isra.0"), 3)
        self.assertBurned(report.total_seconds("unlikely_branch.cold"), 0.2)
        flat = self.gprof("app")
        self.assertBurned(flat["unlikely_branch"][0], 0.2, slack=ROUNDING)
        self.assertBurned(flat["__mcountmt_unnamed"][0], 0.3, slack=ROUNDING)
        self.assertOnlyRows(flat, "unlikely_branch", "complain", "__mcountmt_unnamed")

    def test_large_program(self):
        """The runtime reads only some of its symbols, and writes only some of its bins."""
        if platform.machine() != "x86_64":
            self.skipTest("needs x86-64")
        self.cc("far_apart.c")
        used = self.figures()
        flat = self.gprof("app")
        for name, seconds in used.items():
            self.assertSampled(flat[name][0], seconds)
        self.assertOnlyRows(flat, *used)
        self.assertEqual(self.report("app").data["notes"], [])
        status = (self.dir / "gmon.out").stat()
        self.assertLess(status.st_blocks * 512, status.st_size / 10)

    def test_time_in_libraries(self):
        self.cc("blame.c", *PROFILED, "-fno-builtin")
        self.quietly("library")
        report, flat = self.report("app"), self.gprof("app")
        for name in ("sorts", "measures", "asks_the_time"):
            self.assertBurned(report.total_seconds(name), 0.3)
        self.assertBurned(flat["by_text"][0] + flat["sorts"][0], 0.3, slack=2 * ROUNDING)
        self.assertBurned(flat["measures"][0], 0.3, slack=ROUNDING)
        self.assertOnlyRows(flat, "sorts", "by_text", "measures", "asks_the_time")

        def seconds_in(word):
            return sum(row["self_seconds"] for row in report.data["functions"]
                       if word in row["object"])

        self.assertGreater(seconds_in("libc.so"), 0.25)
        self.assertGreater(seconds_in("vdso"), 0.1)
        self.assertEqual(report.total_seconds("_init"), 0)

    @variants({"dynamic": PROFILED, "static": STATIC, "fentry": [*PROFILED, "-mfentry"]})
    def test_stack_goes_through_a_signal_frame(self, *flags):
        self.cc("blame.c", *flags)
        self.quietly("handler")
        report = self.assertCalls({"on_signal": 1})
        for name in ("on_signal", "signals_itself", "main"):
            self.assertBurned(report.total_seconds(name), 0.3)
