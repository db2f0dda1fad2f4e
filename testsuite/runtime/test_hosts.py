"""Programs and tools that are hard on a profiler behave as they do without one."""

from harness import PROFILED
from scenario import PLAIN, STATIC, Scenario, variants

MODES = ["reset", "poll", "sigwait", "signalfd", "sigprof", "sigaltstack", "close", "least_stack",
         "cancel", "setgid"]
EVERYTHING_ON = {"MCOUNTMT_CLOCK": "wall", "MCOUNTMT_FLUSH": "0.05", "MCOUNTMT_RATE": "2000"}


class HardHosts(Scenario):
    def check_job(self):
        report = self.assertCalls({"job": 1, "step": 1000})
        self.assertGreater(report.total_seconds("job"), 0.15)  # a floor: the wall clock adds waits

    def test_the_workload_passes_unprofiled(self):
        self.cc("hard_hosts.c", *PLAIN)
        for mode in MODES:
            self.quietly(mode)

    @variants({"dynamic": [PROFILED, {}], "static": [STATIC, {}],
               "with_everything_on": [PROFILED, EVERYTHING_ON]})
    def test_host(self, flags, env):
        self.cc("hard_hosts.c", *flags)
        for mode in MODES:
            with self.subTest(mode=mode):
                self.forget_profiles()
                (self.app if env else self.quietly)(mode, env=env, timeout=60)
                self.check_job()
        self.assertEqual((self.dir / "untouched").read_bytes(), b"")

    @variants({"pg": ["-pg"], "instrumented": ["-finstrument-functions"]})
    def test_coroutine_on_2_kib(self, hook):
        self.cc_with_grid("tiny_coroutine.c", *PROFILED, "-Wl,-z,now", hook=hook)
        self.quietly()
        report = self.assertCalls({"coroutine": 2, "callee_999": 2})
        self.assertBurned(report.total_seconds("coroutine"), 0.4, stretches=2)

    def test_under_gdb(self):
        self.need("gdb")
        self.cc("hard_hosts.c")
        session = self.sh("gdb", "-nx", "-batch", "-ex", "run", "--args", "./app", "poll").stdout
        self.assertIn("exited normally", session)
        self.check_job()

    def test_under_valgrind(self):
        self.need("valgrind")
        self.cc("thread_times.c")
        result = self.sh("valgrind", "--quiet", "--error-exitcode=1", "./app", "long")
        self.assertEqual(result.stderr, "")
        self.assertGreater(self.assertCalls({"crunch": 3}).total_seconds("crunch"), 1)

    def test_own_signal_stack_under_valgrind(self):
        self.need("valgrind")
        self.cc("hard_hosts.c")
        errors = self.sh("valgrind", "--quiet", "./app", "sigaltstack").stderr
        # Valgrind objects to the workload's own look at a stack that a signal has used.
        self.assertEqual(errors.count("Invalid"), errors.count(": own_sigaltstack ("), errors)
        self.check_job()

    def test_foreign_threads_under_valgrind(self):
        self.need("valgrind")
        self.cc("thread_kinds.c")
        self.assertEqual(self.sh("valgrind", "--quiet", "./app", "timer").stderr, "")

    @variants({"gcc": ["gcc"], "clang": ["clang"]})
    def test_under_address_sanitizer(self, compiler):
        self.cc("hard_hosts.c", *PROFILED, "-fsanitize=address", compiler=compiler)
        self.quietly("poll")
        self.check_job()

    @variants({"gcc": ["gcc"], "clang": ["clang"]})
    def test_address_sanitizer_still_reports_a_crash(self, compiler):
        self.cc("endings.c", *PROFILED, "-fsanitize=address", compiler=compiler)
        result = self.app("crash", status=1, env={"ASAN_OPTIONS": "symbolize=0"})
        self.assertIn("AddressSanitizer: SEGV", result.stderr)
