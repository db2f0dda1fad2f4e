"""A job of four MPI ranks with OpenMP, one of them slow, under the launchers of MPICH and of Open
MPI; and the files of a thousand."""

import os
import subprocess

from harness import MTGPROF, PROFILED
from toolchain import MPIEXEC, measure
from view_case import ViewCase, by

RANKS, SLOW, STEPS, ROWS, CELLS = 4, 2, 4, 10, 1000
FILES = [f"gmon.out.r{rank}" for rank in range(RANKS)]


class Mpi(ViewCase):
    """Debian points mpicc and mpiexec at either MPI, so each is called by its full name."""

    compiler, library = "mpicc.mpich", "libmpich.so"
    # Keep the job on this machine: loopback for the launcher, shared memory for the messages.
    launch = [*MPIEXEC]
    environment, listing = {}, []

    def job(self, **env):
        """Gives each rank's own measure of its work, and of its CPU and elapsed time in waiting."""
        self.need(self.launch[0], self.compiler)
        self.cc("halo.c", *PROFILED, "-g", "-fopenmp", compiler=self.compiler)
        self.assertIn(f"[{self.library}", self.sh("readelf", "--dynamic", "app").stdout)
        self.sh(*self.launch, "-n", RANKS, "./app",
                env={"OMP_WAIT_POLICY": "passive", **self.environment, **env})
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
        self.assertEqual(self.report("app").data, merged.data)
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
            # Time in line for a CPU follows the samples, so each of those stands for more.
            own = self.report("app", FILES[rank])
            row = by("name", own.data["functions"])["exchange_halo"]
            self.assertWaited(seconds - row["ready_seconds"], spinning, elapsed)
            self.assertLess(seconds, elapsed + self.ready_error(own, row["ready_seconds"]))
        # MPI's own threads sleep there all along.  A look that meets one waking gets no stack.
        self.assertLess(sum(wait["seconds"] for wait in waits if "epoll" in wait["call"]),
                        sum(elapsed for _, _, elapsed in times) / 5)
        self.assertRegex(self.mtgprof("--imbalance", *self.listing, "app", *FILES).stdout,
                         r"rank 1 +\d+\.\d+  MPI +P?MPI_Sendrecv.* from exchange_halo\n")


class OpenMpi(Mpi):
    compiler, library = "mpicc.openmpi", "libmpi.so"
    launch = ["mpiexec.openmpi", "--oversubscribe", "--bind-to", "none", "--host", "localhost",
              "--mca", "oob_tcp_if_include", "lo", "--mca", "pml", "ob1", "--mca", "btl",
              "self,vader", "--mca", "btl_vader_single_copy_mechanism", "none",
              "--mca", "mpi_yield_when_idle", "0"]
    listing = ["--threshold=0"]  # its start and end can fill the table of the longest waits
    # As in a Slurm step of one task, whose rank all four inherit.
    environment = {"SLURM_PROCID": "0", "SLURM_STEP_NUM_TASKS": "1", "HWLOC_COMPONENTS": "-gl",
                   **{f"OMPI_ALLOW_RUN_AS_ROOT{suffix}": "1"
                      for suffix in ("", "_CONFIRM") if os.geteuid() == 0}}

    def setUp(self):
        super().setUp()
        self.need("/usr/share/doc/libopenmpi-dev")


class CoreLibrary(ViewCase):
    def test_time_in_open_mpi_6_is_waiting(self):
        """Its entry points can end in a jump, and leave no frame but those of libopen_mpi."""
        self.put("core.c", b'#include "workload.h"\nvoid ompi_wait(void) { BURN(0.2); }\n')
        self.put("main.c", b"void ompi_wait(void);\nint main(void) { ompi_wait(); }\n")
        core = self.cc(self.dir / "core.c", "-O2", "-fPIC", "-shared", output="libopen_mpi.so.0")
        self.cc(self.dir / "main.c", core, *PROFILED)
        self.app()
        seconds = self.report("app").total_seconds("ompi_wait")
        self.assertSampled(seconds, 0.2)
        waits = self.json("--imbalance", "app")["waits"]
        self.assertAlmostEqual(sum(wait["seconds"] for wait in waits if wait["kind"] == "MPI"),
                               seconds, places=3)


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
