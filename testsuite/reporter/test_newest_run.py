"""With no profile named, the report is of the newest run, whole."""

import os
import shutil

from harness import Case
from made_up_job import SECOND, JobCase


class Newest(JobCase):
    def save_one(self, name, run, pid, calls, program="app", **fields):
        self.save(self.process(program, pid, {"main leaf": 100}, calls, run=run, **fields), name=name)

    def save_forks(self, run, pid, calls, **fields):
        """A parent and two children, which call leaf CALLS times each."""
        self.save_one("gmon.out", run, pid, calls, **fields)
        for child in pid + 1, pid + 2:
            self.save_one(f"gmon.out.{child}", run, child, calls, parent=pid)

    def save_ranks(self, run, pid, calls, size, **fields):
        for rank in range(size):
            self.save_one(f"gmon.out.r{rank}", run, pid + rank, calls, rank=rank, job_size=size,
                          **fields)

    def assertReads(self, calls, processes, *arguments, runs=1, note=None):
        report = self.report(*arguments)
        self.assertEqual((report.calls("leaf"), report.data["process_count"],
                          report.data["run_count"]), (calls, processes, runs))
        self.assertRegex("|".join(report.data["notes"]), note or "^$")

    def test_children_of_older_runs_are_left_out(self):
        for run, pid, calls in (7, 10, 1), (3, 20, 10), (5, 30, 100):
            self.save_forks(run, pid, calls)
        self.assertReads(300, 3, "app")
        self.assertReads(300, 3)
        self.assertReads(100, 1, "app", "gmon.out")
        self.assertReads(322, 7, "app", ".", runs=3)
        self.assertNotIn("Runs:", self.text("app"))
        self.assertIn("\nRuns:      2 runs are added up", self.text("app", "gmon.out", "gmon.out.11"))

    def test_a_smaller_job_leaves_out_the_ranks_of_a_larger(self):
        self.save_forks(1, 10, 1)
        self.save_ranks(2, 20, 10, size=4)
        self.assertReads(40, 4, "app")
        self.save_ranks(3, 30, 100, size=2)
        self.assertReads(200, 2, "app")
        self.save_forks(4, 40, 1000)
        self.assertReads(3000, 3, "app")

    def test_of_two_that_overlap_the_one_that_is_whole(self):
        self.save_forks(2, 20, 1)
        self.save_forks(1, 10, 10, elapsed_ns=30 * SECOND)
        self.assertReads(30, 3, "app")

    def test_an_old_daemon_that_ends_last(self):
        self.save_forks(2, 20, 10)
        self.save_one("gmon.out.11", 1, 11, 1, parent=10, elapsed_ns=90 * SECOND)
        self.assertReads(30, 3, "app")

    def test_a_parent_that_left_nothing(self):
        self.save_forks(1, 10, 1)
        self.save_one("gmon.out.21", 2, 21, 10, parent=20)
        self.assertReads(10, 1, "app", note="^gmon.out: not from the newest run")

    def test_a_newer_run_of_another_program(self):
        self.save_forks(1, 10, 1)
        self.save_ranks(2, 20, 10, size=2, program="other")
        self.assertReads(3, 3, "app")
        self.assertReads(20, 2)
        self.build("app")
        self.assertIn("app: rebuilt", self.mtgprof("app", status=1).stderr)

    def test_what_ran_before_exec(self):
        self.save_one("gmon.out.exec1", 1, 10, 1, program="wrapper")
        self.save_one("gmon.out", 1, 10, 10, start=11)
        self.assertReads(11, 1, "app")
        self.assertEqual(self.report().data["executable"], str(self.dir / "app"))

    def test_copies_count_once(self):
        self.save_forks(1, 10, 1)
        for copy in "gmon.out.1", "gmon.out.old":
            shutil.copy(self.dir / "gmon.out", self.dir / copy)
            shutil.copy(self.dir / "mtgmon.out", self.dir / f"mt{copy}")
        self.assertReads(3, 3, "app")

    def test_a_child_whose_companion_is_damaged_is_not_dropped_in_silence(self):
        self.save_forks(1, 10, 1)
        self.put("mtgmon.out.11", b"damaged")
        self.put("gmon.out.5")
        os.utime(self.dir / "gmon.out.5", (5, 5))
        self.assertReads(2, 2, "app", note="^profiles left out.*: 1, such as gmon.out.11$")

    def test_profiles_that_record_no_run(self):
        self.save_forks(1, 10, 1)
        for name in "gmon.out", "gmon.out.2":
            self.write(self.thread({"main leaf": 100}, {"main leaf": 10}), name=name)
        self.assertReads(10, 1, "app")
        self.assertReads(20, 2, "app", "gmon.out", "gmon.out.2")
        os.utime(self.dir / "gmon.out", (15, 15))
        self.save_ranks(2, 20, 100, size=2)
        self.assertReads(200, 2, "app")


class Real(Case):
    def test_a_server_that_ran_three_times(self):
        self.cc("workers.c")
        for _ in range(3):
            self.app()
        for named in ["app"], []:
            self.assertEqual(self.report(*named).calls("serve"), 400)
            self.assertIn("in 5 threads of 5 processes", self.mtgprof(*named).stdout)
        everything = self.report("app", ".")
        self.assertEqual((everything.calls("serve"), everything.data["run_count"]), (1200, 3))
