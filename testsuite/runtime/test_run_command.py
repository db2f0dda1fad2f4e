"""mtgprof --run: one profile of all that a command starts, and the truth about the rest."""

import fcntl
import json
import os
import re
import resource
import signal
import subprocess
import sys

from harness import MTGPROF, WORKLOADS, Report
from scenario import PAIR, PLAIN, STATIC, Scenario, each

POOL = """
import ctypes, multiprocessing, sys
library = ctypes.CDLL("./walk.so")
def walk(steps):
    return library.walk(steps)
if __name__ == "__main__":
    pool = multiprocessing.get_context(sys.argv[1]).Pool(3)
    assert sum(pool.map_async(walk, [1000] * 40).get(120)) == 40000
    getattr(pool, sys.argv[2])()
    pool.join()
"""


class RunCase(Scenario):
    def setUp(self):
        super().setUp()
        (self.dir / "tmp").mkdir()
        self.env = {"TMPDIR": str(self.dir / "tmp")}

    def run_command(self, *command, **options):
        """The report, and standard error."""
        result = self.mtgprof("--format=json", "--output=report", "--run", "--", *command,
                              env=self.env, **options)
        self.assertEqual(os.listdir(self.dir / "tmp"), [])
        if result.returncode:
            return None, result.stderr
        self.last_report = Report(json.loads((self.dir / "report").read_text()))
        return self.last_report, result.stderr

    def start(self, *command, **options):
        return subprocess.Popen([MTGPROF, "--format=json", *command], cwd=self.dir, text=True,
                                env={**os.environ, **self.env}, stdin=subprocess.PIPE, **options)


