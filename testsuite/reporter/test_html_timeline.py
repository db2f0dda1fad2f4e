"""The page's timeline, verdict and locks, used in headless Chromium."""

import os
import re
import shutil
import subprocess

from browser import END, ENTER, ESCAPE, LEFT, RIGHT, open_page
from encoders import CODE, GMON, MS, WAITING, Object, Process, Thread, companion, timeline
from harness import MTGPROF, PROFILED, TESTSUITE
from made_up_run import RunCase
from toolchain import figures, measure
from view_case import ViewCase

FIRST_COLOUR, SECOND_COLOUR = "#ec9440", "#3f9fd8"


def seconds_in(text):
    return float(re.search(r"(\d+\.\d+) s", text)[1]) if text else 0


class TimedCase(RunCase, ViewCase):
    def lane(self, tid, length, *spans):
        """The records of a thread that lives LENGTH ms.  A span is a stack, its start and end in
        ms, and perhaps the ms that it takes of those.  One that ends in `wait` is blocked."""
        thread, entries = Thread(tid, name=f"t{tid}", elapsed_ns=length * MS), []
        for stack, start, end, *taken in spans:
            ms = taken[0] if taken else end - start
            thread.sample(*map(self.place, stack.split()), ms=ms,
                          kind=WAITING if stack.endswith("wait") else CODE)
            entries.append((len(thread.nodes), start * 1000, end * 1000, ms, ms * MS))
        return thread, timeline(0, length * 1000, sorted(entries, key=lambda entry: -entry[2]))

    def write_run(self, length, lanes, name="gmon.out", grid_us=0, **fields):
        gmon = GMON.header()
        process = Process(cpu_ns=sum(thread.cpu_ns for thread, _ in lanes), elapsed_ns=length * MS,
                          **fields)
        life = timeline(0, length * 1000, [(1, 0, length * 1000, 0, length * MS)], grid_us,
                        length * 1000 if grid_us else 0)
        self.put(name, gmon)
        self.put(f"mt{name}", companion(process, life, Object(),
                                        *(part for lane in lanes for part in lane), gmon=gmon))

    def visit(self, *arguments):
        self.mtgprof("--format=html", "--output=page.html", *arguments)
        self.page = open_page(self, self.dir / "page.html")
        return self.page

    def drag(self, start, end):
        """From one share of the run to another."""
        box = self.page.box("#ruler")
        self.page.drag(box["x"] + start * box["width"], self.page.box("#chart")["y"] + 10,
                       box["x"] + end * box["width"])

    def table(self, box, *columns):
        """name -> the seconds in COLUMNS, for the rows in sight."""
        cells = [map(seconds_in, self.page.texts(f"#{box} .row > :nth-child({column})"))
                 for column in columns]
        return dict(zip(self.page.texts(f"#{box} .name"), zip(*cells)))


