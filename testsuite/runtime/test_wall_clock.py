"""Where a thread's elapsed time went: blocked, ready to run, in user mode and in the kernel; and the
CPUs that it could use."""

import os
import re

from scenario import Scenario, variants

WALL = {"MCOUNTMT_CLOCK": "wall"}


def row_of(report, name):
    (row,) = (row for row in report.data["functions"] if row["name"] == name)
    return row


class Ready(Scenario):
    def crowd(self, mode):
        """Three threads share one CPU.  Yields each with what it measured for itself."""
        own = self.figures(mode, env=WALL)
        threads = {it.data["name"]: it for it in self.report("--per-thread", "app").threads}
        for name in "t0", "t1", "t2":
            thread = threads[name]
            self.assertAlmostEqual(thread.seconds, thread.data["elapsed_seconds"], delta=0.002)
            self.assertGreaterEqual(thread.seconds, own[f"{name}_elapsed"])
            yield thread, {key: own[f"{name}_{key}"] for key in ("elapsed", "cpu", "ready")}

    def assertReady(self, thread, own, naps=0):
        """Beyond schedstat's figure there is only what a host took from a virtual machine, and the
        time outside the workload's stopwatch.  What no look saw is missing."""
        slack = (2 + 2 * naps) * self.run_fact("period_seconds")
        ready = thread.data["ready_seconds"]
        self.assertGreaterEqual(ready, own["ready"] - thread.data["unsampled_seconds"] - slack)
        self.assertLessEqual(ready, thread.seconds - own["cpu"] - 0.1 * naps + slack)

    def test_a_thread_adds_up_to_its_elapsed_time(self):
        self.cc("off_cpu.c")
        for thread, own in self.crowd("crowd"):
            self.assertReady(thread, own)
            self.assertGreater(row_of(thread, "crunch")["ready_seconds"], own["ready"] / 2)
            self.assertEqual(row_of(thread, "crunch")["waiting_seconds"], 0)
        text = self.mtgprof("app").stdout
        self.assertIn(f"\nReady:     {self.run_fact('ready_seconds'):.2f} s (", text)
        self.assertIn("  waiting    ready  running   waiting    ready  running  name\n", text)

    def test_ready_is_told_from_blocked(self):
        self.cc("off_cpu.c")
        for thread, own in self.crowd("mixed"):
            self.assertReady(thread, own, naps=4)
            self.assertBurned(row_of(thread, "nap")["waiting_seconds"], 0.4, stretches=4, handler=0,
                              slack=thread.data["unsampled_seconds"])

    def test_without_schedstat(self):
        app = self.cc("off_cpu.c")
        # The runtime looks for a file that is not there.
        code, count = re.subn(rb"schedstat\0", b"schedstax\0", app.read_bytes())
        self.assertEqual(count, 1)
        app.write_bytes(code)
        for thread, own in self.crowd("crowd"):
            self.assertReady(thread, own)
            self.assertGreater(row_of(thread, "crunch")["ready_seconds"], own["ready"] / 2)

    def test_cpu_clock_has_none(self):
        self.cc("off_cpu.c")
        self.quietly("crowd")
        self.assertEqual([self.report("app").data[key] for key in ("ready_seconds", "waiting_seconds")],
                         [0, 0])


class Kernel(Scenario):
    def test_user_and_system_time_are_the_kernels(self):
        self.cc("off_cpu.c")
        own = self.figures("kernel")
        report = self.report("--per-thread", "app")
        copier = self.report("--thread=copier", "app")
        for name, part in ("process", report), ("copier", report.threads[1]), ("copier", copier):
            for mode in "user", "system":
                self.assertClocked(part.data[f"{mode}_seconds"], own[f"{name}_{mode}"])
        split = "{user_seconds:.2f} s user, {system_seconds:.2f} s system".format(**report.data)
        self.assertRegex(self.mtgprof("app").stdout, rf"\nCPU: +{split}: \d+% is in the kernel")
        for option in "--imbalance", "--format=svg", "--format=dot", "--format=callgrind":
            self.assertIn(split, self.mtgprof(option, "app").stdout, option)


