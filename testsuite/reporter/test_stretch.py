"""--from, --to and --timeline, on runs whose every sample the test has placed."""

import csv
import json
import random

from encoders import MS, WAITING, timeline
from made_up_timeline import TimedCase


def self_ms(report):
    return {row["name"]: round(row["self_seconds"] * 1000, 3) for row in report.data["functions"]
            if row["self_seconds"]}


class Stretch(TimedCase):
    def test_figures(self):
        self.spike()
        for stretch, ms, span, threads in (
                ("--from=1 --to=1.2", {"compact": 200}, (1, 1.2), 1),
                ("--from=0.9995 --to=1.1s", {"serve": 0.5, "compact": 100}, (0.9995, 1.1), 1),
                ("--from=-0.3", {"serve": 300, "help": 100}, (1.7, 2), 2),
                ("--to=-1.5", {"serve": 500}, (0, 0.5), 1),
                ("--from=-0.9 --to=1.45", {"compact": 100, "serve": 250}, (1.1, 1.45), 2),
                ("--from=-60 --to=60", {"serve": 1800, "compact": 200, "help": 300}, (0, 2), 2)):
            with self.subTest(stretch):
                report = self.report(*stretch.split())
                self.assertEqual(self_ms(report), ms)
                self.assertEqual({row["name"] for row in report.data["functions"]}, {"main", *ms})
                self.assertEqual((report.data["from_seconds"], report.data["to_seconds"]), span)
                self.assertAlmostEqual(report.data["elapsed_seconds"], span[1] - span[0])
                self.assertAlmostEqual(report.data["cpu_seconds"], sum(ms.values()) / 1000)
                self.assertEqual(report.data["thread_count"], threads)
                self.assertEqual(report.calls("serve") + report.calls("compact"), 0)
        self.assertEqual(self.report().calls("serve"), 9)
        self.assertEqual(sum(self.report(f"--{end}=1.6005").data["samples"]
                             for end in ("from", "to")), 2300)

    def test_every_view_narrows_and_says_so(self):
        self.spike()
        for view in ("-p", "-q", "--tree", "--callers=compact", "--by=function", "--per-thread",
                     "--per-process", "--timeline", "--format=svg", "--format=dot",
                     "--format=callgrind", "--format=pprof", "--format=speedscope",
                     "--format=folded", "--format=csv", "--format=firefox"):
            with self.subTest(view):
                text = self.text("-b", "--from=1", "--to=1.2", view)
                self.assertIn("compact", text)
                self.assertNotIn("serve", text)
                if not view.endswith(("folded", "csv", "firefox")):
                    self.assertIn("from 1.000 s to 1.200 s", text)
        for view in "--imbalance", "--diff=gmon.out":
            self.assertIn("from 1.500 s to 2.000 s of 2.000 s",
                          self.mtgprof("--from=1.5", view).stdout)

    def test_waits_and_unsampled_time(self):
        self.program("main", "serve", "doze")
        thread, times = self.timed(("main serve", 0, 100), ("main doze", 100, 1000, WAITING))
        unseen = self.timed(life=(200, 600), tid=2, cpu_ns=200 * MS)
        self.write_timed((thread, times), unseen, ms=1000, clock=1)
        self.assertEqual(self_ms(self.report("--from=0.05", "--to=0.3")),
                         {"serve": 50, "doze": 200, "<unsampled>": 50})

    def test_ranks_share_an_axis_and_runs_do_not(self):
        self.program("main", "serve", "compact")
        for rank, start_ms, run in (0, 300, 1), (1, 0, 1), (2, 9000, 2):
            self.write_timed(self.timed(("main serve", 0, 500), ("main compact", 500, 600),
                                        tid=10 + rank),
                             ms=600, start_ms=start_ms, name=f"p{rank}", pid=10 + rank, rank=rank,
                             run=run, host=f"host{rank}")
        whole = self.report("--per-process", "a.out", "p0", "p1", "p2").data["processes"]
        self.assertEqual([(part["from_seconds"], part["to_seconds"]) for part in whole],
                         [(0.3, 0.9), (0, 0.6), (0, 0.6)])
        self.assertEqual(self_ms(self.report("--from=0.5", "--to=0.7", "a.out", "p0", "p1")),
                         {"serve": 200, "compact": 100})
        self.mtgprof("-s", "a.out", "p0", "p1", "p2")
        self.assertEqual(self_ms(self.report("--from=-0.1", "a.out", "gmon.sum")), {"compact": 200})

    def refusal(self, *arguments):
        result = self.mtgprof(*arguments, status=1)
        self.assertEqual(result.stdout, "")
        return result.stderr

    def test_refusals(self):
        self.spike()
        for arguments, words in (
                ("--from=2", "gmon.out: --from and --to leave nothing of this run, which lasts 2."),
                ("--to=-3", "leave nothing"), ("--to=0", "leave nothing"),
                ("--from=-0.5 --to=1", "leave nothing"),
                ("--from=1 --to=1", "--from must be earlier than --to"),
                ("--from=soon", "--from: 'soon' is not a number of seconds"),
                ("--to=nan", "not a number"), ("--to=-inf", "not a number"),
                ("--to=1 --thread=helper", "no thread of this stretch has the ID or name 'helper'"),
                ("--to=1 -s", "-s is about calls or whole files"), ("--to=1 -C", "-C is about"),
                ("--to=1 --gnu", "--gnu cannot be used with --to"),
                ("--timeline --imbalance", "--timeline cannot be used with --imbalance"),
                ("--timeline --format=svg", "--timeline: --format must be text, json or csv")):
            self.assertIn(words, self.refusal(*arguments.split()))

    def test_profiles_without_a_timeline(self):
        self.spike()
        self.write(self.thread({"main serve": 50}), name="old")
        self.put("plain", (self.dir / "old").read_bytes())
        for profiles in ["old"], ["plain"], ["gmon.out", "old"]:
            for option in "--from=0.1", "--timeline", "--format=firefox":
                name = option.split("=0")[0]
                self.assertIn(f"{profiles[-1]}: has no timeline, which {name} needs",
                              self.refusal(option, "a.out", *profiles))
            self.assertNotIn("from_seconds", self.report("a.out", *profiles).data)

    def test_damaged_entries_matter_only_where_they_are_read(self):
        self.program("main", "serve")
        thread, _ = self.timed(("main serve", 0, 100))
        for entry in (3, 0, 1000, 1, MS), (2, -5, 1000, 1, MS), (2, 0, 1 << 60, 1, MS):
            self.write_timed((thread, timeline(0, 100_000, [entry])), ms=100)
            self.assertEqual(self_ms(self.report()), {"serve": 100})
            self.assertRegex(self.refusal("--to=0.05"),
                             r"gmon.out: offset \w+: timeline record is damaged")

    def test_absurd_entries_still_add_up(self):
        self.program("main", "serve", "doze")
        thread, _ = self.timed(("main serve", 0, 100), ("main doze", 100, 200, WAITING))
        dice = random.Random(1)

        def number(*widths):
            return dice.getrandbits(dice.choice(widths))

        for _ in range(20):
            entries = [(dice.randint(1, 4), *sorted([number(1, 17, 52), number(1, 17, 52)]),
                        number(1, 32), number(1, 64)) for _ in range(dice.randint(0, 6))]
            self.write_timed((thread, timeline(0, 200_000, entries)), ms=200, clock=1)
            self.assertAlmostEqual(sum(self.report(f"--{end}=0.1").seconds
                                       for end in ("from", "to")), 0.2)
            for view in "--format=firefox", "--format=speedscope", "--timeline --format=json":
                json.loads(self.mtgprof(*view.split()).stdout)


