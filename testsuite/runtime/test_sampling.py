"""Seconds add up to the CPU time that the program measured for itself, at any rate and clock."""

import errno

from harness import PROFILED
from scenario import ROUNDING, STATIC, Scenario, each, variants
from toolchain import measure

WAITS = ["in_read", "in_poll", "in_sleep", "in_mutex", "in_condition"]
WALL = {"MCOUNTMT_CLOCK": "wall"}


class Seconds(Scenario):
    @variants({"plain": ["long", *PROFILED], "static": ["long", *STATIC],
               "with_every_signal_blocked": ["masked", *PROFILED]})
    def test_long_threads(self, mode, *flags):
        self.cc("thread_times.c", *flags)
        used = self.figures(mode)
        self.assertCrunched(self.report("--per-thread", "app"), used)
        del used["process"]
        self.assertBurned(self.gprof("app")["crunch"][0], sum(used.values()), stretches=3,
                          slack=ROUNDING, handler=0.015)

    def test_threads_shorter_than_a_millisecond(self):
        self.cc("thread_times.c")
        used = self.figures("short")
        report = self.assertCalls({"brief_task": 3000, "longer_task": 3000})
        self.assertClocked(report.seconds, used.pop("process"))
        flat = self.gprof("app")
        for name, seconds in used.items():
            # A bias, not sampling error: a thread's clock includes its start; the task does not.
            for reported in report.total_seconds(name), flat[name][0]:
                self.assertAlmostEqual(reported, seconds, delta=0.15 * seconds)

    def test_time_in_the_hook_is_overhead(self):
        self.cc("call_loop.c")
        cost = measure("./app", 1, 300_000_000, cwd=self.dir)
        report = self.report("app")
        self.assertClocked(report.seconds, cost["seconds"], between=0.015)
        overhead = report.data["overhead_seconds"]
        self.assertGreater(overhead, 0.15 * report.seconds)
        own = report.self_seconds("leaf") + report.self_seconds("worker")
        self.assertSampled(own + overhead, report.seconds, total=report.seconds)
        flat = self.gprof("app")
        # The same samples, rounded to bins and to hundredths.
        self.assertAlmostEqual(flat["leaf"][0] + flat["worker"][0], own, delta=4 * ROUNDING)
        self.assertAlmostEqual(flat["__mcountmt_overhead"][0], overhead, delta=2 * ROUNDING)
        self.assertAlmostEqual(sum(seconds for seconds, _ in flat.values()), report.seconds,
                               delta=4 * ROUNDING)


class Gaps(Scenario):
    def gap(self, mode, sampler):
        self.cc("missed_ticks.c")
        seconds = self.figures(mode, env={"MCOUNTMT_SAMPLER": sampler})["seconds"]
        report = self.report("app")
        self.assertBurned(report.total_seconds("next"), 0.1)
        return seconds, report

    @each("default", "tick")
    def test_time_without_samples_goes_to_no_function(self, sampler):
        deaf, report = self.gap("deaf", sampler)
        self.assertSampled(report.data["unsampled_seconds"], deaf)

    @each("default", "tick")
    def test_reset_discards_gaps(self, sampler):
        _, report = self.gap("reset", sampler)
        self.assertSampled(report.data["unsampled_seconds"], 0)

    @each("default", "tick")
    def test_long_system_call_is_no_gap(self, sampler):
        seconds, report = self.gap("kernel", sampler)
        self.assertSampled(report.total_seconds("in_kernel"), seconds)


class Resources(Scenario):
    def test_ended_threads_give_back_timers_and_memory(self):
        self.cc("crowd.c")
        few, many = self.figures("serial", 100), self.figures("serial", 3000)
        self.assertCalls({"visit": 3000, "leaf": 30_000})
        self.assertEqual(many["end_timers"], 2)  # the main thread's, and the run's
        self.assertLess(many["end_mappings"], few["end_mappings"] + 20)
        self.assertLess(many["end_kib"] - few["end_kib"], 3000)

    def test_a_quiet_thread_costs_at_most_64_kib_in_a_large_program(self):
        (self.dir / "text.s").write_text('.text\n.skip 50000000\n.section .note.GNU-stack\n')
        self.cc("crowd.c", *PROFILED, "text.s")
        few, many = self.figures("live", 100), self.figures("live", 600)
        self.assertCalls({"visit": 600})
        self.assertEqual((many["full_timers"], many["end_timers"]), (602, 2))
        self.assertLess((many["full_kib"] - few["full_kib"]) / 500, 64)


class Rate(Scenario):
    def sample(self, rate, *launcher):
        """The runtime's message, and the samples a second that it took."""
        result = self.sh(*launcher, "./app", "shares", env={"MCOUNTMT_RATE": str(rate)})
        report = self.report("app")
        # At a high rate the handler's share grows, and the ends blur by more than a period.
        self.assertBurned(report.total_seconds("lavish"), 0.4, slack=0.02, handler=0.2, most=0.08)
        return result.stderr, report.data["samples"] / report.seconds

    def test_below_the_tick(self):
        self.cc("blame.c")
        message, rate = self.sample(50)
        self.assertEqual(message, "")
        self.assertAlmostEqual(rate, 50, delta=15)

    def test_above_the_tick(self):
        self.cc("blame.c")
        self.need_events()
        message, rate = self.sample(4000)
        self.assertEqual(message, "")
        self.assertAlmostEqual(rate, 4000, delta=1200)

    def test_above_the_tick_where_perf_events_are_forbidden(self):
        self.cc("blame.c", *PROFILED, "-no-pie")
        message, rate = self.sample(4000, *self.denying("perf_event_open", errno.EACCES))
        self.assertOneLine(message, "perf_event")
        self.assertTrue(50 < rate < 1100, rate)
        self.assertTrue(self.report("app").data["notes"])


class WallClock(Scenario):
    @variants({"dynamic": PROFILED, "static": STATIC})
    def test_waits_are_charged_to_the_stack_that_waits(self, *flags):
        self.cc("waits.c", *flags)
        waited = self.figures("blocked", env=WALL)
        report = self.report("app")
        self.assertEqual(report.data["clock"], "wall")
        waiting = {row["name"]: row["waiting_seconds"] for row in report.data["functions"]}
        for name in WAITS:
            # The workload's elapsed time includes standing in line for a CPU.
            for seconds in report.arc("wait_once", name, "seconds"), waiting[name]:
                self.assertBurned(seconds, waited[name], slack=0.045, handler=0)
        ready = sum(row["ready_seconds"] for row in report.data["functions"]
                    if row["name"] == "running")
        self.assertSampled(report.total_seconds("running") - waiting["running"] - ready, 0.2,
                           total=0.2)

    def test_cpu_clock_leaves_waits_out(self):
        self.cc("waits.c")
        self.assertEqual(sorted(self.figures("blocked")), sorted(WAITS))
        report = self.report("app")
        self.assertEqual(report.data["clock"], "cpu")
        self.assertSampled(report.total_seconds("wait_once"), 0)

    @each("cpu", "wall")
    def test_no_nap_is_cut_short_by_clock(self, clock):
        self.cc("waits.c")
        self.quietly("restless", env={"MCOUNTMT_CLOCK": clock})
        self.assertCalls({"nap_often": 5})

    def test_no_nap_is_cut_short_at_the_highest_rate(self):
        self.cc("waits.c")
        self.app("restless", env={**WALL, "MCOUNTMT_RATE": "10000"})
        self.assertCalls({"nap_often": 5})
