"""Not one call is lost or doubled.  Counts, Registers and Signals run on any target."""

import platform
import struct
from pathlib import Path

from harness import PROFILED
from scenario import INSTRUMENTED, PLAIN, STATIC, Scenario, calls_to, each, variants
from toolchain import GLIBC_IS_SPLIT

HOOKS = {"pg": PROFILED, "instrumented": INSTRUMENTED}
BYTECODE = "duk_js_execute_bytecode"


class Counts(Scenario):
    @variants(HOOKS)
    def test_threads_race_through_one_arc(self, *flags):
        self.cc("call_loop.c", *flags)
        self.quietly(8, 500_000)
        report = self.assertCalls({"leaf": 4_000_000, "worker": 8, "main": 1}, "gmon.out",
                                  "--per-thread")
        self.assertEqual(sorted(t.arc("worker", "leaf") for t in report.threads),
                         [0] + [500_000] * 8)

    @each("c11", "detached", "timer")
    def test_threads_made_as(self, kind):
        self.cc("thread_kinds.c")
        if kind == "c11" and self.sh(*self.target.cc, "-E", "-", input="#include <threads.h>\n",
                                     status=None).returncode:
            self.skipTest("needs <threads.h>")
        self.quietly(kind)
        self.assertCalls({"leaf": 2_000_000, "work": 4})

    def test_threads_still_running_at_exit(self):
        self.cc("thread_kinds.c")
        spins = self.figures("running")["spins"]
        self.assertGreaterEqual(self.assertCalls({"leaf": 2_000_000}).calls("spin"), spins)

    @variants({**HOOKS, "static": STATIC})
    def test_every_stage_of_life(self, *flags):
        self.cc("lifetime.c", *flags)
        comparisons = self.figures()["comparisons"]
        ticks = {"first_constructor": 2, "constructor": 3, "exit_handler": 5, "destructor": 7,
                 "last_destructor": 11, "key_destructor": 3 * 4 * 13, "jump_about": 17}
        report = self.assertCalls({"tick": sum(ticks.values()), "compare": comparisons,
                                   "key_destructor": 12, "set_key": 3, "main": 1})
        self.assertEqual({caller: report.arc(caller, "tick") for caller in ticks}, ticks)
        self.assertEqual(report.arc("jump_about", "dive"), 1000)
        self.assertEqual(report.arc("dive", "dive"), 9000)

    def test_table_grows(self):
        self.cc_with_grid("grid_sweep.c")
        self.quietly(3, 100, 200, 2)
        report = self.assertCalls({"callee_000": 600, "callee_199": 600, "callee_200": 0})
        counts = [a["calls"] for a in report.data["arcs"] if a["callee"].startswith("callee_")]
        self.assertEqual(counts, [6] * 20_000)

    def test_inlined_function_has_its_true_caller(self):
        self.cc("inlined_calls.c", *INSTRUMENTED)
        self.quietly()
        report = self.assertCalls({"host": 3, "inner": 300, "innermost": 600})
        self.assertEqual(report.arc("host", "inner"), 300)
        self.assertEqual(report.arc("inner", "innermost"), 600)


class Registers(Scenario):
    @variants({"O0": ["-O0"], "O2": ["-O2"]})
    def test_survive(self, *flags):
        self.cc("registers.c", *PROFILED, *flags)
        calls = self.figures()["calls"]
        self.assertCalls({"doubles": calls, "vectors": calls, "realigned": calls})


class Signals(Scenario):
    threads = 40

    @variants(HOOKS)
    def test_storm_while_tables_grow(self, *flags):
        self.cc_with_grid("grid_storm.c", *flags, hook=flags[1])
        made = self.figures("return", self.threads)
        self.assertGreater(made["signals"], 0)
        report = self.assertCalls({"on_alarm": made["signals"]})
        self.assertEqual(calls_to(report, "callee_"), made["callee_calls"])

    @variants(HOOKS)
    def test_handler_jumps_out_of_the_hook(self, *flags):
        self.cc_with_grid("grid_storm.c", *flags, hook=flags[1])
        signals = self.figures("jump", self.threads)["signals"]
        self.assertGreater(signals, 0)
        self.assertCalls({"on_alarm": signals, "after_the_storm": 1000 * self.threads})


