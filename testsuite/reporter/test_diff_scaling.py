"""--diff: elapsed time, the causes of extra time on more threads, and the limit on calls."""

import csv
import json

from encoders import GMON, MS, Object, ProcessInRun, companion
from made_up_job import SECOND, JobCase
from made_up_run import RunCase
from view_case import ViewCase, by

WALL = 1


class DiffCase(RunCase):
    def save(self, name, *threads, ms=1000, **fields):
        """A profile of one process that lasted MS milliseconds."""
        for tid, thread in enumerate(threads, 1):
            thread.tid = tid
        gmon = GMON.header() + GMON.arc(self.at["main"], self.at["main"], 1)
        process = ProcessInRun(cpu_ns=sum(thread.cpu_ns for thread in threads), elapsed_ns=ms * MS,
                               **fields)
        self.put(name, gmon)
        self.put(f"mt{name}", companion(process, Object(), *threads, gmon=gmon))

    def diff(self, *options, status=0):
        return self.mtgprof("--diff=old.out", *options, "a.out", "new.out", status=status)

    def json(self, *options):
        return json.loads(self.diff("--format=json", *options).stdout)


class Elapsed(DiffCase):
    def setUp(self):
        super().setUp()
        self.program("main", "fetch")

    def overlap(self, clock):
        """Four jobs of 250 ms one after another, and then at once while main looks on."""
        self.save("old.out", self.thread({"main fetch": 1000}), clock=clock)
        self.save("new.out", self.thread({"main": 250}),
                  *(self.thread({"fetch": 250}) for _ in range(4)), ms=260, clock=clock)

    def test_it_leads_the_text_and_is_in_json(self):
        self.overlap(WALL)
        self.assertEqual(self.diff().stdout.splitlines()[0],
                         "Elapsed time went from 1.000 s to 0.260 s (-74.0%), "
                         "and threads from 1 to 5")
        self.assertLessEqual({"old_elapsed_seconds": 1, "new_elapsed_seconds": 0.26,
                              "old_thread_count": 1, "new_thread_count": 5, "old_seconds": 1,
                              "new_seconds": 1.25}.items(), self.json().items())

    def test_threshold_judges_it_on_the_wall_clock_alone(self):
        self.overlap(WALL)
        self.diff("--diff-threshold=0")
        self.assertIn("running and waiting grew from 0.000 s to 0.250 s",
                      self.diff("--diff-threshold=10", "-pmain", status=2).stderr)
        backwards = ["--diff=new.out", "a.out", "old.out"]
        self.assertIn("elapsed time grew from 0.260 s to 1.000 s",
                      self.mtgprof("--diff-threshold=284", *backwards, status=2).stderr)
        self.mtgprof("--diff-threshold=285", *backwards)
        self.overlap(clock=0)
        self.assertIn("CPU time grew", self.diff("--diff-threshold=10", status=2).stderr)

    def test_a_plain_profile_has_none(self):
        self.overlap(clock=0)
        (self.dir / "mtold.out").unlink()
        self.assertNotIn("Elapsed", self.diff().stdout)
        report = self.json()
        self.assertEqual((report["old_elapsed_seconds"], report["new_elapsed_seconds"]),
                         (None, 0.26))


class ElapsedOfManyProcesses(JobCase):
    def test_time_in_which_any_process_ran(self):
        def process(pid, start, seconds, **fields):
            return self.process("app", pid, {"main": 10}, start=start, elapsed_ns=seconds * SECOND,
                                **fields)

        self.save(process(1, 1, 1), name="old.out")
        for case, seconds, processes in [
                ("children within their parent", 9,
                 [process(1, 1, 9), process(2, 2, 3, parent=1), process(3, 6, 3, parent=1)]),
                ("a child that outlives it", 7, [process(1, 1, 3), process(2, 3, 5, parent=1)]),
                ("exec", 5, [process(1, 1, 2), process(1, 3, 3)]),
                ("ranks that start apart", 6, [process(1, 1, 4, rank=0), process(2, 3, 4, rank=1)]),
                ("hosts whose clocks disagree", 5,
                 [process(1, 1, 4, rank=0, host="a"), process(2, 500, 5, rank=1, host="b")]),
                ("a parent that had stopped recording", 3,
                 [process(1, 1, 1), process(2, 50, 2, parent=1)]),
                ("two runs at once", 7, [process(1, 1, 3, run=1), process(2, 1, 4, run=2)])]:
            with self.subTest(case):
                self.save(*processes)
                report = self.mtgprof("--diff=old.out", "--format=json", "app", "gmon.out").stdout
                self.assertEqual(json.loads(report)["new_elapsed_seconds"], seconds)


