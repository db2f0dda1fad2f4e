"""Every ending leaves a profile, and is the ending that it would have been."""

import os
import resource
import signal
from pathlib import Path

from harness import PROFILED
from scenario import PAIR, PLAIN, STATIC, Scenario, variants
from toolchain import measure

LINKS = {"dynamic": PROFILED, "static": STATIC}
FATAL = ["HUP", "INT", "QUIT", "ILL", "TRAP", "ABRT", "BUS", "FPE", "USR1", "SEGV", "USR2", "PIPE",
         "ALRM", "TERM", "XCPU", "XFSZ", "VTALRM", "PROF", "SYS"]
TERM = int(signal.SIGTERM)

# The arguments of endings.c, and the status that follows: negative for a signal.
ENDINGS = [
    (["return"], 0), (["exit_in_thread"], 3), (["pthread_exit"], 0), (["_exit"], 4),
    (["_Exit"], 5), (["quick_exit"], 6), (["exec"], 7), (["abort"], -signal.SIGABRT),
    (["crash"], -signal.SIGSEGV), (["overflow"], -signal.SIGSEGV),
    (["overflow_in_thread"], -signal.SIGSEGV), (["broken_pipe"], -signal.SIGPIPE),
    (["handled", TERM], 0), (["handled", int(signal.SIGSEGV)], 0), (["ignored", TERM], 0),
    (["reraised", TERM], -TERM), (["one_shot", TERM], -TERM), (["sysv", TERM], -TERM),
    (["sigset", TERM], -TERM),
]


def start_afresh(core_limit=0):
    """The test runner may itself have been started with signals ignored, or no stack limit."""
    for name in FATAL:
        signal.signal(signal.Signals[f"SIG{name}"], signal.SIG_DFL)
    for kind, limit in ((resource.RLIMIT_CORE, core_limit), (resource.RLIMIT_STACK, 1 << 20)):
        resource.setrlimit(kind, (limit, limit))


class Endings(Scenario):
    def check(self, arguments, status, env=None):
        with self.subTest(arguments=arguments):
            self.forget_profiles()
            self.quietly(*arguments, status=status, env=env, preexec_fn=start_afresh, timeout=60)
            self.assertEqual(self.profiles(), PAIR)
            self.assertBurned(self.assertCalls({"job": 1}).total_seconds("job"), 0.1, most=0.03)

    @variants(LINKS)
    def test_ending(self, *flags):
        self.cc("endings.c", *flags)
        for arguments, status in ENDINGS:
            self.check(arguments, status)

    @variants(LINKS)
    def test_fatal_signal(self, *flags):
        self.cc("endings.c", *flags)
        for number in (int(signal.Signals[f"SIG{name}"]) for name in FATAL):
            self.check(["default", number], -number)

    @variants(LINKS)
    def test_helper_thread_keeps_no_process_alive(self, *flags):
        self.cc("endings.c", *flags)
        self.check(["pthread_exit"], 0, env={"MCOUNTMT_FLUSH": "100"})

    def test_signal_ignored_by_the_parent_stays_ignored(self):
        self.cc("endings.c")
        self.sh("nohup", "./app", "inherited")
        self.assertCalls({"job": 1})

    def test_profile_goes_to_the_directory_current_at_exit(self):
        self.cc("endings.c")
        self.quietly("moved")
        self.assertEqual((self.profiles(), self.profiles("inner")), ([], PAIR))

    def test_deleted_directory_gives_way_to_the_first(self):
        self.cc("endings.c")
        self.assertOneLine(self.app("deleted").stderr, "gmon.out")
        self.assertCalls({"job": 1})

    def test_flushes_leave_nothing_in_a_directory_visited(self):
        self.cc("endings.c")
        self.quietly("visit", env={"MCOUNTMT_FLUSH": "0.01"})
        self.assertCalls({"job": 2})

    def test_failed_flushes_get_one_line(self):
        self.cc("phases.c")
        result = self.app("a", "b", "kill", status=-signal.SIGKILL,
                          env={"MCOUNTMT_FLUSH": "0.01", "MCOUNTMT_OUT": "absent/gmon.out"})
        self.assertOneLine(result.stderr, "absent/gmon.out: No such file")

    def test_complaint_spares_data_on_descriptor_2(self):
        self.cc("endings.c")
        self.quietly("data_on_2")
        self.assertEqual((self.dir / "two").read_text(), "")
        self.quietly("log_on_2")
        self.assertOneLine((self.dir / "two").read_text(), "^mcountmt: gmon.out")

    def test_profiles_from_before_an_exec_are_kept(self):
        self.cc("endings.c")
        self.assertRegex(self.app("exec_self").stderr, r"gmon.out.exec1\n.*gmon.out.exec2\n$")
        for name, calls in (("gmon.out.exec1", 1), ("gmon.out.exec2", 2), ("gmon.out", 1)):
            report = self.assertCalls({"job": calls}, name)
            self.assertClocked(report.seconds, 0.1 * calls, between=0.03)
        self.quietly("exec", status=7)
        self.quietly("return")
        self.assertEqual(len(self.profiles()), 6)

    def test_core_dump_shows_the_crash(self):
        self.need("gdb")
        pattern = Path("/proc/sys/kernel/core_pattern").read_text(encoding="utf-8")
        if not pattern.startswith("core") or resource.getrlimit(resource.RLIMIT_CORE)[1] == 0:
            self.skipTest("needs core files in the current directory")
        for flags in (PLAIN, PROFILED):
            self.cc("endings.c", *flags)
            status = measure("./app", "crash", cwd=self.dir,
                             preexec_fn=lambda: start_afresh(1 << 28))["status"]
            self.assertTrue(os.WCOREDUMP(int(status)))
            [core] = self.dir.glob("core*")
            trace = self.sh("gdb", "-nx", "-batch", "-ex", "bt", "-ex", "p $_siginfo.si_code",
                            "app", core).stdout
            self.assertRegex(trace, r"#0 .* crash \(\)\n#1 .* main \(\)\n\$1 = 1\n")
            core.unlink()