class NativeCounts(Scenario):
    def test_threads_made_by_clone(self):
        self.cc("thread_kinds.c")
        self.quietly("clone")
        self.assertCalls({"leaf": 2_000_000, "work": 4})

    @variants(HOOKS)
    def test_instrumented_malloc(self, *flags):
        def allocations():
            self.quietly()
            return struct.unpack("i", (self.dir / "count").read_bytes())[0]

        self.cc("own_malloc.c", *PLAIN, "-fno-builtin")
        # Before glibc 2.34, the first dlsym allocates room for dlerror.
        unprofiled = allocations() + GLIBC_IS_SPLIT
        self.cc("own_malloc.c", *flags, "-fno-builtin")
        self.assertEqual(allocations(), unprofiled, "the runtime called malloc")
        self.assertCalls({"malloc": unprofiled})

    @variants({"gcc": ["g++", *PROFILED], "clang": ["clang++", *PROFILED],
               "static": ["g++", *STATIC], "instrumented": ["g++", *INSTRUMENTED]})
    def test_exceptions(self, compiler, *flags):
        self.cc("exceptions.cc", *flags, compiler=compiler)
        self.quietly()
        report = self.assertCalls({"Guard::~Guard()": 40_000 + 4 + 1, "attempt()": 4})
        self.assertEqual(report.calls("descend(int)"), 40_000)
        # gcc moves a catch block to a cold clone.
        self.assertEqual(self.report("--fold-clones", "app").arc("attempt()", "recover()"), 8000)

    @variants({"dynamic": PROFILED, "static": STATIC, "static_pie": [*PROFILED, "-static-pie"],
               "instrumented_static": [*INSTRUMENTED, "-static"]})
    def test_ifunc_resolver(self, *flags):
        self.cc("resolver.c", *flags, "-O0")
        self.quietly()
        self.assertCalls({"chosen": 1, "main": 1})

    @variants({"one_thread": [1], "two_threads": [2], "eight_threads": [8]})
    def test_duktape(self, threads):
        self.duktape()
        self.quietly(threads)
        report = self.assertCalls({BYTECODE: 80_002 * threads}, "gmon.out", "--per-thread")
        self.assertEqual(sorted(t.calls(BYTECODE) for t in report.threads),
                         [0] + [80_002] * threads)


class X86(Scenario):
    def setUp(self):
        super().setUp()
        if platform.machine() != "x86_64":
            self.skipTest("needs an x86-64 machine")

    @variants({"pg": ["-pg"], "instrumented": ["-finstrument-functions"]})
    def test_signal_at_every_instruction_of_the_hook(self, hook):
        self.cc_with_grid("grid_step.c", *PROFILED, "-mno-red-zone", hook=hook)
        made = self.figures()
        report = self.report("app")
        self.assertEqual(report.arc("caller_000", "callee_000"), made["shared_arc"])
        self.assertEqual(calls_to(report, "callee_"), made["shared_arc"] + 600 * made["new_arc"])

    @variants({"gcc": ["gcc"], "gcc_fentry": ["gcc", "-mfentry"], "clang": ["clang"],
               "gcc_non_pie": ["gcc", "-fno-pie", "-no-pie"],
               "clang_fentry": ["clang", "-mfentry"]})
    def test_widest_registers_survive(self, compiler, *flags):
        features = Path("/proc/cpuinfo").read_text(encoding="utf-8").split()
        widest = [f"-m{feature}" for feature in ("avx", "avx512f") if feature in features]
        self.cc("registers.c", *PROFILED, *widest, *flags, compiler=compiler)
        calls = self.figures()["calls"]
        self.assertCalls({"vectors": calls, "realigned": calls})
