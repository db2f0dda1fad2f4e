"""Every system call that came after Linux 3.10 fails with ENOSYS, and nothing is the worse."""

import os
import stat
import subprocess
import time
from dataclasses import replace
from pathlib import Path

from ports import I386
from runtime import test_endings, test_survival
from scenario import Scenario, each
from toolchain import figures, tool


class WithoutFilter(Scenario):
    """The runtime takes other paths under a seccomp filter, so here strace gives the errors."""

    def test_threads_are_timed_by_events(self):
        self.need("strace")
        self.need_events()
        self.cc("thread_times.c")
        # strace counts each thread's calls apart, so every first try fails and no second one.
        ran = self.sh("strace", "-f", "-o", "trace", "-e", "signal=none",
                      "-e", "trace=perf_event_open,close_range",
                      "-e", "inject=perf_event_open:error=EINVAL:when=1+2",
                      "-e", "inject=close_range:error=ENOSYS", "./app", "long")
        self.assertEqual(ran.stderr, "")
        for error in ("EINVAL", "ENOSYS"):
            self.assertRegex((self.dir / "trace").read_text(), f"{error}.*INJECTED")
        used = figures(ran.stdout)
        del used["process"]
        threads = {t.data["name"]: t for t in self.report("--per-thread", "app").threads}
        for name, seconds in used.items():
            self.assertEqual(threads[name].data["sampler"], "perf_event")
            self.assertSampled(threads[name].total_seconds("crunch"), seconds)


class OldKernel(test_survival.Confined):
    def use(self, machine):
        if machine == "i386":
            self.need(*I386.needs)
            self.target = I386.target()
        self.target = replace(self.target, runner=(tool("old_kernel"),))

    def build(self):
        self.cc("confined.c")
        (self.dir / "jail").mkdir()

    @each("x86_64", "i386")
    def test_profile_is_written_with_no_descriptors_left(self, machine):
        self.use(machine)
        self.build()
        self.check("no_descriptors")

    @each("x86_64", "i386")
    def test_profile_is_written_after_root_is_dropped(self, machine):
        if os.geteuid() != 0:
            self.skipTest("needs root")
        self.use(machine)
        self.build()
        self.check("chroot", "setuid")

    @each("x86_64", "i386")
    def test_fifo_is_spared(self, machine):
        self.use(machine)
        self.cc("call_loop.c")
        os.mkfifo(self.dir / "gmon.out")
        self.assertOneLine(self.app(1, 1).stderr, "gmon.out")
        self.assertTrue(stat.S_ISFIFO((self.dir / "gmon.out").lstat().st_mode))

    @each("x86_64", "i386")
    def test_files_are_told_apart(self, machine):
        """By inode for descriptor 2, and by age for what an exec left."""
        self.use(machine)
        test_endings.Endings.test_complaint_spares_data_on_descriptor_2(self)
        self.forget_profiles()
        self.assertRegex(self.app("exec_self").stderr, r"gmon.out.exec1\n.*gmon.out.exec2\n$")
        self.assertCalls({"job": 2}, "gmon.out.exec2")

    def test_fexecve(self):
        self.use("x86_64")
        self.cc("libc_uses.c")
        self.assertEqual(self.quietly("fexecve", "/bin/echo", "ran").stdout, "ran\n")
        self.assertCalls({"job": 1})

    def test_helper_has_none_of_the_descriptors(self):
        self.use("x86_64")
        self.build()
        with subprocess.Popen([*self.target.runner, "./app", "pause"], cwd=self.dir,
                              env={**os.environ, "MCOUNTMT_FLUSH": "0.01"},
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE) as app:
            while not (self.dir / "gmon.out").exists():
                self.assertIsNone(app.poll())
                time.sleep(0.01)
            tasks = Path(f"/proc/{app.pid}/task")
            # The helper is the first thread after the main one.
            helper = tasks / os.listdir(tasks)[1]
            self.assertEqual((helper / "comm").read_text(), "mcountmt\n")
            self.assertEqual(os.listdir(helper / "fd"), [])
            self.assertLessEqual({"0", "1", "2"}, set(os.listdir(tasks / str(app.pid) / "fd")))
