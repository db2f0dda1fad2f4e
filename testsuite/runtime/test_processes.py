"""Each process has a profile of its own, under a name of its own.  Fork runs on any target."""

import os
import socket

from harness import PROFILED
from scenario import PAIR, STATIC, Scenario, variants


def pair(name):
    return [name, f"mt{name}"]


class Processes(Scenario):
    def check(self, profile, **phases):
        """The profile holds these phases of children.c and no others; each is (calls, seconds)."""
        report = self.report("app", profile)
        flat = self.gprof("app", profile)
        for name in ("before", "in_child", "after"):
            calls, seconds = phases.get(name, (0, 0))
            self.assertEqual(report.calls(name), calls, name)
            self.assertEqual(name in flat, calls > 0, name)
            self.assertBurned(report.total_seconds(name), seconds, most=seconds / 4)
        return report

    def check_parent(self, profile="gmon.out"):
        self.check(profile, before=(10, 0.1), after=(30, 0.2))

    def check_child(self, profile):
        report = self.check(profile, in_child=(20, 0.3))
        self.assertClocked(report.seconds, 0.3, between=0.06)
        self.assertEqual(report.calls("spin"), 0)

    def check_fork(self, mode):
        child = f"gmon.out.{int(self.quietly(mode).stdout)}"
        self.assertEqual(self.profiles(), sorted(PAIR + pair(child)))
        self.check_parent()
        self.check_child(child)


class Fork(Processes):
    def test_child_starts_from_zero(self):
        self.cc("children.c")
        self.check_fork("fork")

    def test_failed_exec_goes_on_profiling(self):
        self.cc("children.c")
        self.quietly("failed_exec")
        self.check_parent()


class NativeProcesses(Processes):
    @variants({"dynamic": PROFILED, "static": STATIC})
    def test_fork_from_a_busy_parent(self, *flags):
        self.cc("children.c", *flags)
        self.check_fork("busy")

    @variants({"dynamic": PROFILED, "static": STATIC})
    def test_daemon(self, *flags):
        self.cc("children.c", *flags)
        daemon = int(self.quietly("daemon").stdout)  # which lasts until the daemon closes it
        self.check("gmon.out", before=(10, 0.1))
        self.check_child(f"gmon.out.{daemon}")

    @variants({"dynamic": PROFILED, "static": STATIC})
    def test_children_that_exec_leave_nothing(self, *flags):
        self.cc("children.c", *flags)
        self.quietly("spawn")
        self.assertEqual(self.profiles(), PAIR)
        self.check_parent()
        self.assertCalls({"spin": 1})

    def test_flushing_child_waits_for_the_allocator(self):
        self.cc("locked_malloc.c")
        child = int(self.quietly(env={"MCOUNTMT_FLUSH": "0.02"}, timeout=60).stdout)
        self.assertCalls({"in_child": 1}, f"gmon.out.{child}")

    def test_prefix_keeps_parent_and_child_apart(self):
        self.cc("children.c")
        child = int(self.quietly("fork", env={"GMON_OUT_PREFIX": "p"}).stdout)
        self.assertEqual(self.profiles(), [])
        self.check_child(f"p.{child}")
        [parent] = (path for path in self.dir.glob("p.*") if path.name != f"p.{child}")
        self.check_parent(parent)

    def test_child_spares_a_fixed_path(self):
        self.cc("children.c")
        child = int(self.quietly("fork", env={"MCOUNTMT_OUT": "fixed"}).stdout)
        self.check_parent("fixed")
        self.check_child(f"fixed.{child}")


class Names(Scenario):
    def written(self, **env):
        """The files that a run leaves, and its pid."""
        self.cc("call_loop.c")
        before = set(os.listdir(self.dir))
        result = self.sh("sh", "-c", "echo $$; exec ./app 1 10", env=env)
        self.assertEqual(result.stderr, "")
        return sorted(set(os.listdir(self.dir)) - before), int(result.stdout)

    @variants({"mpich": ["PMI_RANK", "PMI_SIZE"], "slurm": ["SLURM_PROCID", "SLURM_STEP_NUM_TASKS"],
               "open_mpi": ["OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"]})
    def test_rank(self, rank, size):
        self.assertEqual(self.written(**{rank: "0", size: "2"})[0], pair("gmon.out.r0"))
        self.assertEqual(self.written(**{rank: "17", size: "64"})[0], pair("gmon.out.r17"))
        self.assertEqual(self.written(**{rank: "0", size: "1"})[0], PAIR)
        self.assertCalls({"leaf": 10}, "gmon.out.r17")

    def test_slurm_batch_script_is_no_rank(self):
        files, _ = self.written(SLURM_JOB_ID="4711", SLURM_PROCID="0", SLURM_NTASKS="8")
        self.assertEqual(files, PAIR)

    def test_mpi_rank_wins_over_that_of_its_slurm_step(self):
        files, _ = self.written(PMI_RANK="5", PMI_SIZE="8", SLURM_PROCID="1",
                                SLURM_STEP_NUM_TASKS="2")
        self.assertEqual(files, pair("gmon.out.r5"))

    def test_prefix(self):
        files, pid = self.written(GMON_OUT_PREFIX="a")
        self.assertEqual(files, pair(f"a.{pid}"))

    def test_pattern(self):
        files, pid = self.written(MCOUNTMT_OUT="%e-%h-%r-%p", PMI_RANK="3", PMI_SIZE="4")
        self.assertEqual(files, pair(f"app-{socket.gethostname()}-3-{pid}"))
        self.assertCalls({"leaf": 10}, files[0])

    def test_pattern_is_fixed_at_start_up(self):
        self.cc("endings.c")
        (self.dir / "out").mkdir()
        self.quietly("moved", env={"MCOUNTMT_OUT": "out/gmon.out"})
        self.assertEqual(self.profiles("out"), PAIR)
