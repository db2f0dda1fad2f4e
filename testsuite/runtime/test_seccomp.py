"""A program that confines itself runs as it does unprofiled, and the profile says what it lacks."""

import os
import re
import signal
import subprocess

from harness import PROFILED, SOURCE
from ports import I386
from scenario import PAIR, PLAIN, STATIC, Scenario, each, variants
from toolchain import tool

LINKS = {"dynamic": PROFILED, "static": STATIC}
HELPERS = {"MCOUNTMT_CLOCK": "wall", "MCOUNTMT_FLUSH": "0.01"}
FULL = os.environ.get("STRESS") == "full"


class Seccomp(Scenario):
    def run_steps(self, *steps, launcher=(), env=None):
        self.forget_profiles()
        result = self.sh(*launcher, "./app", *steps, env=env)
        self.assertEqual(result.stdout, "done\n")
        return result.stderr

    def call_numbers(self):
        macros = self.sh("gcc", "-E", "-dM", "-include", "sys/syscall.h", "-", input="").stdout
        return dict(re.findall(r"__NR_(\w+) (\d+)", macros))

    def check_whole(self, *steps, **options):
        self.assertEqual(self.run_steps("job", *steps, "job", **options), "")
        self.assertEqual(self.profiles(), PAIR)
        report = self.assertCalls({"job": 2, "step": 2000})
        self.assertBurned(report.total_seconds("job"), 0.2, stretches=2)

    @variants(LINKS)
    def test_profile_is_whole_without_files(self, *flags):
        self.cc("sandbox.c", *flags)
        self.check_whole("signals")
        self.check_whole("read_only")

    def test_on_i386(self):
        self.need(*I386.needs)
        self.target = I386.target()
        self.cc("sandbox.c")
        self.check_whole("signals")

    def test_filter_on_top_of_others(self):
        self.cc("sandbox.c")
        self.check_whole("no_9999", "no_9999", "signals")
        self.check_whole("signals", launcher=[tool("refuse_events"), "allow"])

    @variants(LINKS)
    def test_time_is_unsampled_where_no_handler_may_return(self, *flags):
        self.cc("sandbox.c", *flags)
        self.run_steps("job", "memory", "job", "job", "job")
        report = self.assertCalls({"job": 4})
        self.assertRegex("".join(report.data["notes"]), "seccomp filter is <unsampled>")
        self.assertEqual(report.data["losses"]["filtered_threads"], 1)
        self.assertGreater(report.self_seconds("<unsampled>"), 0.2)

    @variants(LINKS)
    def test_profile_ends_at_a_filter_that_leaves_nothing(self, *flags):
        self.cc("sandbox.c", *flags)
        for steps in ["bare", "job"], ["strict"]:
            self.assertOneLine(self.run_steps("job", *steps), "end here.*seccomp")
            report = self.assertCalls({"job": 1, "step": 1000})
            self.assertRegex("".join(report.data["notes"]), "ends early.*seccomp")

    @each("bare", "memory", "signals")
    def test_filter_for_all_threads(self, kind):
        self.cc("sandbox.c")
        for _ in range(100 if FULL else 2):
            for env in {"MCOUNTMT_RATE": "10000"}, HELPERS:
                self.run_steps("spinners", kind, "job", "stop", env=env)
                self.assertCalls({"main": 1, "job": int(kind != "bare")})

    @each("bare", "memory", "signals", "read_only")
    def test_fatal_signal_still_kills(self, kind):
        self.cc("sandbox.c")
        with subprocess.Popen(["./app", kind, "pause"], cwd=self.dir, stdout=subprocess.PIPE,
                              stderr=subprocess.DEVNULL) as app:
            self.assertEqual(app.stdout.readline(), b"\n")
            app.terminate()
            self.assertEqual(app.wait(), -signal.SIGTERM)

    @variants(LINKS)
    def test_program_is_still_confined(self, *flags):
        self.cc("sandbox.c", *flags)
        for kind in "memory", "signals":
            self.app(kind, "offend", status=-signal.SIGSYS)

    def test_filter_that_came_with_the_process(self):
        numbers = self.call_numbers()
        self.cc("sandbox.c", *PLAIN, output="plain")
        self.cc("sandbox.c")

        def launcher(*names):
            return ["./plain", *(f"no_{numbers[name]}" for name in names), "exec"]

        self.check_whole(launcher=launcher("process_vm_readv", "getrusage", "sigaltstack",
                                           "getppid"))
        message = self.run_steps("job", launcher=launcher("timer_create", "perf_event_open"))
        self.assertOneLine(message, "not sampled .seccomp")
        self.assertCalls({"step": 1000})

    @each("bare", "signals", "read_only")
    def test_under_mtgprof_run(self, kind):
        self.cc("sandbox.c")
        result = self.mtgprof("--output=report", "--run", "./app", "job", kind, "job")
        self.assertEqual((result.stdout, self.profiles()), ("done\n", PAIR))
        self.assertCalls({"step": 1000 if kind == "bare" else 2000})

    def test_child_that_confines_itself(self):
        self.cc("sandbox.c")
        self.assertEqual(self.run_steps("step", "fork", "signals", "job"), "")
        self.assertCalls({"step": 1})
        self.assertCalls({"step": 1000}, self.profiles()[1])

    def test_each_of_the_runtimes_calls_in_turn(self):
        """Unless the program dies of the filter unprofiled too, it runs, and leaves a profile."""
        names = {name for path in (SOURCE / "runtime").rglob("*.c")
                 for name in re.findall(r"\bSYS\((\w+)", path.read_text())}
        numbers = self.call_numbers()
        self.cc("sandbox.c", *PLAIN, output="plain")
        self.cc("sandbox.c")
        survived = 0
        for name in sorted(names & numbers.keys() | {"rt_sigreturn"}):
            steps = [f"no_{numbers[name]}", "step", *["thread", "fork", "job"] * FULL, "brief"]
            if self.app(*steps, program="plain", status=None).returncode == 0:
                with self.subTest(name):
                    self.run_steps(*steps)
                    self.assertLessEqual(set(PAIR), set(self.profiles()))
                    survived += 1
        self.assertGreater(survived, 30)
