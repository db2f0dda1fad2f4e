"""Samples keep their times: in real runs, and in an hour's run with a made-up clock."""

import json
import math
import os
import subprocess
import time

from harness import BUILD, MTGPROF, SOURCE, TESTSUITE, Report
from made_up_run import RunCase
from scenario import Scenario, each, variants
from toolchain import figures, port_directory, sources

PHASES = "early", "middle", "late"


class RealRuns(Scenario):
    def stretches(self, marks, *flags):
        """The reports on the three phases of workloads/timeline.c."""
        first, second = marks["first"], marks["second"]
        return [self.report(*flags, *stretch, "app") for stretch in
                ([f"--to={first}"], [f"--from={first}", f"--to={second}"], [f"--from={second}"])]

    def assertPhases(self, marks, *flags):
        """Each phase is all in its own stretch, and the stretches add up to the whole."""
        whole, parts = self.report(*flags, "app"), self.stretches(marks, *flags)
        for name, part in zip(PHASES, parts):
            self.assertGreater(whole.total_seconds(name), 0.1)
            self.assertEqual({row["name"] for row in part.data["functions"]} & set(PHASES), {name})
            self.assertSampled(part.total_seconds(name), whole.total_seconds(name), whole.seconds)
            self.assertEqual(part.calls(name), 0)
        self.assertAlmostEqual(sum(part.seconds for part in parts), whole.seconds, places=4)
        return whole, parts

    @each("auto", "tick")
    def test_threads_after_a_reset(self, sampler):
        self.cc("timeline.c")
        marks = self.figures("reset", env={"MCOUNTMT_SAMPLER": "tick"} if sampler == "tick" else {})
        whole, parts = self.assertPhases(marks, "--per-thread")
        self.assertEqual([len(part.threads) for part in parts], [1, 3, 1])
        for worker in whole.threads[1:]:
            life = worker.data["from_seconds"], worker.data["to_seconds"]
            self.assertTrue(marks["first"] < life[0] < life[1] < marks["second"], life)
            self.assertAlmostEqual(life[1] - life[0], worker.data["elapsed_seconds"], places=4)

    def test_waits_on_the_wall_clock(self):
        self.cc("timeline.c")
        marks = self.figures(env={"MCOUNTMT_CLOCK": "wall"})
        whole, parts = self.report("app"), self.stretches(marks)
        self.assertAlmostEqual(sum(part.seconds for part in parts), whole.seconds, places=4)
        joins = [sum(row["waiting_seconds"] for row in part.data["functions"]
                     if "join" in row["name"]) for part in parts]
        self.assertEqual([seconds > 0 for seconds in joins], [False, True, False])

    @each("linked", "run")
    def test_one_axis_across_fork_and_exec(self, manner):
        self.cc("timeline.c")
        if manner == "run":
            said = self.mtgprof("--output=report", "--run", "./app", "family").stdout
        else:
            said = self.app("family").stdout
        _, parts = self.assertPhases(figures(said), "--per-process")
        self.assertEqual([len(part.data["processes"]) for part in parts], [1, 2, 3])

    def test_a_pause_is_empty_and_not_elapsed(self):
        self.cc("timeline.c")
        marks = self.figures("pauses")
        whole, parts = self.report("app"), self.stretches(marks)
        self.assertEqual((parts[1].seconds, parts[1].data["elapsed_seconds"]), (0, 0))
        for field in "seconds", "elapsed_seconds":
            self.assertAlmostEqual(parts[0].data[field] + parts[2].data[field], whole.data[field],
                                   places=4)
        self.assertAlmostEqual(parts[2].total_seconds("late"), whole.total_seconds("late"),
                               places=4)

    def test_what_a_live_server_does_now(self):
        self.cc("timeline.c")
        with subprocess.Popen(["./app", "serve"], cwd=self.dir, stdout=subprocess.PIPE, text=True,
                              env={**os.environ, "MCOUNTMT_FLUSH": "0.05"}) as server:
            try:
                first = figures(server.stdout.readline())["first"]
                now = self.await_report(lambda report: report.data["from_seconds"] > first and
                                        report.total_seconds("late") > 0, "--from=-0.5")
                self.assertIsNone(server.poll())
            finally:
                self.put("enough")
        self.assertEqual(now.total_seconds("early"), 0)
        self.assertAlmostEqual(now.data["elapsed_seconds"], 0.5, places=3)
        self.assertGreater(self.report("app").total_seconds("early"), 0.1)

    def await_report(self, is_ready, *flags):
        for _ in range(1000):
            time.sleep(0.1)
            result = self.sh(MTGPROF, "--format=json", *flags, "app", status=None)
            if result.returncode == 0 and is_ready(report := Report(json.loads(result.stdout))):
                return report
        return self.fail("no snapshot showed the new work")

    def cc_with_small_caps(self, *definitions):
        """Link the runtime anew, with two of its files compiled under DEFINITIONS."""
        changed = sources("runtime/output/ended_threads.c", "runtime/sample/timeline_store.c")
        parts = [BUILD / path.relative_to(SOURCE).with_suffix(".part")
                 for path in sources("runtime/", "gmonfmt/") if path not in changed]
        self.sh("gcc", "-O2", "-fPIC", "-fvisibility=hidden", "-fno-builtin", "-D_GNU_SOURCE",
                f"-I{SOURCE}", f"-I{port_directory()}", *definitions, *changed,
                *filter(os.path.exists, parts), "-r", "-nostdlib",
                f"-Wl,-T,{SOURCE}/runtime/runtime.ld", "-o", "runtime.o")
        self.sh("objcopy", "--localize-hidden", "runtime.o")
        self.cc("timeline.c", "-O2", "-pg", "-pthread", "runtime.o")

    def test_ended_threads_kept_thinned_and_folded(self):
        self.need_events()
        self.cc_with_small_caps("-DENDED_THREADS_SIZE=20000", "-DENDED_TIMELINES=32",
                                "-DTIMELINE_MOST_SLOTS=512")
        marks = self.figures("churn", env={"MCOUNTMT_RATE": "2000"})
        whole, _ = self.assertPhases(marks, "--per-thread")
        self.assertGreater(whole.data["samples"], 4 * 512)
        self.assertGreater(len(whole.threads), 40)
        self.assertGreater(max(thread.data["thread_count"] for thread in whole.threads), 1)


