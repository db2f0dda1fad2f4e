"""Bad input and bad usage get a message that names the cause and the remedy; and --run."""

import os
import re
import signal
import subprocess

import made_up
from gprof_text import flat_table
from harness import MTGPROF, PREFIX, PROFILED, Case
from made_up_run import RunCase


class Messages(Case):
    def assertRefused(self, pattern, *arguments):
        result = self.mtgprof(*arguments, status=1)
        self.assertEqual(result.stdout, "")
        self.assertRegex(result.stderr, rf"\Amtgprof: {pattern}.*\n\Z")

    def assertWarned(self, pattern, *arguments):
        """Returns the flat profile, which must still be there."""
        result = self.mtgprof(*arguments)
        self.assertRegex(result.stderr, f"(?m)^mtgprof: {pattern}")
        return flat_table(result.stdout)


class RealFiles(Messages):
    def setUp(self):
        super().setUp()
        self.cc("call_loop.c", *PROFILED, "-Wl,--build-id")
        self.app(1, 1000)

    def cut(self, name):
        (self.dir / name).write_bytes((self.dir / name).read_bytes()[:-3])

    def test_missing(self):
        self.assertRefused("a.out: No such file.*name the program that ran", "a.out")
        self.assertRefused("absent: No such file.*build with -pg -lmcountmt", "app", "absent")
        (self.dir / "empty").mkdir()
        self.assertRefused("empty: no profile in this directory; name", "app", "empty")
        (self.dir / "mtgmon.out").unlink()
        self.assertEqual(self.assertWarned("mtgmon.out: missing.*keep it beside", "app")["leaf"][2],
                         1000)
        self.assertRefused("--thread: a profile without its companion", "--thread=1", "app")
        self.assertWarned("gmon.out: .* has no threads; link with", "--per-thread", "app")
        self.assertWarned("gmon.out: .* has no stacks; link with", "--tree", "app")

    def test_truncated(self):
        self.cut("mtgmon.out")
        self.assertEqual(
            self.assertWarned("mtgmon.out: damaged or cut short; .*again", "app")["leaf"][2], 1000)
        self.assertRefused("mtgmon.out: damaged or cut short; run", "app", "mtgmon.out")
        self.cut("gmon.out")
        self.assertRefused("gmon.out: offset 0x[0-9a-f]+: .*cut short; run the program again", "app")
        (self.dir / "gmon.out").write_bytes(b"")
        self.assertRefused("gmon.out: the file is empty; check for a full disk", "app")

    def test_foreign(self):
        (self.dir / "notes").write_text("These are no profile, and no program either.\n" * 9)
        self.assertRefused("notes: .*; name the gmon.out", "app", "notes")
        self.assertRefused("app: .*; name the gmon.out", "app", "app")
        self.assertRefused("gmon.out: .*the compiled program comes first", "gmon.out")
        self.cc("call_loop.c", "-c", output="app.o")
        self.assertRefused("app.o: not a linked program", "app.o")
        (self.dir / "notes").rename(self.dir / "mtgmon.out")
        self.assertWarned("mtgmon.out: not a companion file", "app")

    def test_stripped(self):
        self.need("strip")
        self.sh("strip", "app")
        self.assertIn("<app>", self.assertWarned("app: no symbols.*name the unstripped", "app"))
        (self.dir / "mtgmon.out").unlink()
        self.assertRefused("app: no symbols, as it was stripped; name the unstripped", "app")

    def test_rebuilt(self):
        self.cc("call_loop.c", *PROFILED, "-O0", "-Wl,--build-id")
        self.assertRefused("app: rebuilt.*its build ID differs; run it again", "app")

    def test_rebuilt_with_no_build_id(self):
        self.cc("call_loop.c", *PROFILED, "-Wl,--build-id=none")
        self.app(1, 1000)
        self.cc("call_loop.c", *PROFILED, "-O0", "-Wl,--build-id=none")
        self.assertRefused("app: rebuilt.*another size; run it again", "app")

    def test_rebuilt_under_glibc(self):
        self.cc("call_loop.c", "-O2", "-pg", "-pthread")
        self.app(1, 1000)
        self.cc("call_loop.c", "-O0", "-pg", "-pthread")
        self.assertWarned("gmon.out: .*if that was rebuilt, run it again", "app")

    def test_stale_companion_is_not_believed(self):
        self.cc("call_loop.c", "-O2", "-pg", "-pthread")
        self.app(1, 77)
        self.assertEqual(self.assertWarned("mtgmon.out: stale.*ignored.*again", "app")["leaf"][2], 77)

    def test_report_destroys_no_input(self):
        before = {path: path.read_bytes() for path in self.dir.iterdir()}
        for name in "app", "gmon.out", "mtgmon.out":
            self.assertRefused(f"{name}: a program or profile", f"--output={name}", "app")
        self.assertEqual({path: path.read_bytes() for path in self.dir.iterdir()}, before)


