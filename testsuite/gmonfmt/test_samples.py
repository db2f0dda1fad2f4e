"""Profiles that earlier releases wrote still give the same report.  See samples/README."""

import json
import shutil
import struct

from harness import TESTSUITE, Case
from toolchain import flat_profile

CALLS = {"main": 1, "worker": 2, "leaf": 10_000_000, "nap": 1}


class Sample(Case):
    directory = None

    def setUp(self):
        super().setUp()
        for path in (TESTSUITE / "samples" / self.directory).iterdir():
            shutil.copyfile(path, self.dir / path.name)


class Version1(Sample):
    directory = "version-1"

    def test_opens_whole(self):
        """The C library that ran is seldom at hand, so nothing here needs its symbols."""
        report = self.report("--per-thread", "app")
        calls = {**CALLS, "plugin_work": 1000, "twice": 2000}
        self.assertEqual({name: report.calls(name) for name in calls}, calls)
        self.assertEqual(report.arc("plugin_work", "twice"), 2000)
        self.assertEqual([(thread.data["tid"], thread.data["name"], thread.data["host"],
                           thread.calls("leaf")) for thread in report.threads],
                         [(17466, "app", "example", 0), (17468, "left", "example", 5_000_000),
                          (17469, "right", "example", 5_000_000)])
        self.assertEqual((report.data["clock"], report.data["samples"]), ("wall", 223))
        for seconds, expected in ((report.seconds, 1.086096),
                                  (report.data["cpu_seconds"], 0.528195),
                                  (report.data["waiting_seconds"], 0.557901),
                                  (report.data["overhead_seconds"], 0.116007),
                                  (report.data["elapsed_seconds"], 0.803365),
                                  (report.self_seconds("leaf"), 0.213764),
                                  (report.self_seconds("plugin_work"), 0.198310),
                                  (report.total_seconds("worker"), 0.213764),
                                  (report.arc("main", "nap", "seconds"), 0.198931)):
            self.assertAlmostEqual(seconds, expected, places=5)

    def test_gmon_out_alone(self):
        (self.dir / "mtgmon.out").unlink()
        flat = flat_profile(self.mtgprof("--gnu", "-b", "-p", "app").stdout)
        self.assertEqual({name: flat[name] for name in CALLS},
                         {name: (seconds, CALLS[name]) for name, seconds in
                          (("main", 0.56), ("worker", 0), ("leaf", 0.22), ("nap", 0.2))})


class Release1_1(Sample):
    directory = "release-1.1"

    def json(self, *options):
        return json.loads(self.mtgprof("--format=json", *options, "app", "mtgmon.out").stdout)

    def assertFigures(self, found, **expected):
        for name, value in expected.items():
            self.assertAlmostEqual(found[name], value, places=5, msg=name)

    def test_holds_every_kind_of_record(self):
        data, tags, at = (self.dir / "mtgmon.out").read_bytes(), set(), 0
        while at < len(data):
            if data.startswith(b"\x7fmtgmon\n", at):
                at += 48
            tag, size = struct.unpack_from("<BQ", data, at)
            tags.add(tag)
            at += 9 + size
        self.assertEqual(tags, set(range(1, 9)))

    def test_opens_whole(self):
        report = self.report("--per-process", "app", "mtgmon.out")
        calls = {"main": 1, "prepare": 1, "load": 1, "worker": 2, "rebuild": 10, "nap": 1}
        self.assertEqual({name: report.calls(name) for name in calls}, calls)
        self.assertEqual(report.data["notes"], [])
        self.assertFigures(report.data,
                           run_count=1, thread_count=4, cpus_allowed=2, samples=288,
                           inferred_samples=53, searched_samples=26, seconds=1.270865,
                           elapsed_seconds=0.688064, waiting_seconds=0.636584,
                           ready_seconds=0.111190, user_seconds=0.428992, system_seconds=0.094099)
        parent, child = report.data["processes"]
        self.assertEqual((parent["host"], parent["sampler"], child["parent_pid"]),
                         ("example", "perf_event", parent["pid"]))
        self.assertFigures(child, from_seconds=0.582096, to_seconds=0.683135)

    def test_scaling(self):
        report = self.json("--scaling")
        self.assertFigures(report, cpus=2, working_seconds=0.500608, efficiency=0.363780)
        lost = {(loss["kind"], loss["function"]): loss for loss in report["lost"]}
        for kind, function, line, seconds, saving in (
                ("serial", "prepare", 20, 0.233530, 0.116765),
                ("lock", "rebuild", 34, 0.160567, 0.088896),
                ("blocked", "await_child", 68, 0.199073, 0.100167),
                ("serial", "load", 28, 0.085408, 0.042704),
                ("starved", "", 0, 0.106681, 0.053341)):
            self.assertFigures(lost[kind, function], line=line, seconds=seconds,
                               saving_seconds=saving)

    def test_locks(self):
        lock, = self.json("--locks")["locks"]
        self.assertEqual((lock["name"], lock["kind"]), ("table_lock", "mutex"))
        self.assertEqual([(user["function"], user["line"])
                          for user in lock["waiters"] + lock["holders"]],
                         [("worker", 41), ("rebuild", 34)])
        self.assertFigures(lock,
                           waiting_seconds=0.182361, blocked_seconds=0.177857,
                           unknown_holder_seconds=0, holder_samples=35)

    def test_stretches(self):
        for stretch, function, seconds in ((["--to=0.2"], "bare", 0.197745),
                                           (["--from=0.4", "--to=0.55"], "rebuild", 0.165465),
                                           (["--from=-0.05"], "read", 0.045364)):
            report = self.report(*stretch, "app", "mtgmon.out")
            self.assertAlmostEqual(report.self_seconds(function), seconds, places=5)
            for other in {"bare", "rebuild"} - {function}:
                self.assertEqual(report.self_seconds(other), 0)
        lock, = self.json("--locks", "--from=0.4", "--to=0.55")["locks"]
        self.assertFigures(lock, waiting_seconds=0.134958)
