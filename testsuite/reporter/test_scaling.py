"""The arithmetic of --scaling, on runs whose every sample the test chooses."""

import csv
import json

import made_up
from encoders import MS, WAITING, node_flags, timeline
from made_up_timeline import TimedCase

WALL = 1
READY_FLAG, PIPE_FLAG = 8, 16
SMALL = [f"small{letter}" for letter in "abcdefghijklmnopqrstuvwxy"]
NAMES = ("main", "load", "worker", "crunch", "logger", "fetch", "launch", "parse", "store", "reader",
         "writer", "read", "waitpid", "nanosleep", "pthread_join", "pthread_barrier_wait", "pthread_cond_wait",
         "pthread_mutex_lock", "__lll_lock_wait", "MPI_Barrier", "GOMP_parallel", "gomp_thread_start",
         "gomp_barrier_wait", "main._omp_fn.0", "epoll_wait", *SMALL)


def flag_waits(thread, flag):
    """The record that gives FLAG to all of THREAD's waits."""
    return node_flags({i: flag for i, node in enumerate(thread.nodes, 1) if node.kind == WAITING})


class Account(TimedCase):
    def setUp(self):
        super().setUp()
        self.program(*NAMES)

    def worker(self, tid, *phases, start="worker", **fields):
        return self.timed(*phases, tid=tid, start=start, **fields)

    def account(self, *options):
        """The JSON, once it is seen to leave no CPU time out."""
        report = json.loads(self.mtgprof("--scaling", "--format=json", *options).stdout)
        self.assertAlmostEqual(
            report["working_seconds"] + sum(loss["seconds"] for loss in report["lost"]),
            report["cpus"] * report["elapsed_seconds"], places=4)
        return report

    def assertLost(self, expected, *options, cpus=2):
        """EXPECTED holds all the losses, in order: kind, function and seconds."""
        report = self.account(*options)
        self.assertEqual([(loss["kind"], loss["function"], round(loss["seconds"], 3))
                          for loss in report["lost"] if loss["seconds"] > 0.0005], expected)
        self.assertEqual(report["cpus"], cpus)
        return report

    def serial_phase(self, *others, **fields):
        waits = [("main pthread_join", 600, 1100, WAITING)] if fields.get("clock") else []
        self.write_timed(self.timed(("main load", 0, 600), *waits, life=(0, 1100)),
                         *(self.worker(tid, ("worker crunch", 600, 1100)) for tid in (2, 3)),
                         *others, ms=1100, **fields)

    def test_serial_phase(self):
        self.serial_phase()
        report = self.assertLost([("serial", "load", 0.6)])
        self.assertEqual([round(report[key], 3) for key in
                          ("elapsed_seconds", "working_seconds", "busy_cpus", "efficiency")],
                         [1.1, 1.6, 1.455, 0.727])
        self.assertEqual((report["lost"][0]["saving_seconds"], report["lost"][0]["brief"]),
                         (0.3, False))
        self.assertEqual({row["name"]: [row[f"{key}_seconds"] for key in
                                        ("elapsed", "idle", "total_elapsed", "total_idle")]
                          for row in report["functions"]},
                         {"load": [0.6] * 4, "crunch": [0.5, 0, 0.5, 0], "main": [0, 0, 0.6, 0.6],
                          "worker": [0, 0, 0.5, 0]})
        self.assertRegex(*report["notes"], "MCOUNTMT_CLOCK=wall, lock, blocked and starved")

    def test_text_and_csv(self):
        self.serial_phase()
        text = self.mtgprof("--scaling").stdout
        self.assertTrue(text.startswith("In 1.10 s, 1.45 of 2 CPUs were at work on average: 73%"))
        self.assertRegex(text, r"what to try\n +0\.600 +0\.300  serial +load\n +Share this work")
        self.assertRegex(text, r"1\.600 +72\.7%  work +#{29}\n +0\.600 +27\.3%  serial +\.{11}\n")
        [row] = csv.DictReader(self.mtgprof("--scaling", "--format=csv").stdout.splitlines())
        self.assertEqual((row["kind"], row["function"], row["seconds"]),
                         ("serial", "load", "0.600000"))

    def test_more_cpus_and_fewer(self):
        self.serial_phase()
        self.assertLost([("serial", "load", 1.8), ("serial", "crunch", 1.0)], "--cpus=4", cpus=4)
        report = self.account("--cpus=1")
        self.assertEqual((report["efficiency"], report["lost"]), (1, []))
        self.assertRegex(*report["notes"], "more than 1 CPU at times: 0.50 s")

    def test_a_stretch(self):
        self.serial_phase()
        self.assertLost([("serial", "load", 0.2)], "--from=0.4", "--to=0.9")

    def test_idle_service_threads_are_no_loss(self):
        self.serial_phase(
            self.worker(4, ("logger nanosleep", 0, 1100, WAITING), start="logger"),
            self.worker(5, ("store pthread_cond_wait", 0, 1100, WAITING), start="store"), clock=WALL)
        report = self.assertLost([("serial", "load", 0.6)])
        self.assertEqual((report["notes"], report["lost"][0]["stage"]), ([], ""))

    def test_a_phase_of_many_small_functions_is_one_loss(self):
        self.write_timed(
            self.timed(*((f"main load {name}", 20 * i, 20 * i + 20) for i, name in enumerate(SMALL))),
            *(self.worker(tid, ("worker crunch", 500, 700)) for tid in (2, 3)), ms=700)
        self.assertLost([("serial", "load", 0.5)])

    def test_many_small_losses_of_one_kind_are_not_passed_over(self):
        self.write_timed(
            self.timed(*((f"main {name} nanosleep", 10 * i, 10 * i + 10, WAITING)
                         for i, name in enumerate(SMALL)), ("main load", 250, 1250)),
            ms=1250, clock=WALL)
        self.assertRegex(self.mtgprof("--scaling").stdout,
                         r"try\n +0\.250 +0\.250  blocked +in 25 places, each small, such as\n"
                         r" +small.\n +Wait less often.*\n.*\n\nAll")
        self.assertRegex(self.mtgprof("--scaling", "--top=1").stdout,
                         r"0\.010  blocked +small.\n +0\.240 +in 24 more")

    def test_many_small_losses_go_before_one_that_is_less_than_their_sum(self):
        def thread(tid, slow):
            phases = []
            for i, name in enumerate(SMALL[:16]):
                phases.append((f"worker {name}", 100 * i, 100 * i + (100 if slow else 70)))
                if not slow:
                    phases.append(("worker pthread_barrier_wait", 100 * i + 70, 100 * i + 100, WAITING))
            return self.worker(tid, *phases, *[("worker store", 1600, 1800)] * slow)
        self.write_timed(thread(2, True), thread(3, False), ms=1800, clock=WALL)
        self.assertRegex(self.mtgprof("--scaling").stdout,
                         r"try\n +0\.480 +0\.240  imbalance +in 16 places(.*\n)+"
                         r" +0\.200 +0\.100  serial +store\n")
        self.assertIn("the greatest of 16 such losses; curing all saves up to 0.24 s.",
                      " ".join(self.mtgprof("--summary").stdout.split()))

    def test_a_cure_saves_all_that_the_last_thread_waited(self):
        """Without its wait, the second thread would end with the first, 0.5 s sooner."""
        for kind, stack in (("blocked", "fetch nanosleep"), ("lock", "store pthread_mutex_lock"),
                            ("starved", "crunch")):
            thread, times = self.worker(3, (f"worker {stack}", 0, 500, WAITING),
                                        ("worker crunch", 500, 1000))
            if kind == "starved":
                times = flag_waits(thread, READY_FLAG) + times
            self.write_timed(self.worker(2, ("worker crunch", 0, 500)), (thread, times), ms=1000,
                             clock=WALL)
            savings = {loss["kind"]: loss["saving_seconds"] for loss in self.account()["lost"]}
            self.assertEqual(savings, {kind: 0.5, "imbalance": 0.25})

    def test_no_saving_is_more_than_the_idle_cpus_allow(self):
        self.write_timed(self.worker(2, ("worker crunch", 0, 1000)),
                         self.worker(3, ("worker fetch nanosleep", 0, 600, WAITING),
                                     ("worker crunch", 600, 1000)), ms=1000, clock=WALL)
        [loss] = self.assertLost([("blocked", "fetch", 0.6)])["lost"]
        self.assertEqual(loss["saving_seconds"], 0.3)

    def test_no_cure_of_a_wait_wins_back_what_was_starved(self):
        thread, times = self.worker(2, ("worker crunch", 0, 600), ("worker crunch", 600, 1000, WAITING))
        self.write_timed((thread, node_flags({len(thread.nodes): READY_FLAG}) + times),
                         self.worker(3, ("worker fetch nanosleep", 0, 600, WAITING),
                                     ("worker crunch", 600, 1000)), ms=1000, clock=WALL)
        report = self.assertLost([("blocked", "fetch", 0.6), ("starved", "", 0.4)])
        self.assertEqual([loss["saving_seconds"] for loss in report["lost"]], [0.3, 0.4])

    def test_a_thread_that_hardly_works_holds_nobody_up(self):
        self.write_timed(self.worker(2, ("worker crunch", 0, 1000)),
                         self.worker(3, ("logger pthread_mutex_lock", 0, 400, WAITING), start="logger"),
                         ms=1000, clock=WALL)
        report = self.assertLost([("serial", "crunch", 0.6), ("lock", "logger", 0.4)])
        self.assertEqual(report["lost"][1]["saving_seconds"], 0.2)

    def test_waits_that_threads_share_save_one_threads_part(self):
        self.write_timed(self.timed(("main load", 0, 1000)),
                         *(self.worker(tid, ("worker fetch nanosleep", 1000, 1200, WAITING),
                                       ("worker crunch", 1200, 1500)) for tid in (2, 3)),
                         ms=1500, clock=WALL)
        report = self.assertLost([("serial", "load", 1), ("blocked", "fetch", 0.4)])
        self.assertEqual([loss["saving_seconds"] for loss in report["lost"]], [0.5, 0.2])

    def test_rotating_straggler(self):
        def turns(slow_step):
            for step in range(10):
                begin, length = 50 * step, 50 if step % 2 == slow_step else 10
                yield "worker crunch", begin, begin + length
                if length < 50:
                    yield "worker pthread_barrier_wait", begin + length, begin + 50, WAITING
        self.write_timed(self.worker(2, *turns(0)), self.worker(3, *turns(1)), ms=500, clock=WALL)
        [loss] = self.assertLost([("imbalance", "crunch", 0.4)])["lost"]
        self.assertEqual((loss["saving_seconds"], loss["brief"]), (0.2, False))

    def test_what_one_peer_alone_does_is_serial(self):
        self.write_timed(
            self.worker(2, ("worker crunch", 0, 200), ("worker store", 200, 500)),
            self.worker(3, ("worker crunch", 0, 200),
                        ("worker pthread_barrier_wait", 200, 500, WAITING)), ms=500, clock=WALL)
        self.assertLost([("serial", "store", 0.3)])

    def test_spinning_in_openmp_is_no_work(self):
        self.write_timed(
            self.timed(("main load", 0, 300), ("main GOMP_parallel main._omp_fn.0 crunch", 300, 600)),
            self.worker(2, ("gomp_thread_start gomp_barrier_wait", 0, 300),
                        ("gomp_thread_start main._omp_fn.0 crunch", 300, 400),
                        ("gomp_thread_start gomp_barrier_wait", 400, 600), start=None), ms=600)
        self.assertLost([("serial", "load", 0.3), ("imbalance", "crunch", 0.2)])

    def test_spinning_for_a_peer_that_has_no_cpu_is_starvation(self):
        region = "GOMP_parallel main._omp_fn.0"
        thread, times = self.worker(
            2, ("gomp_thread_start main._omp_fn.0 crunch", 0, 200),
            ("gomp_thread_start gomp_barrier_wait", 200, 500, WAITING), start=None)
        worker = thread, node_flags({len(thread.nodes): READY_FLAG}) + times
        for phase, loss in ((("main GOMP_parallel gomp_barrier_wait", 200, 500), ("starved", "", 0.6)),
                            (("main fetch read", 200, 500, WAITING), ("blocked", "fetch", 0.6))):
            self.write_timed(self.timed((f"main {region} crunch", 0, 200), phase), worker, ms=500,
                             clock=WALL)
            self.assertLost([loss])

    def test_regions_shorter_than_a_sample(self):
        """Half the time is serial and the regions are even, but the two threads' samples meet by
        chance."""
        master = {"s": "main load", "p": "main GOMP_parallel main._omp_fn.0 crunch"}
        worker = {"s": "gomp_thread_start gomp_barrier_wait",
                  "p": "gomp_thread_start main._omp_fn.0 crunch"}

        def samples(stacks, pattern):
            return ((stacks[pattern[ms % 4]], ms, ms + 1) for ms in range(400))
        self.write_timed(self.timed(*samples(master, "sspp")),
                         self.worker(2, *samples(worker, "spsp"), start=None), ms=400)
        report = self.assertLost([("serial", "load", 0.2)])
        self.assertTrue(report["lost"][0]["brief"])
        self.assertIn("shorter than sampling resolves, about 3 ms", report["notes"][0])
        self.assertRegex(self.mtgprof("--scaling").stdout, r"0\.100~ serial")

    def test_the_slow_stage_of_a_pipeline(self):
        def fed(offset):
            for begin in range(0, 600, 100):
                yield "launch writer store", begin + offset, begin + offset + 50
                yield "launch writer pthread_cond_wait", begin + 50 - offset, begin + 100 - offset, \
                    WAITING
        self.write_timed(
            self.worker(2, ("launch reader parse", 0, 600), start="launch"),
            *(self.worker(3 + i, *sorted(fed(50 * i), key=lambda phase: phase[1]), start="launch")
              for i in range(2)), ms=600, clock=WALL)
        first = self.account("--cpus=3")["lost"][0]
        self.assertEqual((first["kind"], first["function"], first["stage"], round(first["seconds"], 2)),
                         ("serial", "parse", "reader", 0.6))
        self.assertIn("The stage reader holds up writer", first["advice"])

    def reads(self, flag, reader_ms=100):
        """In each 100 ms a reader works for READER_MS, and a writer for 20 after a read with FLAG."""
        steps = range(0, 600, 100)
        reader = [phase for ms in steps for phase in (
            ("reader parse", ms, ms + reader_ms),
            ("reader pthread_cond_wait", ms + reader_ms, ms + 100, WAITING)) if phase[1] < phase[2]]
        thread, times = self.worker(3, *(phase for ms in steps for phase in (
            ("writer fetch read", ms, ms + 80, WAITING), ("writer store", ms + 80, ms + 100))),
            start="writer")
        flags = flag_waits(thread, flag)
        self.write_timed(self.worker(2, *reader, start="reader"), (thread, flags + times), ms=600,
                         clock=WALL)
        first = self.account()["lost"][0]
        return first["kind"], first["function"], first["stage"], round(first["seconds"], 3)

    def test_a_pipe_leads_to_the_stage_that_is_never_out_of_work(self):
        self.assertEqual(self.reads(PIPE_FLAG), ("serial", "parse", "reader", 0.48))

    def test_a_stage_that_is_fed_slowly_is_still_held_up(self):
        thread, times = self.worker(
            3, ("writer store", 0, 100),
            *(("writer fetch read", ms, ms + 50, WAITING) for ms in range(100, 600, 50)),
            start="writer")
        flags = flag_waits(thread, PIPE_FLAG)
        self.write_timed(self.worker(2, ("reader parse", 0, 600), start="reader"),
                         (thread, flags + times), ms=600, clock=WALL)
        [loss] = self.assertLost([("serial", "parse", 0.5)])["lost"]
        self.assertEqual(loss["stage"], "reader")

    def test_other_reads_are_blocked(self):
        self.assertEqual(self.reads(0), ("blocked", "fetch", "", 0.48))
        # No stage is busy enough to be what the pipe waits for.
        self.assertEqual(self.reads(PIPE_FLAG, reader_ms=50), ("blocked", "fetch", "", 0.66))

    def test_one_program_at_both_ends_of_a_pipe(self):
        self.write_timed(self.timed(("main parse", 0, 600), tid=10), ms=600, name="gmon.out.10",
                         pid=10, clock=WALL)
        thread, times = self.timed(("main fetch read", 0, 500, WAITING), ("main store", 500, 600),
                                   tid=11)
        flags = flag_waits(thread, PIPE_FLAG)
        self.write_timed((thread, flags + times), ms=600, name="gmon.out.11", pid=11, clock=WALL)
        [loss] = self.assertLost([("serial", "parse", 0.5)], "a.out", "gmon.out.10",
                                 "gmon.out.11")["lost"]
        self.assertIn("holds up the others", loss["advice"])

    def test_a_wait_for_a_child_is_not_called_input(self):
        self.write_timed(self.timed(("main load", 0, 100), ("main launch waitpid", 100, 500, WAITING)),
                         ms=500, clock=WALL)
        [loss] = self.assertLost([("blocked", "launch", 0.4)], cpus=1)["lost"]
        self.assertIn("--run to see child processes", loss["advice"])

    def test_locks_sleep_and_starvation_do_not_overlap(self):
        thread, times = self.worker(
            3, ("worker crunch", 0, 100), ("worker store pthread_mutex_lock", 100, 500, WAITING),
            ("worker fetch nanosleep", 500, 800, WAITING), ("worker crunch", 800, 1000, WAITING),
            ("worker crunch", 1000, 1100))
        ready = len(thread.nodes) - 2
        self.write_timed(self.worker(2, ("worker crunch", 0, 1100)),
                         (thread, node_flags({ready: READY_FLAG}) + times), ms=1100, clock=WALL)
        self.assertLost([("lock", "store", 0.4), ("blocked", "fetch", 0.3),
                         ("starved", "", 0.2)])

    def test_a_sleep_that_stops_everything_costs_every_cpu(self):
        self.write_timed(
            self.timed(("main fetch nanosleep", 0, 300, WAITING), ("main crunch", 300, 500)),
            self.worker(2, ("worker pthread_cond_wait", 0, 300, WAITING), ("worker crunch", 300, 500)),
            ms=500, clock=WALL)
        [loss] = self.assertLost([("blocked", "fetch", 0.6)])["lost"]
        self.assertEqual(loss["saving_seconds"], 0.3)

    def test_the_cpu_clock_cannot_say_why_nothing_runs(self):
        self.write_timed(self.timed(("main load", 0, 200), life=(0, 500)), ms=500)
        [loss] = self.assertLost([("blocked", "", 0.3)], cpus=1)["lost"]
        self.assertIn("MCOUNTMT_CLOCK=wall", loss["advice"])

    def test_the_cpu_clock_does_not_call_part_time_threads_uneven(self):
        """Each thread has half of every millisecond, as on a busy machine."""
        def part_time(tid):
            thread = self.thread({"worker crunch": 200}, tid=tid, start="worker")
            return thread, timeline(0, 400_000, [(len(thread.nodes), 0, 400_000, 200, 200 * MS)])
        self.write_timed(part_time(2), part_time(3), ms=400)
        [loss] = self.assertLost([("imbalance", "crunch", 0.4)])["lost"]
        self.assertIn("MCOUNTMT_CLOCK=wall first", loss["advice"])
        self.write_timed(self.worker(2, ("worker crunch", 0, 400)),
                         self.worker(3, ("worker crunch", 0, 100)), ms=400)
        self.assertIn("more evenly", self.account()["lost"][0]["advice"])

    def test_the_cpu_clock_promises_only_what_unequal_work_bears_out(self):
        """The threads lose their CPUs in turn for 100 ms.  One has EXTRA work."""
        for extra, saving in (0, 0), (100, 0), (400, 0.2):
            self.write_timed(
                self.worker(2, ("worker crunch", 0, 100), ("worker crunch", 200, 500 + extra)),
                self.worker(3, ("worker crunch", 0, 300), ("worker crunch", 400, 500)),
                ms=500 + extra)
            [loss] = self.assertLost([("imbalance", "crunch", (200 + extra) / 1000)])["lost"]
            self.assertEqual((loss["saving_seconds"], "wall first" in loss["advice"]),
                             (saving, not saving))
            self.assertEqual("saves" in self.mtgprof("--summary").stdout, bool(saving))

    def test_the_cpu_clock_promises_nothing_for_spinning_beside_an_absent_peer(self):
        master, worker = "main GOMP_parallel", "gomp_thread_start"
        self.write_timed(
            self.timed((f"{master} main._omp_fn.0 crunch", 0, 200),
                       (f"{master} gomp_barrier_wait", 200, 500)),
            self.worker(2, (f"{worker} main._omp_fn.0 crunch", 0, 200), life=(0, 500), start=None),
            ms=500)
        [loss] = self.assertLost([("imbalance", "main", 0.6)])["lost"]
        self.assertEqual(loss["saving_seconds"], 0)

    def test_a_server_that_waits_for_requests_needs_no_cure(self):
        for busy_ms in 2, 30:
            def serve(tid, first):
                return self.worker(tid, *(phase for ms in range(first, first + 1000, 100) for phase in (
                    ("worker crunch", ms, ms + busy_ms),
                    ("worker fetch epoll_wait", ms + busy_ms, ms + 100, WAITING))))
            self.write_timed(serve(2, 0), serve(3, 0),
                             self.worker(4, ("logger nanosleep", 0, 1000, WAITING), start="logger"),
                             ms=1000, clock=WALL)
            [loss] = self.assertLost([("idle", "fetch", (100 - busy_ms) / 50)])["lost"]
            self.assertEqual(loss["saving_seconds"], 0)
            self.assertRegex(self.mtgprof("--scaling").stdout, r" -  idle +fetch\n +A server needs no")
            summary = " ".join(self.mtgprof("--summary").stdout.split())
            self.assertIn("fetch waits for requests or other events. ", summary)
            self.assertNotIn("saves", summary)

    def test_the_advice_is_for_the_line_in_the_row(self):
        """Two regions run a line of crunch each.  The second loses more, but in smaller parts."""
        lines = {"main": 1, "main._omp_fn.0": 10, "main._omp_fn.1": 20, "parse": 30, "store": 35,
                 "GOMP_parallel": 0, "gomp_thread_start": 0, "gomp_barrier_wait": 0, "crunch": 40}
        made_up.link(self.dir / "a.out", [
            '.file 1 "app.c"',
            *(text for name, line in lines.items() for text in made_up.function(
                name, size=32 if name == "crunch" else 16, place=(1, line or 1))[:-2] + [
                *([f".org {name}+16", ".loc 1 41", "nop"] if name == "crunch" else []),
                f'.balign 16\n.size "{name}",.-"{name}"'])])
        self.at = {name: made_up.BASE + 16 * i for i, name in enumerate([*lines, "crunch41"])}
        first, second = (f"main GOMP_parallel main._omp_fn.{i}" for i in range(2))
        self.write_timed(
            self.timed((f"{first} crunch", 0, 150), (f"{second} parse crunch41", 150, 250),
                       (f"{second} store crunch41", 250, 350)),
            self.worker(2, ("gomp_thread_start gomp_barrier_wait", 0, 350), start=None), ms=350)
        [loss] = self.assertLost([("imbalance", "crunch", 0.35)])["lost"]
        self.assertEqual(loss["line"], 41)
        self.assertIn("the region at app.c:20 ", loss["advice"])

    def test_ranks(self):
        for rank, end in enumerate((500, 100)):
            waits = [("main fetch MPI_Barrier", end, 500)] if rank else []
            self.write_timed(self.timed(("main crunch", 0, end), *waits, tid=10 + rank), ms=500,
                             name=f"gmon.out.r{rank}", pid=10 + rank, rank=rank, job_size=2)
        self.assertLost([("mpi", "fetch", 0.4)], "a.out", "gmon.out.r0", "gmon.out.r1")

    def test_the_profilers_own_time(self):
        self.write_timed(self.timed(("main load", 0, 400), life=(0, 400)),
                         self.worker(2, ("worker crunch", 0, 400)), ms=400, runtime_ns=80 * 10**6)
        lost = {loss["kind"]: loss["seconds"] for loss in self.account("--cpus=3")["lost"]}
        self.assertAlmostEqual(lost["profiler"], 0.08)

    def test_refusals(self):
        self.serial_phase()
        for options, cause in ((["--cpus=0"], "must be from 1 to"), (["--format=svg"], "text, json"),
                               (["--imbalance"], "cannot be used with"),
                               (["--from=0.5", "--to=0.502"], "shorter than sampling resolves"),
                               (["--thread=2"], "leaves out threads")):
            self.assertIn(cause, self.mtgprof("--scaling", *options, status=1).stderr)
        self.assertIn("--cpus needs --scaling", self.mtgprof("--cpus=2", "-p", status=1).stderr)
        self.write(self.thread({"main load": 100}))
        self.assertIn("does not say when", self.mtgprof("--scaling", status=1).stderr)