class AnHour(RunCase):
    """See unit/long_run.c."""

    def simulate(self, threads, gap_ms):
        self.program("serve", "parse", "compact", "latest", "doze")
        self.cc(TESTSUITE / "unit/long_run.c", "-O2", f"-I{SOURCE}", f"-I{port_directory()}",
                *sources("runtime/sample/timeline", "gmonfmt/base/buffer.c",
                         "runtime/base/filters.c", "runtime/base/sys.c",
                         "gmonfmt/companion/companion_w"),
                "-ffunction-sections", "-Wl,--gc-sections")
        return figures(self.app(threads, gap_ms).stdout)

    def test_many_such_processes_are_thinned_as_they_load(self):
        self.simulate(1, 4)
        said = self.sh("prlimit", f"--data={256 << 20}", MTGPROF, "--timeline", "--format=json",
                       "a.out", *["mtgmon.out"] * 40).stdout
        slices = json.loads(said)["slices"]
        self.assertEqual([row["function"] for row in slices[4:7]], ["serve", "compact", "serve"])
        for row in slices:
            self.assertAlmostEqual(row["busy_cpus"], 40, delta=0.01)
        self.assertAlmostEqual(slices[0]["function_seconds"] / (40 * 200), 0.75, delta=0.03)

    @variants({"8_threads": [8, 4], "1000_threads": [1000, 2000]})
    def test_is_bounded_and_whole(self, threads, gap_ms):
        cpus = threads * 4 / gap_ms
        said = self.simulate(threads, gap_ms)
        self.assertLess(said["grown_kib"], 16 << 10)
        self.assertEqual(said["idle_entries"], 1)

        def report(*stretch):
            return self.report(*stretch, "a.out", "mtgmon.out")

        before, during, after = (report(*stretch) for stretch in (
            ["--to=1030"], ["--from=1030", "--to=1170"], ["--from=1170"]))
        self.assertAlmostEqual(sum(part.data["cpu_seconds"] for part in (before, during, after)),
                               3600 * cpus, places=3)
        self.assertAlmostEqual(during.self_seconds("doze"), 140, places=3)
        self.assertEqual({row["name"] for row in during.data["functions"]}, {"compact", "doze"})
        self.assertAlmostEqual(during.self_seconds("compact") / cpus, 140, delta=1)

        # The cells of 1000 threads are longer than this.
        brief = report("--from=1100", "--to=1110")
        self.assertAlmostEqual(brief.self_seconds("compact") / cpus, 10, delta=0.1)
        self.assertGreater(brief.data["functions"][0]["samples"], 200)
        self.assertIn("times are known to within",
                      self.mtgprof("-b", "--from=1100", "--to=1110", "a.out", "mtgmon.out").stdout)

        thinned = report("--to=900")
        kept = sum(row["samples"] for row in thinned.data["functions"] if row["name"] != "doze")
        self.assertTrue(15_000 < kept < 900 * cpus / 0.004 / 2, kept)
        self.assertAlmostEqual(thinned.self_seconds("parse") / thinned.data["cpu_seconds"], 0.25,
                               delta=5 * math.sqrt(0.25 * 0.75 / kept))

        latest = {row["name"]: row for row in report("--from=-4").data["functions"]}
        self.assertEqual(set(latest), {"latest", "doze"})
        self.assertEqual(latest["latest"]["samples"], round(4 * cpus / 0.004))