class Stretches(TimedCase):
    def setUp(self):
        super().setUp()
        self.program("main", "load", "worker", "split", "crunch", "compact")
        self.write_run(1000, [
            self.lane(1, 1000, ("main load", 0, 400), ("main crunch", 400, 1000)),
            self.lane(2, 1000, ("worker split split crunch", 400, 600), ("worker split", 600, 700),
                      ("worker compact", 700, 900))])

    def assertAsText(self, *arguments):
        """The page has the figures that mtgprof gives for the stretch that the page names."""
        start, end = re.findall(r"\d+\.\d+", self.page.text("#stretch"))
        report = self.report(f"--from={start}", f"--to={end}", *arguments)
        self.assertEqual(self.table("functions", 1, 2), {
            row["name"]: (round(row["self_seconds"], 3), round(row["total_seconds"], 3))
            for row in report.data["functions"]})
        selected = self.page.text("#selected")
        self.assertEqual(self.table("callees", 1), {
            arc["callee"]: (round(arc["seconds"], 3),)
            for arc in report.data["arcs"] if arc["caller"] == selected})
        return float(start), float(end)

    def test_dragging_narrows_every_pane(self):
        page = self.visit()
        self.assertEqual([name[:2] for name in page.texts("#lanes .name")], ["t1", "t2"])
        self.assertEqual([[page.probe("colourAt", f"#lanes-{lane} canvas", at, 0.5)
                           for at in (0.2, 0.5)] for lane in (0, 1)],
                         [[SECOND_COLOUR, FIRST_COLOUR], ["", FIRST_COLOUR]])
        self.assertEqual(page.texts("#lanes-legend .name")[:2], ["crunch", "load"])
        page.type("/split" + ENTER)
        page.click("#search")
        page.type(ESCAPE)

        self.drag(0.8, 0.5)
        start, end = self.assertAsText()
        self.assertAlmostEqual(start, 0.5, delta=0.005)
        self.assertAlmostEqual(end, 0.8, delta=0.005)
        self.assertIn("2.00 of 2 CPUs were at work on average: 100%", page.text("#headline"))
        self.assertEqual(page.texts(".losses li"), [])
        self.assertEqual(sorted(self.table("balance", 3, 6).values()),
                         [(round(end - start, 3), 0), (round(end - start, 3), round(0.7 - start, 3))])
        self.assertIn("Calls have no times", page.text("#table-note"))
        flame = page.box("#flame canvas")
        page.click_at(flame["x"] + 5, flame["y"] + 5)
        self.assertEqual(seconds_in(page.text("#frame")), round(2 * (end - start), 3))

        page.click("#lanes .row", 1)
        page.go("refresh")
        self.assertEqual(self.assertAsText("--thread=2"), (start, end))
        page.click("#widen")
        self.assertEqual(self.table("functions", 2)["split"], (0.3,))
        page.go("back")
        self.assertEqual(self.assertAsText("--thread=2"), (start, end))

    def test_the_page_opens_on_the_verdict_of_scaling(self):
        text = " ".join(self.mtgprof("--scaling").stdout.split())
        lost = self.json("--scaling")["lost"]
        self.assertEqual((lost[0]["kind"], lost[0]["function"]), ("serial", "load"))
        page = self.visit()
        self.assertEqual(page.text("#headline"),
                         "In 1.00 s, 1.50 of 2 CPUs were at work on average: 75% efficiency.")
        self.assertEqual(page.texts("#findings .legend > *"), ["working 75%", "serial 25%"])
        self.assertEqual(seconds_in(page.text(".losses .number")), 0.4)
        self.assertRegex(page.text(".losses .link"), "^load runs while other CPUs")
        self.assertIn(page.text(".losses p"), text)
        self.assertEqual(page.text("#selected"), "crunch")
        page.click(".losses .link")
        self.assertEqual(page.text("#selected"), "load")

    def test_a_stretch_has_losses_of_its_own(self):
        page = self.visit()
        for start, end, working, losses in ((0.3, 0.95, 88, {"load": 0.1, "crunch": 0.05}),
                                            (0.8, 1, 75, {"crunch": 0.1})):
            page.open(self.dir / "page.html", f"#from={start}&to={end}")
            shown = dict(zip((text.split()[0] for text in page.texts(".losses .link")),
                             map(seconds_in, page.texts(".losses .number"))))
            self.assertEqual(list(shown.items()), list(losses.items()))
            self.assertEqual(page.texts("#findings .legend > *"),
                             [f"working {working}%", f"serial {100 - working}%"])
            command = page.texts(".remark")[-1].partition("mtgprof ")[2].split()
            verdict = page.text("#headline").partition(" s, ")[2]
            self.assertIn(f"{working}% efficiency", verdict)
            self.assertIn(verdict, self.mtgprof(*command).stdout)

    def test_keys_filters_and_a_page_of_a_stretch(self):
        page = self.visit("-Pcrunch")
        page.click("#chart")
        page.type(RIGHT * 11 + LEFT)
        self.assertEqual(self.assertAsText("-Pcrunch"), (0.45, 0.5))
        page.type(ESCAPE)
        self.assertIn("Drag", page.text("#stretch"))

        page = self.visit("--from=0.3", "--to=0.8")
        self.assertIn("only 0.300 to 0.800 s of the run", page.text("#summary"))
        page.open(self.dir / "page.html", "#to=0.65&function=split")
        self.assertEqual(self.assertAsText(), (0.3, 0.65))


