"""The files that gprof's users feed it and get from it, and where --gnu differs on purpose."""

import os
import resource
import struct

import made_up
from encoders import GMON
from gprof_text import Differential, call_graph, flat_table
from harness import MTGPROF
from made_up import BASE

MODES = [], ["--gnu"]


class ThreeFunctions(Differential):
    def setUp(self):
        super().setUp()
        self.need("as", "ld")
        self.at = made_up.program(self.dir / "a.out", ["main", "work", "leaf"])
        self.write("gmon.out", {"work": 100, "leaf": 300}, 7)

    def write(self, name, samples, calls, **options):
        arcs = {("main", "work"): 1, ("work", "leaf"): calls}
        made_up.profile(self.dir / name, self.at, samples, arcs, **options)

    def leaf(self, *arguments, **options):
        """The self seconds and calls of leaf."""
        return flat_table(self.mtgprof(*arguments, **options).stdout)["leaf"][1:]

    def assertRefused(self, cause, *arguments):
        result = self.mtgprof(*arguments, status=1)
        self.assertEqual(result.stdout, "")
        self.assertRegex(result.stderr, f"^mtgprof: {cause}")


class Layouts(ThreeFunctions):
    def test_bsd(self):
        arcs = [(self.at["work"], self.at["leaf"], 2**33)]
        for name, rate in ("bsd", None), ("4.4bsd", 1000):
            self.put(name, GMON.bsd(BASE, BASE + 48, [0, 100, 300], arcs, rate))
            self.assertAsGnu("-O", name, "-i", "-p", "-q", "a.out", name)
            for mode in MODES:
                self.assertEqual(self.leaf(*mode, "a.out", name),
                                 (300 / (rate or os.sysconf("SC_CLK_TCK")), 2**33))
                self.assertRefused(name, *mode, "-O", "magic", "a.out", name)

    def test_standard_input(self):
        for mode in MODES:
            with open(self.dir / "gmon.out", "rb") as profile:
                self.assertEqual(self.leaf(*mode, "-i", "-p", "-s", "a.out", "-", stdin=profile),
                                 (3, 7))
            self.assertEqual(self.leaf(*mode, "a.out", "gmon.sum"), (3, 7))

    def test_files_that_lack_a_kind_of_record(self):
        self.put("empty", GMON.header())
        self.put("samples", GMON.header(), GMON.histogram(BASE, BASE + 48, [1, 2, 3]))
        self.put("calls", GMON.header(), GMON.arc(self.at["work"], self.at["leaf"], 7))
        for name in "empty", "samples", "calls":
            for options in [], ["-z"], ["-i"], ["-C"]:
                self.assertAsGnu(*options, "a.out", name)
        self.assertRefused("samples: no call", "--gnu", "-q", "a.out", "samples")
        self.assertRefused("calls: no histogram", "--gnu", "-p", "a.out", "calls")

    def test_what_gnu_gprof_refuses(self):
        self.need("gprof")
        for cause, record in (("overlap", GMON.histogram(BASE + 16, BASE + 64, [1, 1, 1])),
                              ("another width", GMON.histogram(BASE, BASE + 48, [1] * 6)),
                              ("another unit",
                               GMON.histogram(BASE, BASE + 48, [1] * 3, 100, b"misses")),
                              ("offset 0x14", GMON.arc(BASE, BASE, 1)[:-1]),
                              ("offset 0x14", b"\7")):
            self.put("bad", GMON.header(), record)
            self.sh("gprof", "a.out", "gmon.out", "bad", status=1)
            self.assertRefused(f"bad: .*{cause}", "--gnu", "a.out", "gmon.out", "bad")

    def test_gnu_warns_of_mixed_rates(self):
        self.write("fast", {"leaf": 1000}, 1, rate=1000)
        self.assertAsGnu("a.out", "gmon.out", "fast")
        self.assertIn("fast: sampled at 1000 Hz",
                      self.mtgprof("--gnu", "a.out", "gmon.out", "fast").stderr)

    def test_symbol_listings_in_any_dress(self):
        lines = [b"%x T main" % BASE, b"         U puts", b"%016x t caf\xe9" % self.at["work"],
                 b"%x D data" % (BASE + 36), b"%x T renamed" % self.at["leaf"],
                 b"%x T end" % (BASE + 48)]
        self.put("clean", b"\n".join(lines), b"\n")
        self.put("windows", b"\xef\xbb\xbf", b"\r\n".join(lines))
        self.put("cr", b"\r".join(lines), b"\r")
        self.assertIn("caf\udce9", self.assertAsGnu("-S", "clean"))
        for mode in MODES:
            report = self.mtgprof(*mode, "-S", "clean").stdout
            self.assertEqual(flat_table(report)["renamed"], (75, 3, 7))
            self.assertIn("main", call_graph(report))
            for name in "windows", "cr":
                self.assertEqual(self.mtgprof(*mode, "-S", name).stdout, report)
            self.assertRefused("gmon.out: no line", *mode, "-S", "gmon.out")
            self.assertRefused("absent: No such file", *mode, "-S", "absent")


class Differences(ThreeFunctions):
    def test_bins_do_not_wrap_around(self):
        self.put("gmon.out", GMON.header(), GMON.histogram(BASE, BASE + 48, [0, 0, 65535]) * 65538)
        for mode in MODES:
            self.assertEqual(self.leaf(*mode), (65535 * 65538 / 100, 0))

    def test_no_read_past_the_end_of_a_name(self):
        names = ["main", "s.constprop.0", "t.cold"]
        made_up.link(self.dir / "a.out", [line for name in [*names, "end"]
                                          for line in made_up.function(name, binding="local")])
        self.assertEqual(flat_table(self.mtgprof("--gnu").stdout), {names[1]: (100, 4, 1)})


