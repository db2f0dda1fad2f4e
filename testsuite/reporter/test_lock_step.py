"""Which threads are called unreliable, from the evidence that a run recorded, and what is said."""

import json

from encoders import GMON, MS, WAITING, Object, Process, companion, node_flags, sampling
from made_up_run import RunCase
from scenario import variants

READY = 8  # a node's flag
FAIR = {"refusal": 2, "ticks": 400, "ticked_ns": 400 * MS}


class LockStep(RunCase):
    def judge(self, *additions, **evidence):
        """Write a run of 400 ticks of a millisecond, and give its JSON."""
        self.program("main", "f", "g")
        thread = self.thread({"main f": 300, "main g": 100}, {"main f": 1})
        gmon = GMON.header()
        self.put("gmon.out", gmon)
        self.put("mtgmon.out", companion(Process(cpu_ns=thread.cpu_ns), Object(), thread, *additions,
                                         sampling(**{**FAIR, **evidence}), gmon=gmon))
        return self.report().data

    @variants({"a_fair_count": [{}], "random_naps": [{"woken": 400, "ticked_ns": 360 * MS}],
               "preemption_alone": [{"preempted": 400, "ticked_ns": 600 * MS}],
               "spinning_on_its_own_cpu": [{"stalled": 400}],
               "events": [{"refusal": 0, "event_samples": 400, "in_cadence": 400}]})
    def test_no_note_for(self, evidence):
        data = self.judge(**evidence)
        self.assertEqual((data["unreliable_seconds"], data["notes"]), (0, []))
        self.assertIn("standard error", self.text())

    @variants({"cadence": [{"woken": 400, "in_cadence": 300}, "a timer woke 1 thread"],
               "spinning": [{"preempted": 200, "stalled": 100}, "spun, with too few CPUs"],
               "queueing": [{"woken": 200, "preempted": 40}, "woke often"],
               "too_many_ticks": [{"woken": 400, "ticked_ns": 600 * MS}, "ran in step"],
               "no_ticks": [{"ticks": 0, "ticked_ns": 0}, "ran in step"],
               "ticks_in_patches": [{"unticked_ns": 100 * MS}, "ran in step"]})
    def test_note_for(self, evidence, cause):
        data = self.judge(**evidence)
        self.assertEqual((data["unreliable_seconds"], data["sampler"]), (0.4, "tick"))
        self.assertRegex(*data["notes"], f"^the shares of 0.40 s are unreliable: .*{cause}")

    @variants({"a_cpu_of_its_own": [20, 0], "half_a_cpu": [400, 0.4]})
    def test_wall_clock_judges_preemption_by_ready_time_with(self, ready_ms, unreliable_seconds):
        self.program("main", "f")
        thread = self.thread({"main f": 400}, {"main f": 1})
        thread.sample(self.place("main"), ms=ready_ms, kind=WAITING)
        gmon = GMON.header()
        self.put("gmon.out", gmon)
        self.put("mtgmon.out", companion(Process(cpu_ns=thread.cpu_ns, clock=1), Object(), thread,
                                         node_flags({len(thread.nodes): READY}),
                                         sampling(**FAIR, preempted=400, stalled=100), gmon=gmon))
        self.assertEqual(self.report().data["unreliable_seconds"], unreliable_seconds)

    def test_time_in_the_kernel_rests_on_ticks(self):
        data = self.judge(node_flags({2: 1}), refusal=0, event_samples=100, in_cadence=400)
        self.assertAlmostEqual(data["unreliable_seconds"], 0.3)
        self.assertIn("time in the kernel", *data["notes"])

    def test_each_refusal_has_its_cure(self):
        for refusal, cure in enumerate(("unset MCOUNTMT_SAMPLER", "perf_event_paranoid=2",
                                        "--cap-add=PERFMON", "SystemCallFilter=", "ulimit",
                                        "CONFIG_PERF_EVENTS"), start=1):
            self.assertIn(cure, *self.judge(refusal=refusal, in_cadence=400)["notes"])

    def test_no_format_claims_precision(self):
        self.judge(in_cadence=400)
        text = self.mtgprof("-b").stdout
        self.assertRegex(text, r"Samples: +400, .*UNRELIABLE\nSampler: +the kernel's tick\n")
        self.assertNotIn("standard error", text)
        self.assertIn("are unreliable", self.mtgprof("--format=html").stdout)
        self.assertIn("are unreliable", self.mtgprof("--imbalance").stdout)
        self.assertIn("are unreliable", self.mtgprof("--format=folded").stderr)

        self.write(self.thread({"main f": 200, "main g": 200}), name="old.out")
        changes = json.loads(self.mtgprof("--format=json", "--diff=old.out").stdout)["functions"]
        self.assertEqual({row["self_within_error"] for row in changes}, {True})