class Whole(RunCase):
    def test_script_leaves_one_pair_and_nothing_before(self):
        self.cc("family.c", *PLAIN, "-pg")
        report, said = self.run_command(
            "sh", "-c", "./app work 5 | ./app work 60; ./app brief 3; ls -A >listing")
        self.assertEqual([report.calls("work"), report.calls("prepare"), said], [65, 3, ""])
        self.assertEqual((self.dir / "listing").read_text().split(), ["app", "listing", "tmp"])
        self.assertEqual(self.profiles(), PAIR)
        self.assertEqual(self.report("app").calls("work"), 65)

    def test_time_before_the_runtime_starts_counts_once(self):
        self.cc("family.c")
        report, _ = self.run_command("./app", "burn_and_exec")
        self.assertGreaterEqual(report.seconds, 0.05)
        self.assertLess(report.seconds, 0.09)
        report, _ = self.run_command("./app", "load_slowly")
        self.assertGreaterEqual(report.seconds, 0.05)

    def test_gnu_gprof_gets_every_process_of_the_commands_executable(self):
        self.cc("family.c")
        self.run_command("env", "./app", "descend")
        self.assertCalls({"work": 4321})

    def test_static_child_with_the_runtime(self):
        self.cc("family.c", *STATIC)
        self.assertEqual(self.run_command("sh", "-c", "./app work 7; true")[0].calls("work"), 7)

    def test_child_that_has_become_another_user(self):
        self.need("setpriv")
        if os.geteuid() != 0:
            self.skipTest("needs root")
        self.cc("family.c", *STATIC)
        self.dir.chmod(0o755)
        report, _ = self.run_command("setpriv", "--reuid=65534", "./app", "work", 7)
        self.assertEqual(report.calls("work"), 7)

    def test_make(self):
        self.need("make", "gcc")
        sources = ["family", "children", "call_loop", "phases"]
        self.put("Makefile", f"all: {'.o '.join(sources)}.o\nVPATH = {WORKLOADS}\n"
                 "CC = gcc\nCFLAGS = -O2 -D_GNU_SOURCE\n".encode())
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        report, _ = self.run_command("make", "-s", "-j2")
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        programs = [os.path.basename(row["executable"])
                    for row in self.report("--per-process").data["processes"]]
        self.assertEqual((programs.count("cc1"), programs.count("make")), (4, 1))
        self.assertLess(report.seconds,
                        after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
        self.assertGreater(report.total_seconds("main"), 0)
        # cc1 has an unwind table of many thousand entries, and each must be found.
        self.assertLess(report.data["cut_samples"] + report.data["inferred_samples"],
                        report.data["samples"] / 4)
        self.assertEqual(self.profiles(), PAIR)

    @each("fork_close", "fork_terminate", "spawn_terminate", "forkserver_close")
    def test_python_pool(self, manner):
        self.cc("pool_extension.c", "-O2", "-pg", "-fPIC", "-shared", output="walk.so")
        self.put("pool.py", POOL.encode())
        report, _ = self.run_command(sys.executable, "pool.py", *manner.split("_"))
        self.assertEqual([report.calls("walk"), report.calls("take_step")], [40, 40000])
        self.assertEqual(self.profiles(), PAIR)

    def test_two_runs_in_one_directory(self):
        """The first reads its profile only after the second has replaced the files."""
        self.cc("family.c")
        os.mkfifo(self.dir / "old")
        self.run_command("./app", "work", 1)
        old = (self.dir / "mtgmon.out").read_bytes()
        with self.start("--gnu", "--format=text", "-b", "-p", "--output=old", "--run", "./app",
                        "work", "111") as first:
            while (self.dir / "mtgmon.out").read_bytes() == old and first.poll() is None:
                os.sched_yield()
            self.assertEqual(self.run_command("./app", "work", 222)[0].calls("work"), 222)
            self.assertRegex((self.dir / "old").read_text(), r" 111 .* work\n")
        self.assertCalls({"work": 222})

    def test_interrupt_after_the_command_loses_no_profile(self):
        """The directory's lock keeps mtgprof waiting, with its files still under hidden names."""
        self.cc("family.c")
        directory = os.open(self.dir, os.O_RDONLY)
        self.addCleanup(os.close, directory)
        fcntl.flock(directory, fcntl.LOCK_EX)
        with self.start("--output=report", "--run", "./app", "work", "9") as process:
            while not self.profiles() and process.poll() is None:
                os.sched_yield()
            process.send_signal(signal.SIGTERM)
            fcntl.flock(directory, fcntl.LOCK_UN)
        self.assertEqual((self.profiles(), os.listdir(self.dir / "tmp")), (PAIR, []))
        self.assertCalls({"work": 9})

    def test_pattern_names_the_profile(self):
        self.cc("family.c")
        self.env["MCOUNTMT_OUT"] = "%e-%r-%%"
        self.run_command("./app", "work", 2)
        self.assertCalls({"work": 2}, "app-0-%")

    @each("gcc", "clang")
    def test_address_sanitizer(self, compiler):
        self.cc("call_loop.c", *PLAIN, "-pg", "-fsanitize=address", compiler=compiler)
        self.assertEqual(self.run_command("./app", 2, 500)[0].calls("leaf"), 1000)


class Messages(RunCase):
    def assertUnseen(self, said, seconds):
        unseen, total = map(float, re.search(r"([\d.]+) s of the command's ([\d.]+) s", said).groups())
        self.assertGreaterEqual(unseen, seconds - 0.03)
        self.assertLessEqual(unseen, total)

    def test_static_child_is_named(self):
        self.cc("family.c", *PLAIN, "-static")
        _, said = self.run_command("sh", "-c", "./app burn; true")
        self.assertRegex(said, r"/app: left no profile of at least [\d.]+ s; a static program")
        self.assertUnseen(said, 0.4)

    def test_daemon_is_named_and_leaves_nothing_later(self):
        self.cc("family.c")
        with self.start("--output=report", "--run", "./app", "linger", stdout=subprocess.PIPE,
                        stderr=subprocess.PIPE) as process:
            self.assertEqual(process.wait(), 0)
            _, said = process.communicate()
        self.assertRegex(said, r"/app: still running, so its 0\.(2[89]|3\d) s")
        self.assertUnseen(said, 0.3)
        self.assertNotIn("mcountmt:", said)
        self.assertEqual((self.profiles(), os.listdir(self.dir / "tmp")), (PAIR, []))

    def test_full_disk(self):
        self.cc("family.c")
        if self.sh("unshare", "-m", "mount", "-t", "tmpfs", "none", "tmp", status=None).returncode:
            self.skipTest("needs to mount a tmpfs")
        said = self.sh("unshare", "-m", "sh", "-c", "mount -t tmpfs -o size=4k none tmp; "
                       'echo >tmp/filler; exec "$0" --run ./app work', MTGPROF, env=self.env,
                       status=1).stderr
        self.assertOneLine(said, "tmp: No space left on device, so 1 process left no profile")

    def test_limit_on_file_size(self):
        self.cc("family.c")
        _, said = self.run_command("sh", "-c", "ulimit -f 0; exec ./app work", status=1)
        self.assertOneLine(said, "File too large, so 1 process left no profile; raise ulimit -f")

    def test_killed_command(self):
        _, said = self.run_command("sh", "-c", "kill -9 $$", status=1)
        self.assertOneLine(said, "sh: Killed, before it wrote a profile")

    def test_profile_that_cannot_take_its_place_is_kept(self):
        self.cc("family.c")
        (self.dir / "gmon.out").mkdir()
        said = self.mtgprof("--run", "./app", "work", 3, env=self.env).stderr
        self.assertCalls({"work": 3}, re.search("Is a directory; the profile is in (.*)", said)[1])

    def test_suggested_command_works_in_a_shell(self):
        program, stem = "it's $a b", "p[1] *'"
        self.cc("family.c", output=program)
        for rank in "01":
            self.app("work", 4, program=program,
                     env={"MCOUNTMT_OUT": stem, "PMI_RANK": rank, "PMI_SIZE": "2"})
        said = self.mtgprof(program, stem, status=1).stderr
        words = re.search("type: mtgprof (.*)", said)[1]
        report = json.loads(self.sh("sh", "-c", f'"$0" --format=json {words}', MTGPROF).stdout)
        self.assertEqual(Report(report).calls("work"), 8)

    def test_output_that_shares_a_file_with_the_report(self):
        for command, mixed in ("echo hello", True), ("true", False):
            said = self.sh("sh", "-c", f'"$0" --run {command} >both', MTGPROF).stderr
            self.assertEqual("use --output" in said, mixed, said)
