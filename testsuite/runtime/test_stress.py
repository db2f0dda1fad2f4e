"""Exact counts and no crash at sizes far beyond the usual.  `make stress` sets STRESS=full, which
makes each load ten times that of `make check` and prints the figures."""

import os
import subprocess

from scenario import PLAIN, Scenario, calls_to
from toolchain import measure

FULL = os.environ.get("STRESS") == "full"
SCALE = 10 if FULL else 1


def show(text):
    if FULL:
        print(f"     {text}", flush=True)


class Stress(Scenario):
    def cost(self, *arguments):
        cost = measure("./app", *arguments, cwd=self.dir, stdout=subprocess.DEVNULL, timeout=600)
        self.assertEqual(cost["status"], 0)
        return cost

    def check_scaling(self, what, count, arguments):
        """Run ARGUMENTS(COUNT / 10), then ARGUMENTS(COUNT).  Time is shown, memory also judged."""
        small, large = (self.cost(*arguments(n)) for n in (count // 10, count))
        ratios = {key: large[key] / small[key] for key in ("seconds", "peak_kib")}
        show(f"{what}: {large['seconds']:.2f} s of CPU and {large['peak_kib'] / 1024:.1f} MiB; "
             f"{ratios['seconds']:.1f} and {ratios['peak_kib']:.1f} times what a tenth takes")
        self.assertLess(ratios["peak_kib"], 12)
        return large

    def test_exits_while_threads_run(self):
        self.cc("thread_kinds.c")
        for _ in range(100 * SCALE):
            self.forget_profiles()
            self.quietly("running", timeout=60)
            self.assertEqual(self.gprof("app")["leaf"][1], 2_000_000)
        show(f"{100 * SCALE:,} exits while four threads run: every profile exact")

    def test_forks_under_load(self):
        self.cc("children.c")
        children = self.quietly("busy", 100 * SCALE).stdout.split()
        self.assertEqual(len(children), 100 * SCALE)
        report = self.report("app", *(f"gmon.out.{pid}" for pid in children))
        self.assertEqual([report.calls(name) for name in ("in_child", "before", "spin")],
                         [20 * len(children), 0, 0])
        show(f"{len(children):,} forks while threads start and end: every profile exact")

    def test_live_threads(self):
        count = 200 * SCALE
        self.cc("crowd.c")
        self.check_scaling(f"{count:,} live threads", count, lambda n: ["live", n])
        self.assertCalls({"visit": count, "leaf": 10 * count})

    def test_threads_one_after_another(self):
        count = 10_000 * SCALE
        self.cc("crowd.c", *PLAIN)
        plain = self.cost("serial", 100)
        self.cc("crowd.c")
        cost = self.check_scaling(f"{count:,} threads in turn", count, lambda n: ["serial", n])
        self.assertCalls({"visit": count, "leaf": 10 * count})
        self.assertLess(cost["peak_kib"] - plain["peak_kib"], 64 * 1024)

    def test_distinct_arcs(self):
        callers = 100 * SCALE
        self.cc_with_grid("grid_sweep.c")
        cost = self.check_scaling(f"{callers * 1000:,} arcs", callers, lambda n: [1, n, 1000, 2])
        self.assertLess(cost["peak_kib"], (128 if FULL else 24) * 1024)
        counts = [arc["calls"] for arc in self.report("app").data["arcs"]
                  if arc["callee"].startswith("callee_")]
        self.assertEqual((len(counts), set(counts)), (callers * 1000, {2}))

    def test_count_past_32_bits(self):
        calls = 2**32 + 5
        self.cc("call_loop.c")
        seconds = self.cost(1, calls)["seconds"]
        self.assertCalls({"leaf": calls})
        show(f"{calls:,} calls on one arc: exact, in {seconds:.1f} s of CPU")

    def test_signal_storm_while_tables_grow(self):
        self.cc_with_grid("grid_storm.c")
        made = self.figures("return", 200 * SCALE)
        report = self.assertCalls({"on_alarm": made["signals"]})
        self.assertEqual(calls_to(report, "callee_"), made["callee_calls"])
        show(f"{made['signals']:,.0f} signals while {200 * SCALE:,} tables grow: exact")
