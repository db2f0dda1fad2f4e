"""--scaling and --imbalance on real programs, each with a bottleneck that it measures for itself.

Other load on the machine starves the threads, so that loss is left out of the order.  Every other
is compared with elapsed times, which grow with the load as the report's do."""

import os
import shutil

from harness import PROFILED, WORKLOADS
from reporter import test_mpi
from scenario import variants
from toolchain import figures
from view_case import ViewCase, by

WALL = {"MCOUNTMT_CLOCK": "wall"}
STEPS, UNIT = 10, 0.02
MPICH, OPEN_MPI = test_mpi.Mpi.launch, test_mpi.OpenMpi.launch
# The last word of Open MPI's says whether it yields while idle.
LAUNCHERS = {"mpich": ["mpicc.mpich", MPICH, {}],
             "open_mpi_yielding": ["mpicc.openmpi", [*OPEN_MPI[:-1], "1"],
                                   test_mpi.OpenMpi.environment]}


def line_of(text):
    lines = (WORKLOADS / "bottlenecks.c").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


class Bottlenecks(ViewCase):
    def plant(self, kind, *flags, compiler=None, launch=(), env=None):
        self.cc("bottlenecks.c", *PROFILED, "-g", *flags, compiler=compiler)
        return figures(self.sh(*launch, "./app", kind, env={**WALL, **(env or {})}).stdout)

    def account(self, *arguments):
        report = self.json("--scaling", "--cpus=2", *arguments or ["app"])
        self.assertAlmostEqual(
            report["working_seconds"] + sum(loss["seconds"] for loss in report["lost"]),
            2 * report["elapsed_seconds"], places=3)
        return report

    def greatest(self, kind, function):
        report = self.account()
        losses = [loss for loss in report["lost"] if loss["kind"] != "starved"]
        self.assertEqual((losses[0]["kind"], losses[0]["function"]), (kind, function), losses)
        self.assertLess(sum(loss["seconds"] for loss in losses if loss["function"] == "logger"),
                        0.02 * report["elapsed_seconds"])
        return losses[0]

    def assertElapsed(self, seconds, at_least, at_most=None):
        """SECONDS is in that range, but for sampling error.  A sample of a thread that stands in
        line for a CPU stands for that time too."""
        report = self.account()
        starved = sum(loss["seconds"] for loss in report["lost"] if loss["kind"] == "starved")
        slowness = 1 + starved / report["working_seconds"]
        self.assertWaited(seconds / slowness, at_least / slowness, (at_most or at_least) / slowness)

    def test_serial(self):
        truth = self.plant("serial")
        loss = self.greatest("serial", "load")
        self.assertElapsed(loss["seconds"], truth["lost"])
        self.assertEqual((os.path.basename(loss["file"]), loss["line"]),
                         ("bottlenecks.c", line_of("WORK(load)")))

    def test_rotating_straggler(self):
        truth = self.plant("imbalance")
        self.assertElapsed(self.greatest("imbalance", "relax")["seconds"], truth["lost"],
                           truth["at_most"])

    @variants({"libgomp": [None, {}], "libgomp_asleep": [None, {"OMP_WAIT_POLICY": "passive"}],
               "libomp_spinning": ["clang", {"KMP_USE_YIELD": "0"}],
               "libomp_asleep": ["clang", {"KMP_BLOCKTIME": "0"}]})
    def test_rotating_in_openmp(self, compiler, env):
        if compiler:
            self.need("/usr/share/doc/libomp-dev")
        truth = self.plant("openmp", "-fopenmp", compiler=compiler, env=env)
        loss = self.greatest("imbalance", "relax")
        self.assertElapsed(loss["seconds"], truth["lost"], truth["at_most"])
        self.assertIn(f"bottlenecks.c:{line_of('the uneven region')} ", loss["advice"])

    def test_a_thread_that_yields_loses_no_time(self):
        """libomp yields while it spins.  If others take its CPU, it is hardly sampled, and part of
        its wait counts as starved."""
        self.need("/usr/share/doc/libomp-dev")
        truth = self.plant("openmp", "-fopenmp", compiler="clang")
        losses = self.account()["lost"]
        uneven, starved = (sum(loss["seconds"] for loss in losses if loss["kind"] == kind)
                           for kind in ("imbalance", "starved"))
        self.assertElapsed(uneven, truth["lost"] - starved, truth["at_most"])

    def test_lock_holder(self):
        truth = self.plant("lock")
        loss = self.greatest("lock", "rebuild")
        self.assertElapsed(loss["seconds"], truth["lost"], truth["at_most"])
        self.assertEqual(loss["lock"], "table_lock")

    def test_sleep(self):
        truth = self.plant("blocked")
        first = next(loss for loss in self.account()["lost"] if loss["kind"] == "blocked")
        self.assertEqual(first["function"], "fetch")
        self.assertWaited(first["seconds"], 2 * STEPS * UNIT, 2 * truth["lost"])

    @variants({"semaphore": ["stage"], "pipe": ["pipe"]})
    def test_pipeline(self, kind):
        self.plant(kind)
        self.assertIn("producer holds up consumer", self.greatest("serial", "parse")["advice"])

    def test_a_shells_pipeline(self):
        self.cc("bottlenecks.c", "-O2", "-g", "-pthread")
        shutil.copy(self.dir / "app", self.dir / "sink")
        report = self.json("--scaling", "--cpus=2", "--run", "--", "sh", "-c",
                           "./app producer | ./sink consumer")
        first = next(loss for loss in report["lost"] if loss["kind"] != "starved")
        self.assertEqual((first["kind"], first["function"]), ("serial", "parse"))
        self.assertIn("The stage app holds up sink", first["advice"])

    def test_the_profilers_own_time(self):
        """One thread does little but call an empty function, and the hook is most of a call."""
        self.plant("calls")
        report = self.json("--scaling", "app")
        first = next(loss for loss in report["lost"] if loss["kind"] != "starved")
        self.assertEqual((first["kind"], first["saving_seconds"]), ("profiler", first["seconds"]))
        self.assertSampled(first["seconds"], self.run_fact("overhead_seconds"))

    def test_starved(self):
        """The two threads have one CPU between them."""
        self.need("taskset")
        truth = self.plant("plain", launch=["taskset", "-c", min(os.sched_getaffinity(0))])
        first = self.account()["lost"][0]
        self.assertEqual(first["kind"], "starved")
        self.assertWaited(first["seconds"], 1.5 * STEPS * UNIT, 2 * truth["elapsed"])
        self.assertEqual(self.json("--scaling", "app")["cpus"], 1)

    def test_run_chooses_the_wall_clock(self):
        self.cc("bottlenecks.c", "-O2", "-g", "-pthread")
        self.mtgprof("--scaling", "--output=report", "--run", "--", "./app", "blocked", 5)
        self.assertRegex((self.dir / "report").read_text(), r"blocked +fetch at bottlenecks\.c:\d+\n")

    def ranks(self, library):
        """What they measured, the report of --imbalance, and its seconds of their wait."""
        compiler, launch, env = LAUNCHERS[library]
        self.need(compiler, launch[0])
        truth = self.plant("mpi", "-DWITH_MPI", compiler=compiler, launch=[*launch, "-n", 2], env=env)
        report = self.json("--imbalance", "app")
        return truth, report, sum(wait["seconds"] for wait in report["waits"]
                                  if (wait["kind"], wait["caller"]) == ("MPI", "exchange"))

    def test_ranks(self):
        truth, _, waited = self.ranks("mpich")
        self.assertElapsed(waited, truth["lost"])
        [loss] = (loss for loss in self.account()["lost"]
                  if (loss["kind"], loss["function"]) == ("mpi", "exchange"))
        self.assertElapsed(loss["seconds"], truth["lost"])

    def test_a_rank_that_yields_loses_no_time(self):
        """If it yields to others it is hardly sampled, and part of its wait counts as ready."""
        truth, report, waited = self.ranks("open_mpi_yielding")
        ready = sum(peer["ready_seconds"] for peer in report["peers"])
        self.assertElapsed(truth["lost"], waited, waited + ready)

    def test_the_operator_of_a_reduction_is_work(self):
        compiler, launch, _ = LAUNCHERS["mpich"]
        self.need(compiler, launch[0])
        self.plant("reduce", "-DWITH_MPI", compiler=compiler, launch=[*launch, "-n", 2])
        rows = by("name", self.json("--imbalance", "app")["functions"])
        self.assertSampled(rows["combine"]["greatest_seconds"], STEPS * UNIT)


