"""The exports that keep the order of samples.  The Firefox Profiler's own importer reads ours."""

import json
import os
import time
from pathlib import Path

from encoders import MS, WAITING, timeline
from harness import BUILD
from made_up_timeline import TimedCase
from view_case import HOSTILE, HOSTILE_THREAD, ViewCase, escaped, replaced

NODE_MODULES = Path(os.environ.get("npm_config_prefix", BUILD / "npm")) / "lib/node_modules"
PROFILER = NODE_MODULES / "@firefox-devtools/profiler-cli/dist/profiler-cli.js"


class Speedscope(TimedCase):
    def samples(self, *arguments):
        file = json.loads(self.mtgprof("--format=speedscope", *arguments).stdout)
        names = [frame["name"] for frame in file["shared"]["frames"]]
        return [[(" ".join(names[frame] for frame in stack), weight)
                 for stack, weight in zip(profile["samples"], profile["weights"])]
                for profile in file["profiles"]]

    def test_in_order(self):
        self.spike()
        self.assertEqual(self.samples("--per-thread"), [
            [("main serve", 1_000_000), ("main compact", 200_000), ("main serve", 800_000)],
            [("help", 300_000)]])
        self.assertEqual(self.samples("--from=0.9", "--to=1.3", "-Pmain"),
                         [[("serve", 100_000), ("compact", 200_000), ("serve", 100_000)]])

    def test_thinning_changes_no_total(self):
        self.program("serve", "compact", "rare")
        thread = self.thread({"serve": 70, "compact": 29, "rare": 1})
        entries = [(1, 75_000, 100_000, 1, 25 * MS), (2, 25_000, 75_000, 1, 50 * MS),
                   (1, 0, 25_000, 1, 25 * MS)]
        self.write_timed((thread, timeline(0, 100_000, entries)), ms=100)
        self.assertEqual(self.samples(), [
            [("serve", 35_000), ("compact", 29_000), ("serve", 35_000), ("rare", 1000)]])


class Firefox(TimedCase, ViewCase):
    def profiler(self, *arguments, **options):
        return self.sh("node", PROFILER, *arguments, "--session=test",
                       env={"PROFILER_CLI_SESSION_DIR": str(self.dir / "s"),
                            "PROFILER_CLI_NO_SYMBOLICATE": "1"}, **options)

    def load(self, program):
        """Give the export to the profiler's daemon.  `load` waits only half a second for that to
        start, so its status says nothing."""
        self.need("node", PROFILER)
        self.addCleanup(self.profiler, "stop", status=None)
        self.profiler("load", self.export("firefox", program), status=None)
        for _ in range(60):
            result = self.profiler("thread", "list", "--json", status=None)
            if result.returncode == 0:
                return json.loads(result.stdout)["threads"]
            time.sleep(0.5)
        return self.fail(result.stderr)

    def self_samples(self, thread):
        said = self.profiler("thread", "functions", "--json", f"--thread={thread['threadHandle']}")
        return {row["nameWithLibrary"]: row["selfSamples"]
                for row in json.loads(said.stdout)["functions"] if row["selfSamples"]}

    def test_threads_processes_and_times(self):
        self.spike()
        self.write_timed(self.timed(("main doze", 0, 400, WAITING), ("main serve", 400, 500)),
                         ms=500, start_ms=1000, name="gmon.out.1", host="other")
        threads = self.load("a.out")
        self.assertEqual([(thread["name"], thread["cpuMs"] // 10) for thread in threads],
                         [("app", 199), ("helper", 29), ("app", 10)])
        self.assertEqual(len({thread["tid"] for thread in threads}), 3)
        self.assertEqual(len({thread["pid"] for thread in threads}), 2)
        self.assertEqual(self.self_samples(threads[0]), {"a.out!serve": 1800, "a.out!compact": 200})
        self.profiler("zoom", "push", "1.1,1.45")
        self.assertEqual(self.self_samples(threads[0]), {"a.out!serve": 250, "a.out!compact": 100})
        self.assertEqual(self.self_samples(threads[2]), {"a.out!doze": 300, "a.out!serve": 50})

    def test_a_real_run_whose_names_stay_text(self):
        program = self.hostile()
        report = self.report("--per-thread", program)
        busiest = max(report.threads, key=lambda thread: thread.self_seconds(HOSTILE["crunch"]))
        threads = {thread["tid"]: thread for thread in self.load(program)}
        self.assertIn(replaced(HOSTILE_THREAD), [thread["name"] for thread in threads.values()])
        samples = self.self_samples(threads[busiest.data["tid"]])
        self.assertSampled(samples[f"{program}!{escaped(HOSTILE['crunch'])}"] *
                           report.data["period_seconds"], busiest.self_seconds(HOSTILE["crunch"]))

    def test_filters_and_a_long_run(self):
        self.spike()
        threads = json.loads(self.mtgprof("--format=firefox", "--top=1").stdout)["threads"]
        self.assertEqual([thread["stringTable"] for thread in threads], [["serve (in a.out)"], []])
        self.write_timed(self.timed(("doze", 0, 10**7, WAITING)), ms=10**7, clock=1)
        file = json.loads(self.mtgprof("--format=firefox").stdout)
        self.assertEqual((file["meta"]["interval"], len(file["threads"][0]["samples"]["data"])),
                         (10, 10**6))
