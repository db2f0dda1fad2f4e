"""Stacks that are very deep or guessed, and waits that are very short."""

import math
import os

from harness import PROFILED
from runtime import test_unwind
from scenario import PLAIN, Scenario, variants

WALL = {"MCOUNTMT_CLOCK": "wall"}


class Deep(test_unwind.Unwinder):
    def run_deep(self, *arguments, flags=PROFILED, **options):
        self.cc("deep_stacks.c", *flags)
        used = self.figures(*arguments, **options)
        report = self.report("app")
        self.assertEqual(report.total_seconds("<cut>"), 0)
        return used, report

    def assertAlmostAll(self, report, name):
        own = report.seconds - report.data["overhead_seconds"]
        self.assertGreater(report.total_seconds(name), 0.9 * own)

    @variants({"3000": [3000], "100000": [100_000]})
    def test_outer_and_middle_frames_keep_their_time(self, depth):
        used, report = self.run_deep("turns", depth, 16, 1.5)
        self.assertAlmostAll(report, "main")
        first, second = report.total_seconds("first"), report.total_seconds("second")
        share = used["second"] / (used["first"] + used["second"])
        error = math.sqrt(share * (1 - share) / report.data["samples"])
        self.assertAlmostEqual(second / (first + second), share, delta=5 * error)
        self.assertGreater(report.total_seconds("middle"), 0)

    @variants({"3000": [3000], "100000": [100_000]})
    def test_no_stack_has_the_frames_of_an_earlier_one(self, depth):
        self.run_deep("turns", depth, 16, 0.6)
        lines = self.mtgprof("--format=folded", "app").stdout.splitlines()
        stacks = [line.rsplit(" ", 1)[0].split(";") for line in lines]
        stacks = [stack for stack in stacks if "bottom" in stack]
        self.assertTrue(stacks)
        for stack in stacks:
            self.assertEqual(("middle" in stack, "first" in stack),
                             ("second" in stack, "second" not in stack), stack)

    def test_every_function_of_a_recursion_stays(self):
        _, report = self.run_deep("mixed", 20_000, 16, 0.4)
        for name in "main", "choose", "left", "right", "bottom":
            self.assertAlmostAll(report, name)
        self.assertEqual(report.arc("left", "right", "seconds"), 0)

    def test_wait_keeps_its_outer_frames(self):
        _, report = self.run_deep("asleep", 3000, 16, 0.5, env=WALL)
        self.assertGreater(report.total_seconds("first"), 0.25)

    def test_wrong_tables_do_not_lead_into_a_guard_page_on_the_threads_stack(self):
        self.cc("deep_stacks.c")
        self.quietly("guarded", 3000, 16, 0.2)
        self.assertGreater(self.report("app").total_seconds("first"), 0.1)

    def test_pages_of_stack_cost_no_system_calls(self):
        self.cc(*self.driver("deep"), *PLAIN, "-Wl,--wrap=window_move,--wrap=safe_read_probe")
        reads = self.figures()
        self.assertEqual(sorted(reads), ["first", "other"])
        self.assertLessEqual(max(reads.values()), 3)


class Guesses(Scenario):
    def profile(self, tables):
        self.cc("deep_stacks.c", *PROFILED, tables)
        self.quietly("turns", 10, 16, 0.3)
        return self.report("app").data, self.mtgprof("app").stdout

    def test_stacks_without_tables_are_counted(self):
        data, text = self.profile("-fno-asynchronous-unwind-tables")
        self.assertGreater(data["inferred_samples"], 0.9 * data["samples"])
        self.assertRegex(text, r"Stacks: +\d+\.\d% are guessed .* -fasynchronous-unwind-tables")

    def test_stacks_from_tables_are_not(self):
        data, text = self.profile("-fasynchronous-unwind-tables")
        self.assertEqual((data["inferred_samples"], data["searched_samples"]), (0, 0))
        self.assertNotIn("guessed", text)

    def test_searches_of_a_blocked_stack_are_counted(self):
        # A frame of variable size needs the frame pointer, which nothing has saved.
        self.cc("short_waits.c")
        self.quietly("variable", env=WALL)
        data = self.report("app").data
        self.assertGreater(data["searched_samples"], 0.5 * data["samples"])
        self.assertIn("are guessed by searching", self.mtgprof("app").stdout)


class Waits(Scenario):
    def test_short_waits_are_charged_like_long_ones(self):
        if not os.path.exists("/proc/self/schedstat"):
            self.skipTest("needs the kernel's statistics of scheduling")
        self.cc("short_waits.c")
        took = self.figures("bursts", 600, env=WALL)
        report = self.report("app")
        total = took["wait_short"] + took["wait_long"]
        error = total * math.sqrt(0.25 / report.data["samples"])
        for name in "wait_short", "wait_long":
            # The two differ by the time spent running, and standing in line for a CPU.
            self.assertGreater(report.total_seconds(name), took[f"{name}_blocked"] - 5 * error)
            self.assertLess(report.total_seconds(name), took[name] + 5 * error)
        self.assertLess(report.total_seconds("<cut>"), 0.02 * total)

    def test_waits_are_sampled_while_a_snapshot_is_written(self):
        self.cc("short_waits.c")
        took = self.figures("snapshot", env=WALL)
        self.assertTrue(took["stuck"])
        report = self.report("app")
        for name in "during", "after":
            self.assertBurned(report.total_seconds(name), took[name], slack=0.045, handler=0)