class Causes(DiffCase):
    def setUp(self):
        super().setUp()
        self.program("main", "repeated", "shared", "both", "region", "same", "uncounted", "fresh")
        self.save("old.out", self.thread(
            {"main repeated": 1000, "main shared": 500, "main shared uncounted": 500,
             "main both": 1000, "main region": 1000, "main same": 1000},
            {"main repeated": 100, "main shared": 100, "main both": 100, "main region": 1,
             "main same": 100}))
        self.save("new.out", *(self.thread(
            {"main repeated": 1000, "main shared": 125, "main shared uncounted": 625,
             "main both": 1250, "main region": 400, "main same": 251, "main fresh": 100},
            {"main repeated": 100, "main shared": 25, "main both": 50, "main region": 1,
             "main same": 25, "main fresh": 1}) for _ in range(4)))

    def test_json_and_csv(self):
        expected = {"repeated": (3, 0, "more calls"), "shared": (0, 2, "dearer calls"),
                    "both": (1, 3, "more and dearer calls"), "region": (3, -2.4, "split work"),
                    "same": (0, 0.004, ""), "fresh": (0.4, 0, "more calls"),
                    "uncounted": (0, 0, ""), "main": (0, 0, "")}
        for rows in (self.json()["functions"],
                     csv.DictReader(self.diff("--format=csv").stdout.splitlines())):
            self.assertEqual({row["name"]: (float(row["more_calls_seconds"]),
                                            float(row["dearer_calls_seconds"]), row["cause"])
                              for row in rows}, expected)

    def test_text(self):
        table = self.diff().stdout.split("\n\n")[2].splitlines()[1:]
        self.assertEqual([" ".join(row.split()) for row in table],
                         ["+4.000 2.00x 2.50x more and dearer calls both",
                          "+3.000 4.00x 1.00x more calls repeated",
                          "+2.000 1.00x 3.00x dearer calls shared",
                          "+0.600 4.00x 0.40x split work region",
                          "+0.400 - - more calls fresh"])
        self.assertNotIn("Extra", self.mtgprof("--diff=new.out", "a.out", "new.out").stdout)


class Spinning(DiffCase):
    def test_a_barrier_is_no_dearer_call_but_a_spin_lock_is(self):
        self.program("main", "solve", "insert", "GOMP_barrier", "pthread_spin_lock")
        calls = {"main solve": 10, "main insert": 10}
        work = {"main solve": 500, "main insert": 500}
        self.save("old.out", self.thread(work, calls))
        self.save("new.out", self.thread({**work, "main solve GOMP_barrier": 900,
                                          "main insert pthread_spin_lock": 900}, calls),
                  self.thread({"main": 10}))
        rows = by("name", self.json()["functions"])
        self.assertEqual((rows["solve"]["cause"], rows["insert"]["cause"]), ("", "dearer calls"))


class Rows(DiffCase):
    def test_a_large_change_within_its_error_outranks_a_few_calls(self):
        self.program("main", "large", "small", "polled", "rest")
        self.save("old.out", self.thread({"main large": 5000, "main rest": 5000}, {"main polled": 9}))
        self.save("new.out", self.thread({"main large": 5090, "main rest": 5000, "main small": 20},
                                         {"main polled": 10}))
        self.assertEqual([(row["name"], row["self_within_error"])
                          for row in self.json("--top=3")["functions"]],
                         [("large", True), ("small", False), ("polled", True)])


class CallLimit(DiffCase):
    def setUp(self):
        super().setUp()
        self.program("main", "query", "getter", "renamed")
        self.save("old.out", self.thread({"main": 100}, {"main query": 10, "main getter": 10000}))

    def new(self, calls):
        self.save("new.out", self.thread({"main": 900}, calls), ms=9000)

    def test_time_and_fewer_calls_do_not_trip_it(self):
        self.new({"main query": 10, "main getter": 9999})
        self.diff("--diff-calls=0")

    def test_one_function_among_many_calls(self):
        self.new({"main query": 12, "main getter": 10000})
        self.assertEqual(self.diff("--diff-calls=19", "--top=1", status=2).stderr,
                         "mtgprof: calls of query grew from 10 to 12, by more than "
                         "--diff-calls=19 percent\n")
        self.diff("--diff-calls=20")
        self.diff("--diff-calls=0", "-Pquery")

    def test_a_new_function_counts_in_the_sum(self):
        self.new({"main renamed": 10, "main getter": 10000})
        self.diff("--diff-calls=0")
        self.new({"main renamed": 5000, "main query": 10, "main getter": 10000})
        self.assertIn("all functions grew from 10010 to 15010",
                      self.diff("--diff-calls=49", "--format=json", status=2).stderr)

    def test_it_refuses_to_pass_what_it_cannot_judge(self):
        self.new({})
        self.assertIn("new.out: no calls were counted, so --diff-calls",
                      self.diff("--diff-calls=5", status=1).stderr)
        self.assertIn("--diff-calls needs --diff", self.mtgprof("--diff-calls=5", status=1).stderr)


class RealRuns(ViewCase):
    def test_counts_of_threads(self):
        self.cc("call_loop.c")
        self.app(1, 1000, env={"MCOUNTMT_OUT": "old.out"})
        self.app(1, 1000)
        self.mtgprof("--diff=old.out", "--diff-calls=0", "app")
        self.app(3, 1000)
        self.assertIn("calls of leaf grew from 1000 to 3000",
                      self.mtgprof("--diff=old.out", "--diff-calls=199", "app", status=2).stderr)
        leaf = by("name", self.json("--diff=old.out", "app")["functions"])["leaf"]
        self.assertEqual((leaf["old_calls"], leaf["new_calls"]), (1000, 3000))

    def test_elapsed_time_follows_the_stretch(self):
        """Each side is a shell and its child, which runs for 0.8 s or more."""
        self.cc("costly_lines.c")
        for name in "old.out", "gmon.out":
            self.mtgprof("--run", "--", "sh", "-c", "./app; true", env={"MCOUNTMT_OUT": name})
        report = self.json("--diff=old.out", "--from=0.25", "--to=0.75", "app", "gmon.out")
        self.assertAlmostEqual(report["old_elapsed_seconds"], 0.5, places=5)
        self.assertAlmostEqual(report["new_elapsed_seconds"], 0.5, places=5)
        self.assertIn("which have no times", self.mtgprof(
            "--diff=old.out", "--from=0.25", "--diff-calls=0", "app", status=1).stderr)
