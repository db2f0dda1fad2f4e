"""--diff: changes between two runs, and the exit status for CI."""

import csv

from view_case import HOSTILE, ViewCase, by, escaped

AGAINST_OLD = ["--diff=old.out", "--diff-exe=old"]


class Diff(ViewCase):
    def two_builds(self):
        """From 5 s to 6.03 s, with every function at another address."""
        self.made_up({"main": 0, "slower": 100, "faster": 200, "same": 190, "gone": 10, "still": 0},
                     {("main", "slower"): 7, ("main", "faster"): 4000000000, ("main", "gone"): 1,
                      ("same", "still"): 2}, program="old", profile="old.out")
        self.made_up({"fresh": 10, "still": 0, "same": 193, "faster": 100, "slower": 300,
                      "main": 0},
                     {("main", "slower"): 8, ("main", "faster"): 5, ("main", "fresh"): 3,
                      ("same", "still"): 2})

    def test_text(self):
        self.two_builds()
        text = self.mtgprof(*AGAINST_OLD, "app").stdout
        self.assertIn("from 5.000 s to 6.030 s (+20.6%)", text)
        rows = [line.split() for line in text.splitlines()]
        self.assertEqual(rows[4], "1.000 3.000 +2.000 +2.000 7 8 +1 slower".split())
        self.assertEqual(rows[5],
                         "2.000 1.000 -1.000 -1.000 4000000000 5 -3999999995 faster".split())
        self.assertIn("1.900 1.930 +0.030~ +0.030~ same".split(), rows)
        self.assertIn("fresh (new)", text)
        self.assertIn("gone (gone)", text)
        self.assertNotIn("still", text)

    def test_json_csv_and_filters(self):
        self.two_builds()
        report = self.json(*AGAINST_OLD, "app")
        self.assertEqual((report["old_seconds"], report["new_seconds"]), (5, 6.03))
        rows = by("name", report["functions"])
        self.assertEqual((rows["main"]["old_total_seconds"], rows["main"]["new_total_seconds"]),
                         (3.1, 4.1))
        self.assertEqual([rows[name]["self_within_error"] for name in ("slower", "same")],
                         [False, True])

        def names(*options):
            text = self.mtgprof(*AGAINST_OLD, "--format=csv", *options, "app").stdout
            return [row["name"] for row in csv.DictReader(text.splitlines())]

        self.assertEqual(names("--top=1"), ["slower"])
        self.assertEqual(names("--threshold=15"), ["slower", "faster"])
        self.assertEqual(names("-psame"), ["same"])

    def test_threshold(self):
        self.two_builds()
        failed = self.mtgprof(*AGAINST_OLD, "--diff-threshold=20", "app", status=2)
        self.assertIn("grew from 5.000 s to 6.030 s", failed.stderr)
        self.assertIn("slower", failed.stdout)
        self.mtgprof(*AGAINST_OLD, "--diff-threshold=21", "app")
        self.mtgprof(*AGAINST_OLD, "--diff-threshold=150", "-pslower", "app", status=2)
        self.mtgprof(*AGAINST_OLD, "--diff-threshold=0", "-pfaster", "app")
        self.mtgprof(*AGAINST_OLD, "--diff-threshold=0", "-psame", "app")  # within the error
        self.mtgprof("--diff=gmon.out", "--diff-threshold=0", "app")

    def test_real_runs_by_thread(self):
        old = self.uneven("threads", 1, env={"MCOUNTMT_OUT": "old.out"})
        (self.dir / "app").rename(self.dir / "old")
        new = self.uneven("threads", 2, flags=["-O1"])
        rows = by("name", self.json(*AGAINST_OLD, "app")["functions"])
        self.assertEqual((rows["tick"]["old_calls"], rows["tick"]["new_calls"]), (3000, 6000))
        self.assertSampled(rows["descend"]["old_total_seconds"], sum(old.values()))
        self.assertSampled(rows["descend"]["new_total_seconds"], sum(new.values()))
        self.assertFalse(rows["crunch"]["self_within_error"])

        rows = self.json(*AGAINST_OLD, "--per-thread", "app")["functions"]
        crunches = {row["part"][:2]: row for row in rows if row["name"] == "crunch"}
        for name in old:
            self.assertEqual((crunches[name]["old_calls"], crunches[name]["new_calls"]), (1, 1))
            self.assertSampled(crunches[name]["old_total_seconds"], old[name])
            self.assertSampled(crunches[name]["new_total_seconds"], new[name])
        self.assertIn("--diff-exe", self.mtgprof("--diff=old.out", "app", status=1).stderr)

    def test_names_stay_text(self):
        text = self.mtgprof("--diff=gmon.out", "-z", self.hostile()).stdout
        self.assertIn(escaped(HOSTILE["descend"]), text)

    def test_refusals(self):
        self.uneven("locked", env={"MCOUNTMT_OUT": "old.out", "MCOUNTMT_CLOCK": "wall"})
        self.app("locked")
        for arguments, message in [(["--diff=old.out"], "old.out: holds wall-clock time"),
                                   (["--diff=absent"], "absent: No such file"),
                                   (["--diff=gmon.out", "--format=dot"], "text, json or csv")]:
            result = self.mtgprof(*arguments, "app", status=1)
            self.assertIn(message, result.stderr)
            self.assertEqual(result.stdout, "")
