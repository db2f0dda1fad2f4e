"""A failure costs data and one line of explanation, never the program or an earlier profile."""

import errno
import itertools
import os
import resource

from harness import PROFILED
from scenario import PAIR, Scenario, calls_to, each, variants

FAILURES = {"mmap": errno.ENOMEM, "mremap": errno.ENOMEM, "timer_create": errno.EAGAIN,
            "open": errno.EMFILE, "write": errno.ENOSPC, "rename": errno.EIO}
CALLS = 6000
NOBODY = 65534


class Scarcity(Scenario):
    def setUp(self):
        super().setUp()
        self.cc_with_grid("scarce.c", *PROFILED, "-no-pie")
        self.quietly()
        self.earlier = self.contents()

    def contents(self):
        return {name: (self.dir / name).read_bytes() for name in self.profiles()}

    def restore(self):
        self.forget_profiles()
        for name, data in self.earlier.items():
            (self.dir / name).write_bytes(data)

    def check_outcome(self, message):
        """There is a whole pair: the earlier one, a complete one, or one that shows its loss."""
        self.assertEqual(self.profiles(), PAIR)
        report = self.report("--per-thread", "app")
        self.assertTrue(report.threads, "the companion does not match gmon.out")
        calls = calls_to(report, "callee_")
        self.assertLessEqual(calls, CALLS)
        is_earlier = self.contents()["gmon.out"] == self.earlier["gmon.out"]
        if calls < CALLS:
            self.assertTrue(report.data["notes"], "calls were lost without a word")
        if calls < CALLS or report.data["notes"] or (is_earlier and message):
            self.assertRegex(message, "^mcountmt: ", report.data["notes"])
        if not message:
            self.assertNotEqual(self.contents(), self.earlier, "nothing was written or said")
            self.assertEqual(self.gprof("app")["callee_999"][1], 6)
            self.assertIn("work", [thread.data.get("start") for thread in report.threads])
        self.assertLessEqual(len(message.splitlines()), 1, message)
        return report

    @each(*FAILURES)
    def test_each_call_fails_in_turn(self, call):
        for turn in itertools.count(1):
            with self.subTest(turn=turn):
                self.restore()
                result = self.sh(*self.denying(call, FAILURES[call], turn, turn), "./app",
                                 timeout=60)
                self.check_outcome(result.stderr)
            if (self.dir / "denied").read_text() == "0\n":
                break
        self.assertGreater(turn, 1, f"the runtime never calls {call}")

    @each(*FAILURES)
    def test_calls_fail_for_good(self, call):
        for turn in (1, 2, 3, 5, 8, 13):
            with self.subTest(turn=turn):
                self.restore()
                message = self.sh(*self.denying(call, FAILURES[call], turn), "./app",
                                  timeout=60).stderr
                self.assertLessEqual(len(message.splitlines()), 2, message)
                self.check_outcome("".join(message.splitlines()[-1:]))

    @each("descriptors", "memory", "file_size")
    def test_low_limit_of(self, limit):
        self.check_outcome(self.app(limit).stderr)

    def test_no_room_for_a_timer(self):
        message = self.app(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_SIGPENDING, (0, 0)))
        report = self.check_outcome(message.stderr)
        self.assertEqual(calls_to(report, "callee_"), CALLS)
        self.assertTrue(report.data["notes"])
        self.assertGreater(report.self_seconds("<unsampled>"), 0.035)

    def test_read_only_directory(self):
        self.dir.chmod(0o555)
        self.addCleanup(self.dir.chmod, 0o700)
        result = self.app(**({"user": NOBODY} if os.geteuid() == 0 else {}))
        self.assertOneLine(result.stderr, "gmon.out")
        self.assertEqual(self.contents(), self.earlier)


class Safety(Scenario):
    @variants({"existing": [True], "dangling": [False]})
    def test_nothing_is_written_through_a_symlink(self, exists):
        self.cc("call_loop.c")
        victim = self.dir / "victim"
        if exists:
            victim.write_text("precious")
        for name in PAIR:
            self.forget_profiles()
            (self.dir / name).symlink_to(victim)
            self.app(1, 10)
            self.assertEqual(victim.exists() and victim.read_text(), exists and "precious")

    def test_setuid_program_obeys_no_variable(self):
        if os.geteuid() != 0 or os.statvfs(self.dir).f_flag & os.ST_NOSUID:
            self.skipTest("needs root, and a directory that allows setuid")
        program = self.cc_with_grid("scarce.c")
        for path in (self.dir, program):
            os.chown(path, NOBODY, NOBODY)
        program.chmod(0o4700)
        self.quietly(status=42, env={
            "GMON_OUT_PREFIX": "gmon.prefix", "MCOUNTMT_OUT": "gmon.pattern",
            "MCOUNTMT_PAUSED": "1", "MCOUNTMT_CLOCK": "wall", "MCOUNTMT_RATE": "bad",
            "MCOUNTMT_GMON": "bad", "MCOUNTMT_FLUSH": "bad", "MCOUNTMT_DUMP_SIGNAL": "bad",
            "PMI_RANK": "1", "PMI_SIZE": "2"})
        self.assertEqual(self.profiles(), PAIR)
        self.assertEqual(self.assertCalls({"work": 2}).data["clock"], "cpu")
