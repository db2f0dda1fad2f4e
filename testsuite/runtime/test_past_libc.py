"""Programs that go to the kernel past libc, or must have one thread, behave and count as ever."""

import os
import re

from harness import PRELOAD, PROFILED
from ports import I386
from scenario import INSTRUMENTED, PLAIN, STATIC, Scenario, each, variants

LINKS = {"dynamic": PROFILED, "static": STATIC}
HELPERS = {"MCOUNTMT_CLOCK": "wall", "MCOUNTMT_FLUSH": "0.01"}


def check_child_on_a_new_stack(case, *flags):
    """The workload checks how its children end.  test_ports.py runs this on the other ports."""
    case.cc("new_stack.c", *flags)
    case.app()
    case.assertCalls({"start": 4})


class Children(Scenario):
    @variants(LINKS)
    def test_child_on_a_new_stack(self, *flags):
        check_child_on_a_new_stack(self, *flags)

    @variants({**LINKS, "instrumented": INSTRUMENTED})
    def test_child_has_a_profile_of_its_own(self, *flags):
        self.cc("past_libc.c", *flags)
        for way in "_Fork", "syscall", "raw":
            with self.subTest(way):
                child = int(self.quietly("fork", way).stdout)
                self.assertCalls({"step": 7, "job": 0})
                report = self.assertCalls({"step": 1000, "scale": 1}, f"gmon.out.{child}")
                self.assertBurned(report.total_seconds("job"), 0.1)

    def test_child_of_a_paused_program_stays_paused(self):
        self.cc("past_libc.c")
        child = int(self.quietly("fork", "raw", env={"MCOUNTMT_PAUSED": "1"}).stdout)
        self.assertEqual(self.report("app", f"gmon.out.{child}").calls("step"), 0)

    def test_time_of_a_child_without_hooks_is_not_lost(self):
        self.cc("past_libc.c", *PLAIN)
        for way, row in ("syscall", "job"), ("_Fork", "<unsampled>"):
            child = int(self.quietly("fork", way, env={"LD_PRELOAD": str(PRELOAD)}).stdout)
            self.assertBurned(self.report("app", f"gmon.out.{child}").total_seconds(row), 0.1)


class Calls(Scenario):
    @variants(LINKS)
    def test_raw_threads_lose_no_call(self, *flags):
        self.cc("past_libc.c", *flags)
        made = int(self.quietly("raw_threads").stdout)
        self.assertCalls({"race": 3, "step": made})

    @variants(LINKS)
    def test_endings_by_syscall(self, *flags):
        self.cc("past_libc.c", *flags)
        for mode, status in ("exit_group", 3), ("execve", 1):
            self.forget_profiles()
            self.quietly(mode, status=status)
            self.assertCalls({"step": 1000})


class Helpers(Scenario):
    @variants(LINKS)
    def test_fork_in_a_signal_handler(self, *flags):
        self.cc("past_libc.c", *flags)
        self.quietly("fork_in_handler", env=HELPERS)
        self.assertGreaterEqual(self.report("app").calls("fork_now"), 40)

    def test_on_i386(self):
        """There a thread's TLS is given by a descriptor."""
        self.need(*I386.needs)
        self.target = I386.target()
        self.cc("past_libc.c")
        self.quietly("fork_in_handler", "await", env=HELPERS)
        child = int(self.quietly("fork", "raw", env=HELPERS).stdout)
        self.assertCalls({"step": 1000}, f"gmon.out.{child}")

    @variants(LINKS)
    def test_namespaces(self, *flags):
        if self.sh("unshare", "--user", "true", status=None).returncode:
            self.skipTest("needs user namespaces")
        self.cc("past_libc.c", *flags)
        for mode in "unshare", "setns":
            self.quietly(mode, "await", env=HELPERS)

    @variants(LINKS)
    def test_no_thread_stays_root(self, *flags):
        if os.geteuid() != 0:
            self.skipTest("needs root")
        self.dir.chmod(0o777)
        self.cc("past_libc.c", *flags)
        # On the tick, no side thread is in the middle of opening an event.
        statuses = self.app("setuid", "await", env={**HELPERS, "MCOUNTMT_SAMPLER": "tick"}).stdout
        self.assertEqual(set(re.findall(r"^Uid:\t(\d+)", statuses, re.M)), {"65534"})
        self.assertGreaterEqual(statuses.count("\nUid:"), 3)


class KernelTime(Scenario):
    @variants({**LINKS, "static_i386": [*STATIC, "-m32"]})
    def test_belongs_to_the_caller_of_syscall(self, *flags):
        if "-m32" in flags:
            self.need(*I386.needs)
            self.target = I386.target()
        self.cc("past_libc.c", *flags)
        used = self.figures("turns")
        report = self.report("app")
        self.assertSampled(report.total_seconds("in_kernel"), used["kernel"])
        self.assertLess(report.data["overhead_seconds"], used["kernel"] / 4)

    @each("default", "tick")
    def test_is_unsampled_where_a_sample_could_break_a_call(self, sampler):
        self.cc("past_libc.c")
        self.need("strace")
        old_kernel = ["setarch", "--uname-2.6"]
        trace = self.sh(*old_kernel, "strace", "-Xraw", "-etimer_create", "./app").stderr
        self.assertRegex(trace, r"timer_create\((-3|0xfffffffd)\b")  # the clock of user ticks
        output = self.sh(*old_kernel, "./app", "turns", env={"MCOUNTMT_SAMPLER": sampler}).stdout
        used = {name: float(value) for name, value in map(str.split, output.splitlines())}
        report = self.report("app")
        self.assertSampled(report.total_seconds("in_user_mode"), used["user"])
        self.assertSampled(report.self_seconds("<unsampled>"), used["kernel"])
        self.assertRegex("".join(report.data["notes"]), "time in the kernel, which is <unsampled>")
