"""Profiles that earlier releases wrote still give the same report.  See samples/README."""

import shutil

from harness import TESTSUITE, Case
from toolchain import flat_profile

CALLS = {"main": 1, "worker": 2, "leaf": 10_000_000, "nap": 1}


class Version1(Case):
    def setUp(self):
        super().setUp()
        for path in (TESTSUITE / "samples/version-1").iterdir():
            shutil.copyfile(path, self.dir / path.name)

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
