"""The profile is written, whole and in its place, whatever the program has done to itself."""

import os
import platform
import signal
import subprocess
import time
from pathlib import Path

from harness import PRELOAD, PROFILED, WORKLOADS
from scenario import PAIR, STATIC, Scenario, each, variants
from toolchain import BUILD, compiled

LINKS = {"dynamic": PROFILED, "static": STATIC}
FULL = os.environ.get("STRESS") == "full"


class Confined(Scenario):
    def build(self, *flags):
        self.cc(compiled("confined.c", "-O2", "-pg", f"-I{self.target.prefix}/include"), *flags)
        (self.dir / "jail").mkdir()

    def check(self, *steps, status=0, first=()):
        """One job before the steps and one after are in a pair of files, and nothing is said."""
        with self.subTest(steps=steps, first=first):
            self.forget_profiles()
            self.quietly(*first, "job", *steps, "job", *["term"] * bool(status), status=status)
            self.assertEqual((self.profiles(), os.listdir(self.dir / "jail")), (PAIR, []))
            report = self.assertCalls({"job": 2, "main": 1}, "gmon.out", "--per-thread")
            self.assertBurned(report.total_seconds("job"), 0.1, stretches=2)
            self.assertEqual(report.threads[0].data["name"], "app")

    def check_children(self, output):
        children = output.split()
        self.assertEqual(len(self.profiles()), 2 + 2 * len(children))
        for calls, child in enumerate(children, 1):
            self.assertCalls({"serve": calls}, f"gmon.out.{child}")

    def start(self, *steps):
        """Run the app up to its step "pause"."""
        app = subprocess.Popen(["./app", *steps], cwd=self.dir, stdin=subprocess.PIPE,
                               stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        self.addCleanup(app.__exit__, None, None, None)
        self.assertEqual(app.stdout.readline(), "\n")
        return app


class Descriptors(Confined):
    @variants(LINKS)
    def test_none_left(self, *flags):
        self.build(*flags)
        self.check("no_descriptors")
        self.check("no_descriptors", first=["alone"])
        self.check("no_descriptors", status=-signal.SIGTERM)

    def test_none_allowed(self):
        self.build()
        self.assertOneLine(self.app("limit_of_zero").stderr, "Too many open files; .* not written")

    @variants(LINKS)
    def test_snapshots_take_none_of_the_program(self, *flags):
        self.build(*flags)
        self.check("dumps")


class Filters(Confined):
    """A seccomp filter that kills for what only the side thread needs."""

    def test_of_the_program(self):
        self.build()
        self.check("no_clone")

    def test_that_came_with_the_process(self):
        self.build()
        self.check(first=["alone", "no_close_range", "again"])
        self.check("no_descriptors", first=["alone", "no_acct", "again"])


class Litter(Confined):
    @variants(LINKS)
    def test_child_in_a_scratch_directory(self, *flags):
        self.build(*flags)
        self.check_children(self.quietly("scratch").stdout)

    def test_children_that_were_forked_in_one(self):
        self.build()
        self.check_children(self.quietly("cd=jail", "children", "cd=..").stdout)

    def test_children_follow_a_parent_that_ends_elsewhere(self):
        self.build()
        children = self.quietly("children", "cd=jail", "scratch").stdout.split()
        self.assertEqual((self.profiles(), len(self.profiles("jail"))), ([], 2 + 2 * 5))
        for child, calls in zip(children, (1, 2, 3, 4, 1)):
            self.assertCalls({"serve": calls}, f"jail/gmon.out.{child}")

    @each("MCOUNTMT_OUT", "GMON_OUT_PREFIX")
    def test_descendants_under_run_with(self, variable):
        self.mtgprof("--run", "--", "sh", "-c", "mkdir q; cd q; ls; cd ..; rmdir q",
                     env={variable: "chosen"})
        self.assertFalse((self.dir / "q").exists())


class Rights(Confined):
    def setUp(self):
        super().setUp()
        if os.geteuid() != 0:
            self.skipTest("needs root")

    def keeper_of(self, app):
        [keeper] = [pid for path in Path(f"/proc/{app.pid}/task").glob("*/children")
                    for pid in path.read_text().split()]
        return Path("/proc", keeper)

    @variants(LINKS)
    def test_dropped(self, *flags):
        self.build(*flags)
        for steps in ("setuid", "seteuid", "setreuid", "setresuid", "chroot", "bad_chroot",
                      "chroot setuid no_descriptors dump"):
            self.check(*steps.split())
        self.check("chroot", "setuid", status=-signal.SIGTERM)

    @variants(LINKS)
    def test_no_other_access_is_kept(self, *flags):
        self.build(*flags)
        self.assertRegex(self.app("setuid", "inspect").stderr, "^mcountmt: chosen.out: Permission")
        self.assertEqual([name for name in os.listdir(self.dir) if "chosen" in name], [])
        self.assertEqual([(self.dir / name).stat().st_mode & 0o022 for name in PAIR], [0, 0])

    @variants(LINKS)
    def test_children_forked_afterwards(self, *flags):
        self.build(*flags)
        self.check_children(self.quietly("chroot", "setuid", "children").stdout)

    def test_daemon_outlives_the_first_process(self):
        self.build()
        daemon = int(self.quietly("setuid", "daemon", "job").stdout)
        self.assertCalls({"job": 1}, f"gmon.out.{daemon}")

    def test_daemon_leaves_nothing_in_its_first_process_group(self):
        self.build()
        with subprocess.Popen(["./app", "setuid", "daemon", "pause", "job"], cwd=self.dir,
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
                              start_new_session=True) as app:
            daemon = int(app.stdout.readline())
            self.assertEqual(app.wait(), 0)
            self.assertRaises(ProcessLookupError, os.killpg, app.pid, signal.SIGKILL)
            app.communicate()
        self.assertCalls({"job": 1}, f"gmon.out.{daemon}")

    def test_first_process_of_a_new_namespace_is_the_programs(self):
        if subprocess.run(["unshare", "--pid", "true"], capture_output=True).returncode:
            self.skipTest("may not make a PID namespace")
        self.build()
        self.app("sandbox")
        self.app("alone", "no_acct", "again", "sandbox")

    def test_directory_that_it_cannot_write_to(self):
        self.build()
        self.assertOneLine(self.app("cd=jail", "setuid", "job").stderr,
                           f"Permission denied; the profile is in {self.dir}/gmon.out$")
        self.assertCalls({"job": 1})

    def test_flushes_and_a_chosen_path(self):
        self.build()
        (self.dir / "out").mkdir()
        self.quietly("chroot", "setuid", "job",
                     env={"MCOUNTMT_OUT": "out/%e.out", "MCOUNTMT_FLUSH": "0.01"})
        self.assertEqual(sorted(os.listdir(self.dir / "out")), ["app.out", "mtapp.out"])
        self.assertCalls({"job": 1}, "out/app.out")

    def test_link_made_afterwards_leads_the_keeper_nowhere(self):
        self.build()
        (self.dir / "out").mkdir()
        os.environ["MCOUNTMT_OUT"] = "out/gmon.out"
        self.addCleanup(os.environ.pop, "MCOUNTMT_OUT")
        app = self.start("setuid", "pause")
        (self.dir / "out").rename(self.dir / "moved")
        (self.dir / "out").symlink_to("jail")
        app.communicate()
        self.assertEqual((self.profiles("moved"), self.profiles("jail")), (PAIR, []))

    def test_under_a_filter(self):
        self.build()
        self.check("setuid", first=["alone", "no_acct", "again"])
        self.assertOneLine(self.app("alone", "no_shmget", "again", "setuid").stderr, "not written")

    def test_drop_past_libc_gets_one_line(self):
        self.build()
        self.assertOneLine(self.app("raw_setuid").stderr, "Permission denied; .* not written")

    def test_keeper_holds_nothing_of_the_program_and_ends_with_it(self):
        self.build()
        app = self.start("setuid", "pause")
        keeper = self.keeper_of(app)
        self.assertEqual(len(os.listdir(keeper / "fd")), 1)  # the executable
        app.communicate()
        self.assertFalse(keeper.exists())

    def test_keeper_is_not_left_to_the_next_program(self):
        self.build()
        self.dir.chmod(0o755)
        self.assertEqual(self.quietly("job", "setuid", "exec").stdout, "")
        self.assertCalls({"job": 1})

    def test_keeper_ends_after_a_kill(self):
        self.build()
        app = self.start("setuid", "pause", "kill")
        keeper = self.keeper_of(app)
        app.communicate()
        for _ in range(1200):
            try:
                if ") Z " in (keeper / "stat").read_text():
                    return
            except OSError:
                return
            time.sleep(0.05)
        self.fail("the keeper lives on")

    def test_killed_keeper_costs_one_line(self):
        self.build()
        app = self.start("setuid", "pause")
        os.kill(int(self.keeper_of(app).name), signal.SIGKILL)
        self.assertOneLine(app.communicate()[1], "the profile was not written")
        self.assertEqual(app.returncode, 0)

    def test_children_do_not_wait_for_a_killed_keeper(self):
        self.build()
        app = self.start("setuid", "pause", "children")
        os.kill(int(self.keeper_of(app).name), signal.SIGKILL)
        # They would give up on a silent one only after 20 s.
        self.assertEqual(app.communicate(timeout=19)[1].count("the profile was not written"), 5)
        self.assertEqual(app.returncode, 0)


class Together(Confined):
    @variants(LINKS)
    def test_one_run_wins_whole(self, *flags):
        self.build(*flags)
        for trial in range(600 if FULL else 30):
            if trial % 2:
                self.forget_profiles()
            reader, writer = os.pipe()
            runs = [subprocess.Popen(["./app", "pause"], cwd=self.dir, stdin=reader, text=True,
                                     stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
                    for _ in range(2 + trial % 3)]
            for run in runs:
                run.stdout.readline()
            os.close(reader)
            os.close(writer)
            self.assertEqual([run.communicate()[0] for run in runs], [""] * len(runs))
            self.assertEqual(self.profiles(), PAIR)
            [process] = self.report("--per-process", "app").data["processes"]
            self.assertIn(process["pid"], [run.pid for run in runs])


class Go(Scenario):
    def build(self, *flags, imports=()):
        self.need("go")
        self.put("returns.go", (WORKLOADS / "returns.go").read_bytes())
        self.put("more.go", b"package main\n", *(b'import _ "%s"\n' % name for name in imports))
        self.sh("go", "build", "-o", "app", *flags, "returns.go", "more.go",
                env={"GOCACHE": str(BUILD / "test-cache/go"), "CGO_ENABLED": "1",
                     "GOPATH": str(self.dir / "go"), "GOFLAGS": "-buildvcs=false"})

    @variants({"with_net": [], "linked_by_gcc": ["-ldflags=-linkmode=external"]})
    def test_dynamic_program(self, *flags):
        if platform.machine() != "x86_64":
            self.skipTest("needs x86-64")
        self.build(*flags, imports=[] if flags else [b"net"])
        report = self.report("--run", "--", "./app")
        self.assertGreaterEqual(report.seconds, 0.27)
        self.assertSampled(report.self_seconds("main.work"), 0.3)
        self.forget_profiles()
        self.quietly(7, status=7, env={"LD_PRELOAD": str(PRELOAD)})
        self.assertSampled(self.report("app").self_seconds("main.work"), 0.3)

    def test_program_without_libc_is_left_alone(self):
        self.build("-ldflags=-buildmode=pie")
        self.assertOneLine(self.app(7, status=7, env={"LD_PRELOAD": str(PRELOAD)}).stderr,
                           "does not use libc")


class Preloaded(Scenario):
    def test_python_that_confines_itself(self):
        if os.geteuid() != 0:
            self.skipTest("needs root")
        (self.dir / "jail").mkdir()
        script = ("import os, time\nos.chroot('jail'); os.chdir('/'); os.setuid(65534)\n"
                  "while time.process_time() < 0.3: sum(range(100000))")
        self.assertGreater(self.report("--run", "--", "/usr/bin/python3", "-c", script).seconds, 0.25)
