"""The unwinder, judged by libc's backtrace and by perf, and given stacks that mean nothing.
Unwinding runs on any target."""

import collections
import math
import re

from harness import BUILD, PROFILED, SOURCE, TESTSUITE
from scenario import PLAIN, Scenario, each, variants
from toolchain import figures, port_directory, sources

DEPTH_LIMIT = 512
PASSIVE = {"OMP_WAIT_POLICY": "passive"}


class Unwinder(Scenario):
    least_whole = 0.99
    most_contradicted = 0

    def build_directory(self):
        return BUILD

    def driver(self, name):
        """What to link for unit/stack_NAME.c: itself, and the unwinder as the product has it."""
        build = self.build_directory()
        port = port_directory(build)
        folder = port.relative_to(SOURCE)
        files = sources("runtime/objects/", "runtime/unwind/", f"{folder}/unwind_", f"{folder}/calls.S",
                        "runtime/base/filters.c", "gmonfmt/base/buffer.c", "gmonfmt/base/sort.c",
                        without=["runtime/objects/objects_write.c"], build=build)
        parts = [build / path.relative_to(SOURCE).with_suffix(".part") for path in files]
        self.sh(*self.target.cc, "-O2", "-fPIC", "-fasynchronous-unwind-tables", "-D_GNU_SOURCE",
                f"-I{SOURCE}", f"-I{port}", f"-I{TESTSUITE}/workloads", "-c",
                TESTSUITE / f"unit/stack_{name}.c", SOURCE / "gmonfmt/base/pages.c")
        return [self.dir / f"stack_{name}.o", self.dir / "pages.o", *parts]

    def judge(self):
        return [*self.driver("judge"), "-Wl,--wrap=eh_frame_find"]

    def verdict(self, *arguments, env=None):
        """Run the judged app: nearly all its stacks are whole, and backtrace agrees."""
        result = self.app(*arguments, env={**(env or {}), "SHOW_STACKS": "1"})
        seen = figures(result.stdout)
        why = f"{seen}\n{result.stderr[:3000]}"
        self.assertGreater(seen["samples"], 50, why)
        # In a short run one stack is more than a percent.
        self.assertGreaterEqual(seen["whole"], self.least_whole * seen["samples"] - 1, why)
        self.assertLessEqual(seen["contradicted"], self.most_contradicted * seen["samples"], why)
        return seen

    def assertConfirmed(self, seen):
        self.assertGreaterEqual(seen["confirmed"], 0.98 * seen["samples"], seen)


class Unwinding(Unwinder):
    @each("library", "frames", "signals")
    def test_stacks_are_whole_in(self, shape):
        self.cc("stack_shapes.c", *self.judge(), *PROFILED, "-fasynchronous-unwind-tables", "-lm")
        self.verdict(shape, 0.5)

    def test_leaf_does_not_inherit_the_prologue_before_it(self):
        self.cc("endless_leaf.c", *self.judge(), *PLAIN, "-fasynchronous-unwind-tables",
                "-fno-toplevel-reorder")
        self.verdict(env={"WITHOUT_TABLES": "app"})

    def test_garbage_does_no_harm(self):
        self.cc(*self.driver("garbage"), *PLAIN)
        walks = 200 if self.target.runner else 4000
        # qemu itself faults on pages that go while it copies them.
        seen = self.figures(walks, int(not self.target.runner))
        self.assertGreater(seen["frames"], 1.05 * walks, "the garbage is too easy to reject")

    def test_blocked_thread_is_unwound_from_sp_and_pc(self):
        self.cc(*self.driver("blocked"), *PLAIN)
        self.assertEqual(self.figures(), {"cases": 15, "whole": 15, "agreed": 15})


class AgainstBacktrace(Unwinder):
    def test_duktape(self):
        self.duktape(*self.judge(), *PROFILED)
        self.assertConfirmed(self.verdict(2))

    def test_duktape_from_its_code_alone(self):
        self.least_whole, self.most_contradicted = 0.9, 0.02
        self.duktape(*self.judge(), *PROFILED)
        self.verdict(2, env={"WITHOUT_TABLES": "1"})

    def test_eigen(self):
        self.eigen(*self.judge(), *PROFILED)
        self.assertConfirmed(self.verdict(2, 600, 30, env=PASSIVE))

    @variants({"static": ["gcc", *PROFILED, "-static"], "fentry": ["gcc", *PROFILED, "-mfentry"],
               "clang": ["clang", *PROFILED], "no_frame_pointers": ["gcc", *PLAIN]})
    def test_library_calls(self, compiler, *flags):
        self.cc("stack_shapes.c", *self.judge(), *flags, "-lm", compiler=compiler)
        self.assertConfirmed(self.verdict("library", 0.5))

    def test_coroutines(self):
        self.cc("stack_shapes.c", *self.judge(), *PROFILED, "-lm")
        self.assertConfirmed(self.verdict("coroutines", 0.5))

    def test_coroutines_that_do_little_but_switch(self):
        # A coroutine's last stack is too short to count, and no table is right in mid-switch.
        self.least_whole, self.most_contradicted = 0.9, 0.005
        self.cc("stack_shapes.c", *self.judge(), *PROFILED, "-lm", "-DTURN=200")
        self.assertConfirmed(self.verdict("coroutines", 0.5))