class Sums(ThreeFunctions):
    def test_large_counts_survive(self):
        self.write("gmon.out", {"leaf": 65535}, 2**32 - 1)
        for mode in MODES:
            self.assertEqual(self.mtgprof(*mode, "-s", "a.out", "gmon.out", "gmon.out").stdout, "")
            self.mtgprof(*mode, "-s", "a.out", "gmon.sum", "gmon.out")
            self.assertEqual(self.gprof("a.out", "gmon.sum")["leaf"], (1966.05, 3 * (2**32 - 1)))
            self.assertEqual(self.leaf(*mode, "a.out", "gmon.sum"), (1966.05, 3 * (2**32 - 1)))

    def test_mixed_rates_keep_their_seconds(self):
        self.write("other", {"leaf": 500}, 1, rate=250)
        self.mtgprof("-s", "a.out", "gmon.out", "other")
        self.assertEqual(self.gprof("a.out", "gmon.sum"), {"leaf": (5, 8), "work": (1, 2)})

    def test_basic_block_counts_survive(self):
        blocks = b"\2" + struct.pack("=I", 1) + struct.pack("PP", BASE + 4, 99)
        self.put("gmon.out", (self.dir / "gmon.out").read_bytes(), blocks)
        self.mtgprof("-s")
        self.assertIn(blocks, (self.dir / "gmon.sum").read_bytes())
        self.assertIn("1 basic-block count record\n", self.assertAsGnu("-i", "a.out", "gmon.sum"))

    def test_failure_leaves_the_old_sum(self):
        self.mtgprof("-s")
        self.put("cut", GMON.header(), b"\1")
        self.put("huge", GMON.bsd(BASE, BASE + 48, [0] * 3, [(BASE, BASE, 2**63)], 100))
        before = {path: path.read_bytes() for path in self.dir.iterdir()}
        self.assertRefused("cut: ", "-s", "a.out", "gmon.sum", "cut")
        self.assertRefused("gmon.sum: .* 1 GiB", "-s", "a.out", "gmon.sum", "huge")
        full = self.sh("sh", "-c", 'trap "" XFSZ; ulimit -f 0; exec "$0" -s',
                       MTGPROF, status=1)
        self.assertIn("gmon.sum: File too large", full.stderr)
        self.assertEqual({path: path.read_bytes() for path in self.dir.iterdir()}, before)


class SumsOfRuns(Differential):
    def setUp(self):
        super().setUp()
        self.cc("call_loop.c")
        for name, threads in ("one", 1), ("two", 2), ("three", 3):
            self.app(threads, 10_000_000, env={"MCOUNTMT_OUT": name})

    def test_sum_keeps_processes_threads_and_stacks(self):
        self.mtgprof("-s", "app", "one", "two")
        self.mtgprof("-s", "app", "gmon.sum", "three")
        for view in ["--per-thread", "--format=json"], ["--per-process"], ["--format=folded"]:
            summed = self.mtgprof(*view, "app", "gmon.sum")
            apart = self.mtgprof(*view, "app", "one", "two", "three")
            self.assertEqual((summed.stdout, summed.stderr), (apart.stdout, apart.stderr))
        self.assertEqual(len(self.report("--per-thread", "app", "gmon.sum").threads), 9)
        self.assertEqual(self.gprof("app", "gmon.sum")["leaf"][1], 60_000_000)
        self.assertEqual(self.gprof("app", "gmon.sum"), self.gprof("app", "one", "two", "three"))

    def test_no_companion_is_dropped_unasked(self):
        (self.dir / "mttwo").unlink()
        self.assertIn("two: has no sound companion",
                      self.mtgprof("-s", "app", "one", "two", status=1).stderr)
        self.assertEqual(list(self.dir.glob("*.sum")), [])
        self.mtgprof("--gnu", "-s", "app", "one", "two")
        self.assertEqual(list(self.dir.glob("*.sum")), [self.dir / "gmon.sum"])
        self.assertEqual(self.report("app", "gmon.sum").calls("leaf"), 30_000_000)

    def test_sum_replaces_only_a_file(self):
        os.mkfifo(self.dir / "gmon.sum")
        self.assertIn("gmon.sum: File exists", self.mtgprof("-s", "app", "one", status=1).stderr)
        self.assertEqual([path.is_fifo() for path in self.dir.glob("*.sum*")], [True])

    def test_another_build_stays_out(self):
        self.cc("call_loop.c", "-O0", "-pg", "-pthread", "-lmcountmt", output="other")
        self.mtgprof("-s", "other", "one", status=1)
        self.assertEqual(list(self.dir.glob("*.sum")), [])


class DeepChain(Differential):
    def test_chain_and_ring_of_100_000_on_a_small_stack(self):
        self.need("as", "ld")
        names = [f"f{i}" for i in range(100_000)]
        addresses = made_up.program(self.dir / "a.out", names)
        chain = dict.fromkeys(zip(names, names[1:]), 1)

        def report(*options):
            return self.mtgprof("-b", *options, preexec_fn=lambda: resource.setrlimit(
                resource.RLIMIT_STACK, (1 << 18, 1 << 18))).stdout

        made_up.profile(self.dir / "gmon.out", addresses, {names[-1]: 500}, chain)
        for mode in MODES:
            self.assertRegex(report(*mode, "-qf0"), r"\n\[\d+\]? +100.0 +0.00 +5.00 +f0 \[")
            self.assertEqual(report(*mode, "-r").split()[:len(names)], names)
        made_up.profile(self.dir / "gmon.out", addresses, {names[-1]: 500},
                        {**chain, (names[-1], names[1]): 1})
        for mode in MODES:
            self.assertRegex(report(*mode), r"\n\[1\] +100.0 +5.00 +0.00 +1\+99999 +<cycle 1 as")