class Idle(Scenario):
    def test_idle_threads_do_not_bury_the_text_report(self):
        self.cc("off_cpu.c")
        self.quietly("server", env=WALL)
        report = self.report("--per-thread", "app")
        self.assertEqual([thread.data["idle"] for thread in report.threads],
                         [thread.data["name"] == "idle" for thread in report.threads])
        idle = report.total_seconds("await_request") + report.total_seconds("await_job")
        self.assertGreater(idle, 0.5)

        header, tables = self.mtgprof("-b", "--tree", "app").stdout.split("\n\n", 1)
        self.assertRegex(header, r"\nIdle: +3 threads .*\n.* s in .*poll.* from await_request\n"
                                 r".* await_job")
        shown, left_out = (float(re.search(pattern, header)[1])
                           for pattern in (r"app: (\S+) s", r"Those (\S+) s"))
        self.assertAlmostEqual(shown + left_out, report.own_seconds, delta=0.011)
        blocked = sum(row_of(report, name)["waiting_seconds"]
                      for name in ("await_request", "await_job"))
        self.assertTrue(blocked - 0.006 <= left_out <= idle + 0.006, (blocked, left_out, idle))
        for name in "crunch", "await_reply", "await_table":
            self.assertIn(name, tables)

        kept = self.mtgprof("--idle", "app").stdout
        self.assertNotIn("Idle:", kept)
        self.assertIn(f"app: {report.own_seconds:.2f} s", kept)


class Cpus(Scenario):
    def setUp(self):
        super().setUp()
        self.cpus = sorted(os.sched_getaffinity(0))
        if len(self.cpus) < 2:
            self.skipTest("needs two CPUs")
        if self.sh("unshare", "-m", "mount", "-t", "tmpfs", "none", ".", status=None).returncode:
            self.skipTest("needs a mount namespace")
        self.cc("off_cpu.c")

    def run_in(self, cgroups, files, cpus, *arguments):
        """Run on CPUS, where /proc lists CGROUPS and FILES are all that /sys/fs/cgroup holds."""
        (self.dir / "root").mkdir(exist_ok=True)
        for name, text in files.items():
            (self.dir / "root" / name).parent.mkdir(parents=True, exist_ok=True)
            self.put(f"root/{name}", text.encode() + b"\n")
        self.put("cgroups", cgroups.encode())
        script = ('mount --bind root /sys/fs/cgroup && mount --bind cgroups /proc/$$/cgroup && '
                  'exec "$@"')
        self.sh("unshare", "-m", "sh", "-c", script, "sh", "taskset", "-c", ",".join(map(str, cpus)),
                "./app", *arguments)

    def allowed(self):
        return self.report("app").data["cpus_allowed"]

    def test_pinned_threads_add_up(self):
        self.run_in("0::/\n", {}, self.cpus[:1])
        self.assertEqual(self.allowed(), 1)
        self.run_in("0::/\n", {}, self.cpus, "pinned")
        self.assertEqual(self.allowed(), 2)

    @variants({"apart": [1, 2], "together": [0, 1]})
    def test_pinned_processes_add_up(self, second, expected):
        self.cc("off_cpu.c", "-O2", "-pthread")
        self.mtgprof("--output=/dev/null", "--run", "--", "taskset", "-c", self.cpus[0], "sh", "-c",
                     f"./app crowd; taskset -c {self.cpus[second]} ./app kernel; true")
        self.assertEqual(self.report().data["cpus_allowed"], expected)

    @variants({
        "version_2": ["0::/a/b\n", {"a/cpu.max": "150000 100000", "a/b/cpu.max": "max 100000"}, 1.5],
        "least_of_two": ["0::/a/b\n", {"a/cpu.max": "15000 10000", "a/b/cpu.max": "500 1000"}, 0.5],
        "above_affinity": ["0::/\n", {"cpu.max": "900000 100000"}, 2],
        "version_1": ["3:cpuset:/\n2:cpu,cpuacct:/a\n0::/\n",
                      {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000",
                       "cpu/a/cpu.cfs_quota_us": "25000", "cpu/a/cpu.cfs_period_us": "50000"}, 0.5],
        "in_a_container": ["1:cpu:/docker/1f\n",
                           {"cpu/cpu.cfs_quota_us": "125000", "cpu/cpu.cfs_period_us": "100000"}, 1.25],
        "garbled": ["0::/", {"cpu.max": "5 0"}, 2]})
    def test_quota(self, cgroups, files, expected):
        self.run_in(cgroups, files, self.cpus[:2])
        self.assertEqual(self.allowed(), expected)