class InTheRuntime(Unwinder):
    """backtrace takes locks that dlopen and throw hold, so here the answer is the known root."""

    def shapes(self, *arguments, **options):
        self.cc("stack_shapes.c", *PROFILED, "-lm")
        return self.figures(*arguments, **options)["seconds"], self.report("app")

    def assertRooted(self, report, root):
        sampled = report.seconds - report.data["overhead_seconds"]
        self.assertGreater(sampled, 0.3)
        self.assertLessEqual(report.total_seconds("<cut>"),
                             (1 - self.least_whole) * sampled + 3 * report.data["period_seconds"])
        self.assertGreater(report.total_seconds(root), 0.95 * sampled)

    def test_plugins_come_and_go(self):
        plugins = [self.cc("callback_plugin.c", "-O2", "-shared", "-fPIC", f"-DSIZE={size}",
                           output=f"lib{size}.so") for size in (200, 400, 600, 800)]
        _, report = self.shapes("plugins", 1, *plugins)
        self.assertRooted(report, "plugins")
        self.assertGreater(report.arc("call_back", "spin", "seconds"), 0)
        self.assertGreater(report.total_seconds("prepare"), 0)

    def test_exceptions(self):
        self.cc("exceptions.cc", *PROFILED, "-DTHROWS=90000")
        self.quietly()
        self.assertRooted(self.report("--fold-clones", "app"), "attempt()")

    def test_coroutine_has_a_stack_of_its_own(self):
        _, report = self.shapes("coroutines", 0.5)
        self.assertRooted(report, "coroutine")
        self.assertLess(report.total_seconds("work"), 0.05 * report.seconds)

    def test_stack_within_the_depth_limit_is_whole(self):
        self.assertRooted(self.shapes(DEPTH_LIMIT - 12, 0.3)[1], "work")

    def test_stack_past_the_depth_limit_is_whole(self):
        _, report = self.shapes(DEPTH_LIMIT + 1, 0.3)
        self.assertRooted(report, "work")
        self.assertGreater(report.self_seconds("spin"), 0.4)

    def test_stacks_are_shortened_at_the_cap_on_memory(self):
        self.cc("stack_shapes.c", *PROFILED, "-lm")
        fast = {"MCOUNTMT_RATE": "1000"}
        self.app("wander", 0.01, env=fast)
        # Most samples add 470 of the 2^20 nodes, and there are two threads.
        seconds = 1800 * self.report("app").data["period_seconds"]
        used = figures(self.app("wander", seconds, env=fast).stdout)["seconds"]
        report = self.report("app")
        self.assertGreater(report.data["losses"]["shortened_stacks"], 100)
        self.assertClocked(report.seconds, used, between=0.1)
        self.assertGreater(report.self_seconds("spin"),
                           0.9 * (report.seconds - report.data["overhead_seconds"]))


class AgainstPerf(Scenario):
    def perf_samples(self, *arguments, env):
        """Samples by function, from the run that leaves our profile too."""
        self.need("perf")
        record = ["perf", "record", "-qN", "-o", "perf.data", "-e", "cpu-clock:u", "-F", 1999, "--"]
        if self.sh(*record, "true", status=None).returncode:
            self.skipTest("needs leave to use perf_event_open")
        self.sh(*record, "./app", *arguments, env=env)
        text = self.sh("perf", "script", "-i", "perf.data", "-F", "ip,sym,dso", "--no-demangle").stdout
        return collections.Counter(re.findall(r"(?m)^ *\w+ (\S+) \(.*/app\)$", text))

    def check(self, *arguments, env=None):
        theirs = self.perf_samples(*arguments, env=env)
        report = self.report("--no-demangle", "--no-inline", "app")
        ours = {row["name"]: row["self_seconds"] for row in report.data["functions"]
                if row["object"] == "app"}
        # The runtime's own symbols are no functions of the program's.
        theirs = {name: count for name, count in theirs.items()
                  if not re.match(r"_*mcount|\[", name)}
        our_total, their_total = sum(ours.values()), sum(theirs.values())
        samples = our_total / report.data["period_seconds"]
        self.assertGreater(samples, 100)
        for name in {*sorted(ours, key=ours.get)[-10:], *sorted(theirs, key=theirs.get)[-10:]}:
            shares = ours.get(name, 0) / our_total, theirs.get(name, 0) / their_total
            mean = sum(shares) / 2
            error = math.sqrt(mean * (1 - mean) * (1 / samples + 1 / their_total))
            self.assertAlmostEqual(*shares, delta=5 * error + 3 / samples, msg=name)

    def test_duktape(self):
        self.duktape()
        self.check(2, 120)

    def test_eigen(self):
        self.eigen()
        # perf is allowed to see user mode only, and we charge page faults to their function.
        keep_memory = {"MALLOC_MMAP_THRESHOLD_": str(1 << 25), "MALLOC_TRIM_THRESHOLD_": str(1 << 30)}
        # On a busy machine a thread spins until the tick preempts it, so ticks overrate spinning.
        self.check(2, 600, 40, env={**PASSIVE, **keep_memory, "MCOUNTMT_RATE": "1300"})
