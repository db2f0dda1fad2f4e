"""Processes know their run, and what a child does before exec is kept."""

import os

from harness import PRELOAD, PROFILED
from scenario import PAIR, STATIC, Scenario, variants


class BriefChildren(Scenario):
    @variants({"dynamic": PROFILED, "static": STATIC})
    def test_work_before_exec_is_in_the_parents_profile(self, *flags):
        self.cc("family.c", *flags)
        self.quietly("brief", 50)
        # On a busy machine a child may pass 20 ms, and then has files of its own.
        self.assertLess(len(self.profiles()), 20)
        report = self.report("app")
        self.assertEqual(report.calls("prepare"), 50)
        self.assertGreaterEqual(report.seconds, 0.5)
        self.assertSampled(report.total_seconds("prepare"), 0.5)
        files = [name for name in self.profiles() if name.startswith("gmon")]
        seconds, calls = self.gprof("app", *files)["prepare"]
        self.assertEqual(calls, 50)
        self.assertSampled(seconds, 0.5)

    def test_failed_execs_count_nothing_twice(self):
        self.cc("family.c")
        self.quietly("search")
        self.assertEqual(self.profiles(), PAIR)
        self.assertCalls({"prepare": 4})

    def test_thousands_share_a_few_files(self):
        """Each image takes about 500 bytes, so these fill the tray at least once."""
        self.cc("family.c")
        self.quietly("brief", 4000)
        self.assertIn(len(self.profiles()), range(4, 60))
        self.assertEqual(self.report("app").calls("prepare"), 4000)

    def test_child_that_outlives_its_parent_writes_for_itself(self):
        self.cc("family.c")
        self.quietly("orphan")
        self.assertEqual(len(self.profiles()), 4)
        self.assertEqual(self.report("app").calls("prepare"), 1)

    def test_child_of_a_parent_that_has_written_its_last(self):
        self.cc("family.c")
        self.assertOneLine(self.app("confined").stderr, "end here.*seccomp")
        self.assertEqual(self.report("app").calls("prepare"), 1)

    def test_childs_other_threads_see_no_descriptor(self):
        self.cc("family.c")
        self.quietly("threaded")
        self.assertEqual(self.report("app").calls("prepare"), 1)


class Lineage(Scenario):
    def test_runs_in_pid_namespaces_that_share_proc_stay_apart(self):
        self.need("unshare")
        if self.sh("unshare", "-pf", "true", status=None).returncode:
            self.skipTest("needs a PID namespace")
        self.cc("family.c")
        for name in "first", "second":
            self.sh("unshare", "-pf", "./app", "work", env={"MCOUNTMT_OUT": name})
        self.assertEqual(self.report("app", "first", "second").data["run_count"], 2)

    @variants({"dynamic": PROFILED, "static": STATIC})
    def test_descendants_by_exec_share_the_run(self, *flags):
        self.need("/proc/self/timers")
        self.cc("family.c", *flags)
        for _ in range(2):
            self.app("descend")
            report = self.report("app")
            self.assertEqual((report.calls("work"), report.data["run_count"]), (4321, 1))

    def test_parents_are_recorded(self):
        self.cc("family.c")
        self.quietly("brief", 2)
        rows = self.report("--per-process", "app").data["processes"]
        parents = {row["pid"]: row["parent_pid"] for row in rows}
        [first] = (pid for pid, parent in parents.items() if parent == os.getpid())
        self.assertEqual(sorted(parents.values()), sorted([os.getpid(), first, first]))

    def test_environment_is_as_it_was(self):
        self.need("/usr/bin/env")
        listed = self.sh("env", "-i", f"LD_PRELOAD={PRELOAD}", "/usr/bin/env", "/usr/bin/env")
        self.assertEqual(listed.stdout, f"LD_PRELOAD={PRELOAD}\n")

    def launch(self, ranks, setting):
        """A launcher of so many ranks, each of which is a script.  SETTING gives rank $r."""
        self.sh("sh", "-c", f"for r in $(seq 0 {ranks - 1}); do "
                f"{setting} sh -c './app work 10; true'; done")

    @variants({"by_launcher": ["PMI_RANK=$r"],
               "by_slurm_step": ["SLURM_PROCID=$r SLURM_STEP_NUM_TASKS=3 SLURM_STEP_ID=$$"]})
    def test_ranks_of_one_launch_share_the_run(self, setting):
        self.cc("family.c")
        self.launch(3, setting)
        self.launch(2, setting)
        self.assertEqual(self.report("app").calls("work"), 20)
        self.assertEqual(self.report("app", ".").data["run_count"], 2)

    def test_ranks_need_no_common_ancestor(self):
        self.cc("family.c")
        for rank in 0, 1:
            self.sh("sh", "-c", f"OMPI_COMM_WORLD_RANK={rank} ./app work 10; true",
                    env={"OMPI_COMM_WORLD_SIZE": "2", "PMIX_NAMESPACE": "4711"})
        self.assertEqual(self.report("app").calls("work"), 20)

    def test_mpich_proxies_share_the_run(self):
        self.cc("family.c")
        for rank in 0, 1:
            self.sh("sh", "-c", f"PMI_RANK={rank} ./app work 10; true", "--control-port", "a:1")
        self.assertEqual(self.report("app").calls("work"), 20)

    def test_mpich_launches_on_a_fixed_port(self):
        self.cc("family.c")
        for size in 3, 2:
            for rank in range(size):
                self.sh("sh", "-c", f"PMI_RANK={rank} PMI_SIZE={size} ./app work 10; true",
                        "--control-port", "a:1")
        self.assertEqual(self.report("app").calls("work"), 20)