class Chart(TimedCase):
    def slices(self, *arguments):
        return json.loads(self.mtgprof("--timeline", "--format=json", *arguments).stdout)["slices"]

    def test_rows(self):
        self.spike()
        rows = self.table("--timeline", title="Timeline, in slices of 0.1 s:")
        self.assertEqual(len(rows), 20)
        half, full = "#" * 12 + " " * 12, "#" * 24
        self.assertEqual(rows[9:11], [f"     0.90    1.0  |{half}|  serve 100%",
                                      f"     1.00    1.0  |{half}|  compact 100%"])
        self.assertRegex(rows[16], rf"^     1.60    2.0  \|{full}\|  \w+ 50%, \w+ 50%$")
        self.assertNotIn("serve", self.text("--timeline", "-b", "-Pserve"))

    def test_lanes(self):
        self.spike()
        text = self.text("--timeline", "--per-thread", "-b").partition("slices of 0.05 s:\n\n")[2]
        self.assertEqual(text.splitlines(), [
            "  0.00      0.50      1.00      1.50",
            " |AAAAAAAAAAAAAAAAAAAACCCCAAAAAAAAAAAAAAAA|  app (1)",
            " |                            ..BBBBBB..  |  helper (2)",
            "", "  A  serve", "  B  help", "  C  compact"])

    def test_json_and_csv(self):
        self.spike()
        expected = [(1, "serve")] * 10 + [(1, "compact")] * 2 + [(1, "serve")] * 3
        self.assertEqual([(row["busy_cpus"], row["function"]) for row in self.slices()[:15]],
                         expected)
        rows = csv.DictReader(self.text("--timeline", "--format=csv", "--per-thread").splitlines())
        self.assertEqual([float(row["start_seconds"]) for row in rows if row["function"] == "help"],
                         [1.5, 1.6, 1.7])

    def test_waits(self):
        self.program("main", "serve", "doze")
        self.write_timed(self.timed(("main serve", 0, 100), ("main doze", 100, 200, WAITING),
                                    calls={"main doze": 1}), ms=200, clock=1)
        self.assertEqual(self.table("--timeline", title="slices of 0.01 s:")[12].split(),
                         "0.120 1.0 0.0 0.0 | | blocked in doze".split())

    def test_threads_that_take_turns_keep_one_cpu_busy(self):
        """Each of 16 threads has a sample every 16 ms, and all at the same moments."""
        self.program("serve")
        threads = []
        for tid in range(1, 17):
            entries = [(1, end - 1000, end, 1, MS) for end in range(208_000, 0, -16_000)]
            threads.append((self.thread({"serve": 13}, tid=tid), timeline(0, 208_000, entries)))
        self.write_timed(*threads, ms=208)
        self.assertEqual({row["busy_cpus"] for row in self.slices()}, {1})
