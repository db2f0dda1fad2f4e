"""Profiling one phase of a program, or a live server."""

import errno
import os
import random
import signal
import subprocess
import time

from harness import PROFILED
from scenario import INSTRUMENTED, PAIR, STATIC, Scenario, variants

PAUSED = {"MCOUNTMT_PAUSED": "1"}


class Phases(Scenario):
    def assertPhases(self, phases, profile="gmon.out"):
        """The profile holds the calls and time of these phases, and of no others."""
        calls = {name: 2 * phases.count(name) for name in "abc"}
        report = self.assertCalls({**calls, "step": 2000 * len(phases)}, profile)
        self.assertClocked(report.seconds, 0.2 * len(phases), between=0.03 * len(phases))
        for name in "abc":
            self.assertBurned(report.total_seconds(name), 0.1 * calls[name], stretches=calls[name])

    @variants({
        "stop_and_start": ["a stop b start c", "ac"],
        "moncontrol": ["a moncontrol=0 b moncontrol=1 c", "ac"],
        "stops_do_not_nest": ["stop stop a start b start stop c", "b"],
        "reset": ["a reset b", "b"],
        "reset_while_stopped": ["a stop reset b start c", "c"],
        "second_monstartup": ["a monstartup b", "ab"],
        "mcleanup_writes_and_stops": ["a _mcleanup b _mcleanup", "a"],
        "mcleanup_needs_no_exit": ["a _mcleanup kill", "a"],
        "paused": ["a start b", "b", PAUSED],
        "paused_until_moncontrol": ["a moncontrol=1 b", "b", PAUSED],
        "dump_outlives_a_kill": ["a dump b kill", "a"],
        "controls_from_many_threads": ["meddle reset a", "a"],
    })
    def test(self, steps, recorded, env=None):
        self.cc("phases.c")
        self.quietly(*steps.split(), env=env, status=-signal.SIGKILL if "kill" in steps else 0)
        self.assertPhases(recorded)

    @variants({"static": STATIC, "instrumented": INSTRUMENTED, "fentry": [*PROFILED, "-mfentry"]})
    def test_pause_in_build(self, *flags):
        self.cc("phases.c", *flags)
        self.quietly("a", "start", "b", "stop", "c", env=PAUSED)
        self.assertPhases("b")

    def test_dumps_hold_what_came_before(self):
        self.cc("phases.c")
        self.assertEqual(self.quietly("a", "dump=one", "b", "dump=two", "reset", "c").stdout,
                         "0\n0\n")
        self.assertPhases("a", "one")
        self.assertPhases("ab", "two")
        self.assertPhases("c")

    def test_failed_dump_sets_errno(self):
        self.cc("phases.c")
        self.assertEqual(self.app("dump=absent/profile", "a").stdout, f"{errno.ENOENT}\n")
        self.assertPhases("a")


class Settings(Scenario):
    def test_bad_value_gets_one_line_and_the_default(self):
        self.cc("call_loop.c")
        bad = {"RATE": ["0", "10001", "-5", "fast", "100x", "9" * 30], "CLOCK": ["sun"],
               "GMON": ["cooked"], "PAUSED": ["perhaps"], "FLUSH": ["-1", "soon", "1x"],
               "DUMP_SIGNAL": ["KILL", "NOSUCH", "999"], "OUT": ["%z", "x" * 5000]}
        for name, values in bad.items():
            for value in values:
                with self.subTest(name=name, value=value[:20]):
                    self.forget_profiles()
                    result = self.app(2, 10, env={f"MCOUNTMT_{name}": value})
                    self.assertOneLine(result.stderr, f"MCOUNTMT_{name}")
                    self.assertEqual(self.assertCalls({"leaf": 20}).data["clock"], "cpu")


class Server(Scenario):
    def start(self, **env):
        server = subprocess.Popen(["./app"], cwd=self.dir, env={**os.environ, **env},
                                  stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.addCleanup(server.communicate)
        self.addCleanup(server.kill)
        return server

    def request(self, server):
        server.stdin.write(b"\n")
        self.assertEqual(server.stdout.readline(), b"served\n")

    def await_profile(self, calls):
        for _ in range(600):
            if (self.dir / "gmon.out").exists() and self.gprof("app").get("serve", (0, 0))[1] == calls:
                return
            time.sleep(0.05)
        self.fail(f"no profile with {calls} calls appeared")

    def test_dump_signal_writes_and_carries_on(self):
        self.cc("server.c")
        server = self.start(MCOUNTMT_DUMP_SIGNAL="USR2")
        for calls in (1000, 2000):
            self.request(server)
            server.send_signal(signal.SIGUSR2)
            self.await_profile(calls)
            self.assertCalls({"serve": calls})
        self.request(server)
        server.stdin.close()
        server.stdin = None
        self.assertEqual(server.wait(), 0)
        self.assertCalls({"serve": 3000})
        self.assertEqual(self.profiles(), PAIR)

    def test_flush_keeps_the_profile_fresh(self):
        self.cc("server.c")
        server = self.start(MCOUNTMT_FLUSH="1")
        for calls in (1000, 2000):
            self.request(server)
            self.await_profile(calls)

    def assertMatchingPair(self):
        report = self.assertCalls({"serve": 1000}, "gmon.out", "--per-thread")
        self.assertEqual(len(report.threads), 2, "the companion was not used")
        self.assertEqual(report.calls("heartbeat"), self.gprof("app")["heartbeat"][1])

    def test_kill_at_any_moment_leaves_a_matching_pair(self):
        self.cc("server.c")
        moments = random.Random(1)
        for _ in range(25):
            self.forget_profiles()
            server = self.start(MCOUNTMT_FLUSH="0.001")
            self.request(server)
            self.await_profile(1000)
            time.sleep(moments.uniform(0.005, 0.02))
            server.kill()
            server.wait()
            self.assertMatchingPair()
