"""--imbalance: who is slowest, by how much, and where the others wait."""

import csv
import random
from collections import Counter

import made_up
from scenario import variants
from view_case import HOSTILE, HOSTILE_THREAD, ViewCase, by, escaped

WALL = {"MCOUNTMT_CLOCK": "wall"}


def waited(report, peer, kind, caller):
    return sum(wait["seconds"] for wait in report["waits"] if wait["peer"].startswith(peer) and
               (wait["kind"], wait["caller"]) == (kind, caller))


class Imbalance(ViewCase):
    def assertSpread(self, row, times):
        self.assertEqual((row["peers"], row["slowest"][:2]), (3, "w2"))
        self.assertSampled(row["least_seconds"], times["w0"], total=times["w0"] + 0.04)
        self.assertSampled(row["greatest_seconds"], times["w2"], total=times["w2"] + 0.04)
        self.assertSampled(row["mean_seconds"], (times["w0"] + times["w1"] + times["w2"]) / 3)
        self.assertAlmostEqual(row["saving_seconds"], row["greatest_seconds"] - row["mean_seconds"],
                               delta=2e-6)
        self.assertFalse(row["within_error"])

    def test_threads(self):
        times = self.uneven("threads", 2)
        rows = by("name", self.json("--imbalance", "app")["functions"])
        self.assertSpread(rows["crunch"], times)
        self.assertSpread(rows["descend"], times)  # three frames deep, counted once
        self.assertSampled(rows["steady"]["mean_seconds"], 0.04)
        self.assertNotIn("start_thread", rows)
        text = self.mtgprof("--imbalance", "app").stdout
        self.assertRegex(text, r"\n +0\.\d+ +0\.\d+ +0\.\d+ +0\.\d+ +3  w2 \(\d+\) +crunch\n")

    @variants({"dynamic": [[]], "static": [["-static"]]})
    def test_openmp_barrier_is_waiting(self, flags):
        times = self.uneven("openmp", 2, flags=flags, env={**WALL, "OMP_WAIT_POLICY": "passive"})
        report = self.json("--imbalance", "app")
        for thread in 0, 1:
            self.assertSampled(waited(report, f"w{thread}", "OpenMP", "team._omp_fn.0"),
                               times[f"barrier{thread}"])
        rows = by("name", report["functions"])
        self.assertEqual(rows["team._omp_fn.0"]["slowest"][:2], "w2")
        for opener in "main", "team":
            self.assertLess(rows.get(opener, {}).get("greatest_seconds", 0), 0.1)
        folded = by("name", self.json("--imbalance", "--fold-clones", "app")["functions"])
        self.assertEqual((folded["team"]["peers"], folded["main"]["saving_seconds"]), (3, 0))

    def test_clang_waits_are_named_after_the_function(self):
        self.need("/usr/share/doc/libomp-dev")
        times = self.uneven("openmp", compiler="clang", env={**WALL, "KMP_BLOCKTIME": "0"})
        report = self.json("--imbalance", "app")
        self.assertSampled(waited(report, "w0", "OpenMP", "team"), times["barrier0"])
        self.assertEqual(by("name", report["functions"])["crunch"]["slowest"][:2], "w2")

    def test_spinning_is_not_work(self):
        times = self.uneven("openmp", env={"OMP_WAIT_POLICY": "active", "OMP_DYNAMIC": "false",
                                           "GOMP_SPINCOUNT": "infinite"})
        report = self.json("--imbalance", "app")
        for peer in report["peers"]:
            self.assertSampled(peer["working_seconds"], times[peer["peer"][:2]] + 0.04)

    def test_locks_and_sleep(self):
        times = self.uneven("locked", env=WALL)
        report = self.json("--imbalance", "app")
        waits = [wait for wait in report["waits"] if wait["caller"] == "contender"]
        queued = [wait["seconds"] for wait in waits
                  if wait["kind"] == "lock" and "pthread_mutex_lock" in wait["call"]]
        self.assertSampled(sum(queued), times["w1"] + times["w2"])
        self.assertSampled(waited(report, "", "blocked", "contender"), times["w0"])
        self.assertRegex(self.mtgprof("--imbalance", "app").stdout,
                         r"lock +\w*pthread_mutex_lock.* from contender\n")

    def test_exact_figures_filters_and_csv(self):
        for rank, samples in enumerate([{"a": 100, "b": 50}, {"a": 400, "b": 50, "c": 30},
                                        {"a": 100, "b": 53}]):
            self.made_up(samples, names="abc", profile=f"p{rank}")

        def table(*options):
            text = self.mtgprof("--imbalance", "--format=csv", *options, "app", "p0", "p1", "p2")
            return [(row["name"], *(float(row[f"{key}_seconds"]) for key in
                                    ("least", "mean", "greatest", "saving")), row["within_error"])
                    for row in csv.DictReader(text.stdout.splitlines())]

        a, c, b = [("a", 1, 2, 4, 2, "false"), ("c", 0, 0.1, 0.3, 0.2, "false"),
                   ("b", 0.5, 0.51, 0.53, 0.02, "true")]
        self.assertEqual(table(), [a, c, b])
        self.assertEqual(table("--top=2"), [a, c])
        self.assertEqual(table("--threshold=10"), [a])
        self.assertEqual(table("-Pa"), [c, b])
        self.assertRegex(self.mtgprof("--imbalance", "app", "p0", "p1", "p2").stdout,
                         r"\n +2\.000  .* a\n.* c\n +0\.020~ .* b\n")

    def test_chance_among_many_is_not_imbalance(self):
        """Every process draws its samples by the same odds, but for one's share of `skewed`."""
        names, chance = ["skewed", *"abcde"], random.Random(1)
        addresses = made_up.program(self.dir / "app", names)
        for rank in range(256):
            draws = chance.choices(names, k=600) + ["skewed"] * 100 * (rank == 7)
            made_up.profile(self.dir / f"p{rank}", addresses, Counter(draws), {})
        rows = self.json("--imbalance", "app", *(f"p{rank}" for rank in range(256)))["functions"]
        self.assertEqual({row["name"]: row["within_error"] for row in rows},
                         {name: name != "skewed" for name in names})

    def test_many_processes_are_abridged(self):
        for rank in range(40):
            self.made_up({"a": 10 + rank}, profile=f"p{rank}")
        text = self.mtgprof("--imbalance", "app", *(f"p{rank}" for rank in range(40))).stdout
        self.assertRegex(text, r"0\.490 +0\.000  #{30}\n(.*\n){15}\(8 more between these\)\n"
                               r"(.*\n){15}.* 0\.100 ")

    def test_names_stay_text(self):
        text = self.mtgprof("--imbalance", self.hostile()).stdout
        self.assertIn(escaped(HOSTILE["descend"]), text)
        self.assertIn(escaped(HOSTILE_THREAD), text)

    def test_refusals(self):
        self.made_up({"a": 1})
        self.assertIn("does not tell threads apart",
                      self.mtgprof("--imbalance", "app", status=1).stderr)
        self.assertIn("must be text, json or csv",
                      self.mtgprof("--imbalance", "--format=svg", "app", status=1).stderr)