class MadeUpFiles(Messages, RunCase):
    def setUp(self):
        super().setUp()
        self.program("main", "leaf")
        self.write(self.thread({"main leaf": 100}, {"main leaf": 1}))

    def test_no_calls(self):
        self.write(self.thread({"main leaf": 100}))
        self.assertEqual(self.assertWarned("gmon.out: no calls.*compile with -pg")["leaf"][1], 0.1)

    def test_no_samples(self):
        made_up.profile(self.dir / "idle", self.at, {}, {("main", "leaf"): 4})
        self.assertEqual(self.assertWarned("idle: no samples.*more work", "a.out", "idle")["leaf"][2], 4)

    def test_children_are_suggested_where_the_parent_did_little(self):
        (self.dir / "gmon.out.123").touch()
        self.write(self.thread({"main leaf": 8}, {"main leaf": 1}))
        self.assertWarned(r"gmon.out: hardly any CPU time.*children, type: mtgprof a.out gmon.out\*")
        self.write(self.thread({"main leaf": 200}, {"main leaf": 1}))
        self.text()

    def test_no_lines(self):
        self.assertWarned("a.out: no line numbers; compile with -g", "--by=line")

    def test_two_clocks(self):
        self.write(self.thread({"main": 100}), name="wall", clock=1)
        self.assertRefused("wall: taken on another MCOUNTMT_CLOCK", "a.out", "gmon.out", "wall")

    def test_output_that_cannot_be_written(self):
        self.assertRefused("absent/report: No such file", "--output=absent/report")
        self.assertRefused("/dev/full: No space left on device; the report is not whole",
                           "--output=/dev/full")

    def test_usage(self):
        for options, pattern in {
                "--nonsense": "--nonsense: unknown", "-U": "-U: unknown", "--top": "--top: needs an",
                "--top=-1": "--top: '-1' is not a whole", "--tree=1": "--tree: takes no",
                "--threshold=x": "--threshold: 'x' is not a percentage",
                "--threshold=101": "--threshold: nothing", "--format=xml": "--format: 'xml' is none",
                "--by=day": "--by: 'day' is none of program, object", "--gnu --tree": "--gnu cannot be used",
                "--tree --format=json": "--tree is a section", "--run": "--run: the program comes",
                "--diff-exe=x": "--diff-exe needs --diff", "-O prof": "-O: ",
                "--prefix-map=x": "--prefix-map: 'x' is not OLD=NEW"}.items():
            self.assertRefused(pattern, *options.split())

    def test_manual_has_every_option_and_json_field(self):
        manual = (PREFIX / "share/man/man1/mtgprof.1").read_text().replace("\\-", "-")
        options = re.findall(r"(?<![\w-])--?[a-zA-Z][a-z-]*", self.text("--help"))
        self.assertGreater(len(options), 80)
        fields = []
        for view in (["-l", "--per-thread", "--per-process"], ["--imbalance"], ["--diff=gmon.out"]):
            fields += re.findall(r'"(\w+)":', self.mtgprof("--format=json", *view).stdout)
        fields += self.mtgprof("--format=csv", "--per-thread").stdout.split()[0].split(",")
        self.assertEqual({word for word in options + fields
                          if not re.search(rf"(?:[ \"\n]|\\fB){word}(?![\w-])", manual)}, set())


class Run(Messages):
    def run_report(self, *command, **options):
        return self.mtgprof("-b", "-p", "--run", "--", *command, **options)

    def test_counts_of_a_program_built_for_glibc(self):
        self.cc("call_loop.c", "-O2", "-pg", "-pthread")
        self.assertEqual(flat_table(self.run_report("./app", 4, 250_000).stdout)["leaf"][2], 10**6)
        self.assertEqual(len(self.report("--per-thread", "app").threads), 5)

    def test_linked_runtime_counts_once(self):
        self.cc("call_loop.c")
        self.assertEqual(flat_table(self.run_report("./app", 2, 500).stdout)["leaf"][2], 1000)

    def test_uninstrumented_program_is_sampled(self):
        self.cc("call_loop.c", "-O2", "-pthread")
        result = self.mtgprof("--output=report", "--format=folded", "--run", "./app", 2, 100_000_000)
        self.assertIn("no calls were counted", result.stderr)
        self.assertIn(";worker", (self.dir / "report").read_text())

    def test_profile_goes_where_the_user_says(self):
        self.cc("call_loop.c", "-O2", "-pg", "-pthread")
        for env in {"MCOUNTMT_OUT": "%e-%p.prof"}, {"GMON_OUT_PREFIX": "run"}:
            self.assertEqual(flat_table(self.run_report("./app", 1, 9, env=env).stdout)["leaf"][2], 9)
        self.assertEqual([len(list(self.dir.glob(name))) for name in ("app-*", "run.*", "gmon*")],
                         [1, 1, 0])

    def test_words_and_input_reach_the_program_and_failure_is_told(self):
        result = self.run_report("bash", "-c", 'read -r x; echo "$x $0 $1"; exit 3', "-b", "@x",
                                 input="typed\n")
        self.assertTrue(result.stdout.startswith("typed -b @x\nProfile of "), result.stdout)
        self.assertIn("bash: exited with status 3", result.stderr)

    def test_old_profile_is_not_taken_for_the_new(self):
        self.cc("call_loop.c", "-O2", "-pg", "-pthread")
        self.run_report("./app", 1, 9)
        self.cc("call_loop.c", "-O2", "-pthread", "-static")
        self.assertRefused("./app: left no profile; a static", "--run", "./app", 1, 9)
        self.assertIn("./absent: cannot be run", self.run_report("./absent", status=1).stderr)

    def test_children_are_in_the_report(self):
        self.cc("call_loop.c", "-O2", "-pg", "-pthread")
        report = self.report("--run", "bash", "-c", "./app 1 30000000; true")
        self.assertEqual(report.calls("leaf"), 30_000_000)

    def test_signal_ends_in_a_report(self):
        with subprocess.Popen([MTGPROF, "--run", "cat"], cwd=self.dir, text=True,
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                              stderr=subprocess.PIPE) as process:
            print("ready", file=process.stdin, flush=True)
            process.stdout.readline()
            os.kill(process.pid, signal.SIGTERM)
            self.assertIn("Flat profile", process.stdout.read())
            self.assertIn("the program ended by signal 15", process.stderr.read())
        self.assertEqual(process.returncode, 0)
