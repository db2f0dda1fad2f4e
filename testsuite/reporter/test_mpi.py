"""A job of four MPI ranks with OpenMP, one of them slow, under MPICH's own launcher; and the files
of a thousand."""

import os
import subprocess

from harness import MTGPROF, PROFILED
from toolchain import measure
from view_case import ViewCase, by

RANKS, SLOW, STEPS, ROWS, CELLS = 4, 2, 4, 10, 1000
FILES = [f"gmon.out.r{rank}" for rank in range(RANKS)]
# Keep the job on this machine: loopback for the launcher, shared memory for the messages.
LAUNCH = ["mpiexec.mpich", "-launcher", "fork", "-hosts", "127.0.0.1", "-localhost", "127.0.0.1",
          "-genv", "UCX_TLS", "self,posix", "-n", RANKS]


class Mpi(ViewCase):
    def job(self, **env):
        """Gives each rank's own measure of its work, and of its CPU and elapsed time in waiting."""
        self.need("mpiexec.mpich", "mpicc.mpich")
        self.cc("halo.c", *PROFILED, "-g", "-fopenmp", compiler="mpicc.mpich")
        self.sh(*LAUNCH, "./app", env={"OMP_WAIT_POLICY": "passive", **env})
        return [[float(word) for word in (self.dir / f"times.{rank}").read_text().split()]
                for rank in range(RANKS)]

    def test_exact_counts_and_the_slow_rank(self):
        times = self.job()
        self.assertEqual(sorted(path.name for path in self.dir.glob("gmon*")), FILES)
        calls = {"exchange_halo": STEPS, "relax_row": STEPS * ROWS,
                 "update_cell": STEPS * ROWS * CELLS}
        merged, by_directory = self.report("app", *FILES), self.report("app", ".")
        flat = self.gprof("app", *FILES)
        for name, count in calls.items():
            self.assertEqual([merged.calls(name), by_directory.calls(name), flat[name][1]],
                             [RANKS * count] * 3)
            self.assertEqual(self.report("app", FILES[SLOW]).calls(name), count)

        report = self.json("--imbalance", "app", *FILES)
        row = by("name", report["functions"])["relax_row"]
        work = [working for working, _, _ in times]
        self.assertEqual((report["over"], row["peers"], row["slowest"], row["within_error"]),
                         ("rank", RANKS, f"rank {SLOW}", False))
        self.assertSampled(row["greatest_seconds"], work[SLOW])
        self.assertSampled(row["mean_seconds"], sum(work) / RANKS)
        self.assertIn("mtgprof app gmon.out.r*", self.mtgprof("app", status=1).stderr)
        self.assertRegex(self.mtgprof("--per-process", "app", ".").stdout,
                         "rank 0 +rank 1 +rank 2 +rank 3 +name")
        self.assertEqual(self.json("--imbalance", "--per-thread", "app", *FILES)["over"], "thread")

        folded = self.export("folded", "--per-process", "app", *FILES).read_text()
        self.assertEqual({line.split(";")[0] for line in folded.splitlines()},
                         {f"rank {rank}" for rank in range(RANKS)})

    def test_wall_clock_shows_who_waits_and_where(self):
        times = self.job(MCOUNTMT_CLOCK="wall")
        self.report("app", *FILES)  # for its period
        waits = self.json("--imbalance", "app", *FILES)["waits"]
        for rank, (_, spinning, elapsed) in enumerate(times):
            seconds = sum(wait["seconds"] for wait in waits
                          if (wait["peer"], wait["kind"], wait["caller"]) ==
                          (f"rank {rank}", "MPI", "exchange_halo") and
                          wait["call"].endswith("MPI_Sendrecv"))
            self.assertWaited(seconds, spinning, elapsed)
        # MPI's own threads sleep there all along.  A look that meets one waking gets no stack.
        self.assertLess(sum(wait["seconds"] for wait in waits if "epoll" in wait["call"]),
                        sum(elapsed for _, _, elapsed in times) / 5)
        self.assertRegex(self.mtgprof("--imbalance", "app", *FILES).stdout,
                         r"rank 1 +\d+\.\d+  MPI +P?MPI_Sendrecv.* from exchange_halo\n")


class ManyRanks(ViewCase):
    def test_a_thousand_merge_in_the_memory_of_ten(self):
        self.uneven()
        files = [f"gmon.out.r{rank}" for rank in range(1000)]
        for name in files:
            os.link(self.dir / "gmon.out", self.dir / name)
            os.link(self.dir / "mtgmon.out", self.dir / f"mt{name}")
        one, merged = self.report("app"), self.report("app", *files)
        self.assertEqual(merged.calls("tick"), 1000 * 3000)
        self.assertAlmostEqual(merged.seconds, 1000 * one.seconds, delta=0.001)
        few, many = (measure(MTGPROF, "--output=report", "app", *files[:count], cwd=self.dir,
                             stderr=subprocess.DEVNULL) for count in (10, 1000))
        self.assertEqual((few["status"], many["status"]), (0, 0))
        self.assertLess(many["peak_kib"] - few["peak_kib"], 2000)  # half a page for each
