"""The text report by thread and by process, and the merging of many profiles."""

import os
import pty
import resource
import subprocess
import time

import made_up
from gprof_text import call_graph, flat_table
from harness import MTGPROF
from made_up_run import RunCase, words
from terminal import drain


class Threads(RunCase):
    def setUp(self):
        super().setUp()
        self.program("main", "serve", "log", "leaf")

    def write_workers(self, count, name="w{}"):
        """Worker N takes N tenths of a second, and makes N calls."""
        self.write(self.thread({"main": 100}, tid=100, name="app"),
                   *(self.thread({"serve leaf": 100 * n}, {"serve leaf": n}, start="serve",
                                 tid=100 + n, name=name.format(n)) for n in range(1, count + 1)),
                   pid=100)

    def test_summary_and_a_report_for_each(self):
        self.write_workers(2)
        self.assertEqual(words(self.table("--per-thread", title="Threads:")), [
            "100 0.10 25.0% 100 app", "101 0.10 25.0% 100 w1 in serve",
            "102 0.20 50.0% 200 w2 in serve"])
        *_, first, second = self.text("--per-thread").split("==== Thread ")
        self.assertTrue(second.startswith("w2 (102): 0.20 s"))
        self.assertEqual(flat_table(second), {"leaf": (100, 0.2, 2)})
        self.assertEqual(call_graph(first)["leaf"].callers, {"serve": 1})

    def test_json(self):
        self.write_workers(2)
        report = self.report("--per-thread")
        self.assertEqual([(t.data["pid"], t.data["tid"], t.data["name"], t.seconds,
                           t.arc("serve", "leaf")) for t in report.threads],
                         [(100, 100, "app", 0.1, 0), (100, 101, "w1", 0.1, 1),
                          (100, 102, "w2", 0.2, 2)])
        self.assertEqual(report.calls("leaf"), 3)

    def test_picked_by_id_name_or_pattern(self):
        self.write_workers(12)
        for picks, ids in ((["103"], [103]), (["w1"], [101]), (["w1?", "app"], [100, 110, 111, 112])):
            report = self.report(*(f"--thread={pick}" for pick in picks))
            self.assertEqual([thread.data["tid"] for thread in report.threads], ids)
            self.assertEqual(report.calls("leaf"), sum(tid - 100 for tid in ids))
        self.assertIn("no thread has the ID or name 'w13'",
                      self.mtgprof("--thread=w13", status=1).stderr)

    def test_pick_that_misses_is_named(self):
        self.write_workers(2)
        self.assertIn("no thread has the ID or name 'w3'",
                      self.mtgprof("--thread=w1", "--thread=w3", status=1).stderr)

    def test_short_threads_that_share_their_time_are_owned_up_to(self):
        for ms, rough in (8, True), (80, False):
            self.write(*(self.thread({}, {"serve leaf": 1}, start="serve", tid=tid)
                         .sample(self.place("serve"), ms=ms, samples=samples)
                         for tid, samples in ((2, 4), (3, 8), (4, 12))))
            for view in "--per-thread", "--imbalance":
                result = self.mtgprof("-b", view)
                for text in result.stdout, result.stderr:
                    self.assertEqual("far from their own CPU clocks" in text, rough, view)

    def test_a_thousand_alike_stay_readable(self):
        self.write_workers(1000)
        text = self.text("--per-thread")
        self.assertLess(text.count("\n"), 120)
        self.assertEqual(words(self.table("--per-thread", title="Threads:")[1:]), [
            "- 50050.00 100.0% 50050000 1000 threads w* in serve",
            "each from 0.100 to 100.000 s, mean 50.050; the costliest is w1000 (1100)"])
        self.assertEqual(flat_table(text.split("====")[-1])["leaf"][2], 500_500)
        self.assertEqual(len(self.report("--per-thread").threads), 1001)
        self.assertEqual(self.text("--thread=*", "-p").count("==== Thread"), 1001)

    def test_a_thousand_unlike_lose_no_time(self):
        self.write(*(self.thread({"serve": 100}, {"serve leaf": 1}, tid=n + 2,
                                 name=str(n).translate(str.maketrans("0123456789", "abcdefghij")))
                     for n in range(1000)))
        rows = [row for row in self.table("--per-thread", title="Threads:") if "%" in row]
        self.assertEqual(len(rows), 24)
        self.assertAlmostEqual(sum(float(row.split()[1]) for row in rows), 100)

    def test_processes_side_by_side(self):
        for rank in 10, 2:
            self.write(self.thread({"main leaf": 100 * rank}, {"main leaf": rank}, tid=rank),
                       name=f"gmon.out.r{rank}", pid=rank, rank=rank)
        self.assertIn("type: mtgprof a.out gmon.out.r*", self.mtgprof(status=1).stderr)
        self.assertEqual(words(self.table("--per-process", "a.out", ".", title="in each process:")),
                         ["1.20 0.20 1.00 leaf"])
        processes = self.report("--per-process", "a.out", ".").data["processes"]
        self.assertEqual([(one["rank"], one["seconds"]) for one in processes], [(2, 0.2), (10, 1)])


class Merging(RunCase):
    def setUp(self):
        super().setUp()
        self.program("main", "leaf")

    def test_a_thousand_ranks_with_few_descriptors(self):
        for rank in range(1000):
            self.write(self.thread({"main leaf": 100}, {"main leaf": rank}, tid=rank + 1),
                       name=f"gmon.out.r{rank}", pid=rank + 1, rank=rank, host=f"node{rank % 4}")
        text = self.text("--per-process", "a.out", ".", preexec_fn=lambda: resource.setrlimit(
            resource.RLIMIT_NOFILE, (16, 16)))
        self.assertIn("100.00 s of CPU time in 1000 threads of 1000 processes", text)
        self.assertIn("==== 250 processes on node3: 25.00 s", text)
        self.assertLess(text.count("\n"), 250)
        self.assertEqual(self.report("a.out", ".").calls("leaf"), 499_500)

    def slow_merge(self, stderr):
        """Merge two profiles, of which the first is a pipe that takes over a second."""
        with subprocess.Popen([MTGPROF, "--output=report", "a.out", "slow", "gmon.out"],
                              cwd=self.dir, stderr=stderr) as merge:
            with open(self.dir / "slow", "wb") as pipe:
                time.sleep(1.2)
                pipe.write((self.dir / "gmon.out").read_bytes())
        self.assertEqual(merge.returncode, 0)

    def test_slow_merge_shows_progress_on_a_terminal_only(self):
        made_up.profile(self.dir / "gmon.out", self.at, {"leaf": 1}, {("main", "leaf"): 1})
        os.mkfifo(self.dir / "slow")
        ours, theirs = pty.openpty()
        self.slow_merge(theirs)
        os.close(theirs)
        self.assertRegex(drain(ours), r"mtgprof: merged 1 of 2\r {22,}\r\Z")
        with open(self.dir / "log", "wb") as log:
            self.slow_merge(log)
        self.assertNotIn("merged", (self.dir / "log").read_text())