class Pools(ViewCase):
    @variants({"cpu_clock": [{}], "wall_clock": [WALL]})
    def test_std_threads_are_told_apart(self, env):
        self.cc("pools.cc", *PROFILED, "-g")
        self.app("threads", env=env)
        self.assertEqual([thread.data["label"].split()[0]
                          for thread in self.report("--per-thread", "app").threads],
                         ["app", "crunch", "crunch", "logger", "logger"])
        rows = self.json("--imbalance", "app")["functions"]
        self.assertEqual(by("name", rows)["crunch(double)"]["peers"], 2)
        self.assertLess(max(row["saving_seconds"] for row in rows), 0.03)

    def test_tbb(self):
        self.need("/usr/share/doc/libtbb-dev")
        self.cc("pools.cc", *PROFILED, "-g", "-DWITH_TBB", "-ltbb")
        truth = figures(self.app("tbb", env=WALL).stdout)
        report = self.json("--scaling", "--cpus=2", "app")
        self.assertSampled(report["working_seconds"], truth["work"])
        first = next(loss for loss in report["lost"] if loss["kind"] != "starved")
        self.assertEqual((first["kind"], first["function"]), ("imbalance", "crunch(double)"))
        self.assertIn("grain size", first["advice"])

    def test_handing_out_iterations_is_work(self):
        self.put("loop.c", b"int main(void) { long sum = 0;\n"
                           b"#pragma omp parallel for schedule(dynamic) reduction(+: sum) num_threads(1)\n"
                           b"for (long i = 0; i < 20000000; i++) sum += i;\nreturn !sum; }\n")
        self.cc(self.dir / "loop.c", *PROFILED, "-fopenmp")
        self.app()
        self.assertEqual(self.json("--imbalance", "app")["waits"], [])
