"""A fatal signal or _exit stops every thread at once, though a profile is still to be written."""

import os
import signal

from harness import PROFILED
from scenario import PAIR, PLAIN, STATIC, Scenario, variants

RUNS = 1000 if os.environ.get("STRESS") == "full" else 10
TERM = -signal.SIGTERM
STATUSES = {"kill": TERM, "blocking": TERM, "group": TERM, "sigqueue": -signal.SIGRTMAX,
            "pthread_kill": -signal.SIGUSR1, "abort": -signal.SIGABRT, "crash": -signal.SIGSEGV,
            "in_kernel": -signal.SIGUSR1, "_exit": 4, "sigwait": 0}


class SuddenEnd(Scenario):
    def check_silent(self, mode, env=None):
        self.assertEqual(self.quietly(mode, status=STATUSES[mode], env=env, timeout=60).stdout, "")

    def test_the_workload_is_silent_unprofiled(self):
        self.cc("sudden_end.c", *PLAIN)
        for mode in STATUSES:
            self.check_silent(mode)

    @variants({"dynamic": PROFILED, "static": STATIC})
    def test_stress(self, *flags):
        self.cc("sudden_end.c", *flags)
        for mode in STATUSES:
            with self.subTest(mode=mode):
                for _ in range(RUNS):
                    self.forget_profiles()
                    self.check_silent(mode)
                    self.assertEqual(self.profiles(), PAIR)
                self.assertCalls({"job": 1})

    def test_stress_while_waits_are_sampled(self):
        self.cc("sudden_end.c")
        for _ in range(3 * RUNS):
            self.forget_profiles()
            self.check_silent("kill", {"MCOUNTMT_CLOCK": "wall", "MCOUNTMT_RATE": "10000"})
            self.assertEqual(self.profiles(), PAIR)


class Latecomers(Scenario):
    """What happens while the profile is written comes too late to change the ending."""

    MODES = ("signal", "handler", "crash", "other_exit")

    def test_the_workload_ends_well_unprofiled(self):
        self.cc("latecomer.c", *PLAIN)
        for mode in self.MODES:
            self.quietly(mode)

    @variants({"dynamic": PROFILED, "static": STATIC})
    def test_status_stays(self, *flags):
        self.cc("latecomer.c", *flags)
        for mode in self.MODES:
            with self.subTest(mode=mode):
                self.forget_profiles()
                self.quietly(mode)
                self.assertCalls({"job": 1})