class Runs(TimedCase):
    def test_idle_threads_do_not_bury_the_rest(self):
        self.program("main", "serve", "sleeper", "wait")
        self.write_run(1000, [self.lane(1, 1000, ("sleeper wait", 0, 1000)),
                              self.lane(2, 1000, ("sleeper wait", 0, 1000)),
                              self.lane(3, 1000, ("main serve", 0, 600), ("main wait", 600, 1000))],
                       clock=1)
        self.assertIn("2.00 s are left out", self.mtgprof("-b").stdout)
        page = self.visit()
        self.assertIn("2.000 s of 2 idle threads", page.text("#summary"))
        self.assertEqual(self.table("functions", 1), {"serve": (0.6,), "wait": (0.4,), "main": (0,)})
        self.assertEqual([name[:2] for name in page.texts("#lanes .name")], ["t3", "t1", "t2"])
        self.assertEqual([name[:2] for name in page.texts("#waits .name")], ["t3"])
        page.open(self.dir / "page.html", "#from=0.5")
        self.assertEqual(self.table("functions", 1), {"serve": (0.1,), "wait": (0.4,), "main": (0,)})
        page.click("#lanes .row", 1)
        self.assertEqual(self.table("functions", 1), {"wait": (0.5,), "sleeper": (0,)})
        self.visit("--idle")
        self.assertEqual(self.table("functions", 1)["wait"], (2.4,))

    def test_ranks_have_lanes_and_the_slowest_has_the_longest_bar(self):
        self.program("main", "relax", "MPI_Barrier")
        for rank, ms in enumerate((200, 900, 300)):
            self.write_run(1000, [self.lane(rank + 1, 1000, ("main relax", 0, ms),
                                            ("main MPI_Barrier", ms, 1000))],
                           name=f"gmon.out.{rank}", pid=rank + 1, rank=rank)
        page = self.visit("a.out", *(f"gmon.out.{rank}" for rank in range(3)))
        self.assertEqual(page.texts("#lanes .name"), ["rank 0", "rank 1", "rank 2"])
        self.assertEqual([page.probe("colourAt", f"#lanes-{rank} canvas", 0.5, 0.5) == FIRST_COLOUR
                          for rank in range(3)], [False, True, False])
        # Only the verdict says what a cure saves.
        self.assertEqual(page.text("#balance-verdict"),
                         "Uneven in relax: rank 1 is slowest, with 1.93 times the mean work.")
        page.type("/MPI_Barrier" + ENTER)
        self.assertEqual(list(self.table("balance", 3, 4, 6).items()),
                         [("rank 1", (0.9, 0.1, 0.1)), ("rank 2", (0.3, 0.7, 0.7)),
                          ("rank 0", (0.2, 0.8, 0.8))])
        bars = page.probe("widths", "#balance i")
        self.assertAlmostEqual(sum(bars[:2]) / sum(bars[2:4]), 3, delta=0.1)

    def test_a_straggler_that_rotates_is_not_called_even(self):
        self.program("worker", "relax")
        self.write_run(1000, [
            self.lane(2, 1000, ("worker relax", 0, 500), ("worker relax", 500, 600)),
            self.lane(3, 1000, ("worker relax", 0, 100), ("worker relax", 500, 1000))])
        self.assertRegex(self.visit().text("#balance-verdict"),
                         "^Uneven at times in relax, which leaves CPUs idle for 0.800 s")

    def test_many_small_imbalances_are_not_laid_on_one_function(self):
        steps = [f"step{i}" for i in range(10)]
        self.program("worker", *steps)
        self.write_run(1000, [
            self.lane(tid, 1000, *((f"worker {name}", 100 * i, 100 * i + (100 if i % 2 == tid % 2 else 70))
                                   for i, name in enumerate(steps))) for tid in (2, 3)])
        self.assertRegex(self.visit().text("#balance-verdict"),
                         r"^Uneven at times in step\d and 9 other places, .* idle for 0.300 s")

    def test_the_pointer_tells_the_cpus_of_threads_that_share_a_lane(self):
        self.program("main", "worker")
        ended, times = self.lane(0, 1000, ("worker", 0, 1000, 4000))
        ended.threads = 4
        self.write_run(1000, [self.lane(1, 1000, ("main", 0, 1000)), (ended, times)])
        page = self.visit()
        box = page.box("#lanes-1 canvas")
        page.act("pointer", [{"type": "pointerMove", "x": int(box["x"] + 50), "y": int(box["y"] + 5)}])
        self.assertIn("4.0 CPUs busy", page.evaluate("document.querySelector('#lanes-1 canvas').title"))

    def test_small_losses_of_a_stretch_are_added_up(self):
        steps = [f"step{i}" for i in range(10)]
        self.program("main", "worker", "crunch", *steps)
        self.write_run(1000, [
            self.lane(1, 1000, *((f"main {name}", 20 * i, 20 * i + 20) for i, name in enumerate(steps)),
                      ("main crunch", 200, 1000)),
            self.lane(2, 1000, ("worker crunch", 200, 1000))])
        page = self.visit()
        page.open(self.dir / "page.html", "#from=0.1")
        self.assertEqual(page.texts(".losses .number"), ["0.100 s"])
        self.assertRegex(page.text(".losses .link"), "^In 5 places.* step[5-9] runs")

    def test_the_costliest_line_is_in_sight_below_many_losses(self):
        steps = [f"step{i}" for i in range(7)]
        self.program("main", "worker", "crunch", *steps)
        self.write_run(1000, [
            self.lane(1, 1000, *((f"main {name}", 100 * i, 100 * i + 100) for i, name in enumerate(steps)),
                      ("main crunch", 700, 1000)),
            self.lane(2, 1000, ("worker crunch", 700, 1000))])
        page = self.visit()
        page.resize(1280, 800)
        page.settle()
        bottom = page.box("#findings")["bottom"]
        self.assertGreater(page.box(".losses")["bottom"], bottom)
        self.assertLessEqual(page.box(".spots li")["bottom"], bottom)
        self.assertEqual(page.text(".spots .name"), "crunch")

    def test_a_thousand_threads_for_an_hour(self):
        hour, names = 3_600_000, [f"f{i}" for i in range(60)]
        self.program("main", "late", *names)
        # In each tenth of the hour a thread runs six functions, and `late` calls the last six.
        spans = [(f"main {'late ' * (i >= 54)}{name}", i // 6 * hour // 10, (i // 6 + 1) * hour // 10,
                  1000 + i) for i, name in enumerate(names)]
        thread, times = self.lane(1, hour, *spans)
        self.write_run(hour, [(Thread(**{**vars(thread), "tid": tid, "name": f"t{tid}"}), times)
                              for tid in range(1, 1001)], grid_us=1 << 23)
        page = self.visit()
        self.assertLess((self.dir / "page.html").stat().st_size, 8 << 20)
        self.assertLess(len(page.texts("main *")), 1500)
        self.assertEqual(self.table("functions", 1)["f59"], (1059,))

        page.open(self.dir / "page.html", "#from=3240&sort=-total")
        self.assertIn("only a draw", page.text("#findings"))
        rows = self.table("functions", 1, 2)
        self.assertEqual(set(rows), {"main", "late", *names[54:]})
        self.assertAlmostEqual(rows["late"][1], sum(range(1054, 1060)), delta=0.01)
        # There are at least 10,000 draws, a sixth of them of f59: five standard errors.
        self.assertAlmostEqual(rows["f59"][0], 1059, delta=1059 * 5 / (10000 / 5) ** 0.5)

        page.click("#widen")
        lanes = len(page.texts("#lanes .row"))
        page.click("#heighten")
        self.assertGreater(len(page.texts("#lanes .row")), 2 * lanes)
        page.click("#heighten")
        page.click("#lanes .row")
        page.type(END + ENTER)
        self.assertRegex(page.text("#picker :checked"), "^t1000 ")
        self.assertEqual(self.table("functions", 1)["f59"], (1.059,))
        self.assertIn("cheaper ones", page.text("#table-count"))

    def test_many_ranks_keep_no_memory_for_thinned_samples(self):
        self.program("main", "even", "odd")
        thread, _ = self.lane(1, 120_000, ("main even", 0, 60_000), ("main odd", 0, 60_000))
        self.write_run(120_000, [(thread, timeline(0, 120_000_000, [
            (2 + 2 * (i % 2), 10_000 * i, 10_000 * (i + 1), 10, 10 * MS)
            for i in reversed(range(12_000))]))], rank=0)
        files = [f"gmon.out.r{rank}" for rank in range(400)]
        for name in files:
            os.link(self.dir / "gmon.out", self.dir / name)
            os.link(self.dir / "mtgmon.out", self.dir / f"mt{name}")
        used = measure(MTGPROF, "--format=html", "--output=page.html", "a.out", *files, cwd=self.dir,
                       stderr=subprocess.DEVNULL)
        self.assertEqual(used["status"], 0)
        # All 4.8 million samples would take 270 MB.
        self.assertLess(used["peak_kib"], 200_000)

    def test_overlapping_entries_make_the_account_no_dearer(self):
        """Its work is the slices times the entries that lie across each, so slices must widen."""
        hour, names = 3_600_000, [f"f{i}" for i in range(100)]
        self.program("main", *names)
        self.write_run(hour, [self.lane(tid, hour, *((f"main {name}", 0, hour, 1000) for name in names))
                              for tid in (1, 2)])
        pieces = 200 * 3600 / self.json("--scaling")["resolution_seconds"]
        self.assertLess(pieces, 21e6)

    def test_locks(self):
        self.cc("two_locks.c", *PROFILED, "-g")
        truth = figures(self.app(env={"MCOUNTMT_CLOCK": "wall"}).stdout)
        locks = {lock["name"]: lock["waiting_seconds"] for lock in self.json("--locks")["locks"]}
        page = self.visit()
        self.assertRegex(page.text("#summary"), r"user \d+\.\d+ s, system \d+\.\d+ s.*blocked ")
        # The pane that is open explains the greater loss, which depends on the machine's load.
        kinds = [loss["kind"] for loss in page.evaluate("data.scaling.losses")
                 if loss["kind"] in ("lock", "imbalance")]
        self.assertEqual(page.text(".tabs [aria-pressed=true]"),
                         "Locks" if kinds[:1] == ["lock"] else "Balance")
        page.click("#locks-tab")
        shown = self.table("locks", 1)
        for name, holder, waiter in (("early_lock", "rebuild", "look_up"),
                                     ("late_lock", "flush", "append")):
            self.assertAlmostEqual(shown[name][0], locks[name], delta=6e-4)
            page.click("#locks .row", list(shown).index(name))
            self.assertEqual((page.texts("#holders .name")[0], page.texts("#waiters .name")),
                             (holder, [waiter]))
        page.click("#holders .row")
        self.assertIn("the late holder's line", page.text("#source [aria-selected=true]"))

        # From the middle of the later wait, by the program's own clock.
        late = (truth["began"] + truth["ended"]) / 2
        page.open(self.dir / "page.html", f"#from={late}&pane=locks")
        self.assertNotIn("early_lock", page.texts("#locks .name"))
        self.assertNotIn("early_lock", page.text("#findings"))
        self.assertEqual((page.texts("#holders .name")[0], page.texts("#waiters .name")),
                         ("flush", ["append"]))

    def test_a_profile_of_release_1_0(self):
        shutil.copytree(TESTSUITE / "samples/version-1", self.dir, dirs_exist_ok=True)
        report = self.report("app", "gmon.out")
        page = self.visit("app", "gmon.out")
        self.assertRegex(page.text("#headline"), r" does \d+\.\d% of the work")
        self.assertIn("there is no timeline", page.text("#findings"))
        self.assertEqual(page.box("#lanes-panel")["height"], 0)
        first = report.data["functions"][0]
        self.assertAlmostEqual(self.table("functions", 1)[first["name"]][0], first["self_seconds"],
                               delta=6e-4)
