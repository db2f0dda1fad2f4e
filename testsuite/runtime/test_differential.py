"""Installed programs give the same results with the runtime preloaded as without it."""

import json
import os
import shutil
import signal
from pathlib import Path

from harness import PRELOAD, WORKLOADS
from scenario import Scenario, variants

FULL = os.environ.get("STRESS") == "full"
PYTHON = "/usr/bin/python3"

# For each of Python's modules, those of its tests that neither sleep long nor race a clock.
QUICK = {
    "signal": {
        "GenericTests": "", "RaiseSignalTest": "",
        "PosixTests": "getsignal valid_signals setting_signal_handler_to_none_raises_error "
                      "keyboard_interrupt_exit_code",
        "WakeupSignalTests": "signum pending",
        "PendingSignalsTests": "sigpending pthread_kill sigwaitinfo sigtimedwait_poll "
                               "pthread_sigmask pthread_sigmask_valid_signals "
                               "pthread_kill_main_thread"},
    "threading": {
        "ThreadTests": "various_ops various_ops_small_stack various_ops_large_stack foreign_thread "
                       "is_alive_after_fork main_thread_after_fork_from_nonmain_thread "
                       "dummy_thread_after_fork",
        "ThreadJoinOnShutdown": "3_join_in_forked_from_thread reinit_tls_after_fork",
        "ThreadingExceptionTests": "recursion_limit"},
    "subprocess": {
        "ProcessTestCase": "call_seq communicate cwd executable stdout_stderr_pipe "
                           "stdin_devnull nonexisting_with_pipes",
        "POSIXProcessTestCase": "run_abort terminate kill send_signal restore_signals preexec "
                                "start_new_session close_fds pass_fds close_fds_0_1 "
                                "exception_bad_executable shell_string"},
}
WHOLE = {"signal": ["signal", "threadsignals"], "threading": ["threading", "thread"],
         "subprocess": ["subprocess"]}

MAKEFILE = """\
parts = $(addsuffix .part,1 2 3 4 5 6)
all: $(parts); @cat $^ | sort -n | tail -n 1; ls /proc/self/fd; $(MAKE) -s inner
inner:; @echo level $(MAKELEVEL) $(shell echo of $$((6 * 7)))
%.part:; @seq $*0000 >$@
fails:; @exit 3
crashes:; @kill -SEGV $$$$
absent:; @./absent
interrupted:; @echo half >$@; kill -TERM $$PPID; exec sleep 100
"""


class Differential(Scenario):
    def setUp(self):
        super().setUp()
        # Some programs change their user.
        self.dir.chmod(0o755)
        self.out = self.dir / "out"
        self.out.mkdir()
        self.out.chmod(0o777)
        self.preload = {"LD_PRELOAD": shutil.copy(PRELOAD, self.dir),
                        "MCOUNTMT_OUT": str(self.out / "gmon.%e.%p")}

    def observe(self, command, env):
        """All that a user sees of COMMAND, which works in an empty directory."""
        work = self.dir / "work"
        shutil.rmtree(work, ignore_errors=True)
        work.mkdir()
        result = self.sh(*command, env=env, cwd=work, status=None)
        files = {path.name: path.read_bytes() for path in work.iterdir()}
        return result.returncode, result.stdout, result.stderr, files

    def assertSame(self, *command, status=0, env=None):
        plain = self.observe(command, env)
        self.assertEqual(plain[0], status, plain)
        self.assertEqual(self.observe(command, {**(env or {}), **self.preload}), plain)
        return plain[1]

    def assertProfiled(self, program):
        program = Path(shutil.which(program)).resolve()
        profiles = list(self.out.glob(f"gmon.{program.name}.*"))
        self.assertGreater(self.report(program, profiles[0]).seconds, 0)

    def python_outcomes(self, tests, env):
        run = self.sh(PYTHON, WORKLOADS / "outcomes.py", "outcomes", *tests, env=env, timeout=1800,
                      preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        return json.loads((self.dir / "outcomes").read_text()), run.stderr

    @variants({name: [name] for name in QUICK})
    def test_python(self, subject):
        self.need(PYTHON, "/usr/share/doc/libpython3.11-testsuite")
        tests = [f"test.test_{module}" for module in WHOLE[subject]] if FULL else [
            f"test.test_{subject}.{group}{method}" for group, names in QUICK[subject].items()
            for method in [f".test_{name}" for name in names.split()] or [""]]
        plain, errors = self.python_outcomes(tests, {})
        self.assertGreaterEqual(list(plain.values()).count("passed"), 0.8 * len(plain), errors)
        self.assertTrue(FULL or "failed" not in plain.values(), errors)
        profiled, errors = self.python_outcomes(tests, self.preload)
        self.assertEqual(profiled.items() ^ plain.items(), set(), errors)
        self.assertProfiled(PYTHON)

    def test_make(self):
        self.put("Makefile", MAKEFILE.encode())
        env = {"MAKEFILES": str(self.dir / "Makefile"), "MAKEFLAGS": "", "MAKELEVEL": ""}
        self.assertRegex(self.assertSame("make", "-j3", "all", env=env),
                         r"(?s)^60000\n.*level 1 of 42\n$")
        for target in "fails", "crashes", "absent":
            self.assertSame("make", target, status=2, env=env)
        self.assertSame("make", "interrupted", status=-signal.SIGTERM, env=env)
        self.assertProfiled("make")

    def test_go(self):
        """The go command is a dynamically linked Go program, and runs others."""
        self.need("go")
        source = self.dir / self.put("bad.go", b"package main\nfunc main() { x := }\n")
        env = {"GOCACHE": str(self.dir / "cache"), "GOPATH": str(self.dir / "go"), "GOPROXY": "off"}
        self.assertIn("runtime\n", self.assertSame("go", "list", "-deps", "fmt", env=env))
        self.assertIn("func Sort", self.assertSame("go", "doc", "sort.Sort", env=env))
        self.assertSame("go", "fmt", source, status=1, env=env)
        self.assertSame("go", "unknown", status=2, env=env)
        self.assertProfiled("go")
