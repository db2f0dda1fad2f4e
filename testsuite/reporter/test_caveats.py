"""Where a report could mislead, mtgprof says so."""

import json
import os
import shutil

from encoders import CUT
from harness import PROFILED
from made_up_run import RunCase
from scenario import Scenario


class Caveats(Scenario):
    def setUp(self):
        super().setUp()
        self.cc("call_loop.c", *PROFILED, "-g")

    def said(self, *arguments, **options):
        return self.mtgprof(*arguments, **options).stderr

    def job(self, size, directory="."):
        (self.dir / directory).mkdir(exist_ok=True)
        for rank in range(size):
            self.app(1, 10, env={"PMI_RANK": str(rank), "PMI_SIZE": str(size)},
                     cwd=self.dir / directory)

    def test_ranks_of_an_earlier_job_and_missing_ranks(self):
        self.job(4)
        self.assertNotIn("ranks", self.said("app", "."))
        self.assertIn("only 2 of the job's 4 ranks", self.said("app", "gmon.out.r0", "gmon.out.r3"))
        self.job(2)
        self.assertIn("jobs of 2 and of 4 ranks", self.said("app", "."))

    def test_diff_of_unlike_sides(self):
        self.job(2, "old")
        self.job(2, "new")
        self.assertNotIn("side", self.said("--diff=old", "app", "new"))
        self.assertIn("the old side has 1 processes and the new one 2",
                      self.said("--diff=old/gmon.out.r0", "app", "new"))
        self.assertIn("the same run", self.said("--diff=new", "app", "new"))

    def test_run_spares_the_old_side_of_a_diff(self):
        self.app(1, 10)
        before = (self.dir / "gmon.out").read_bytes()
        self.assertIn("gmon.out: the run would write over it",
                      self.said("--diff=gmon.out", "--run", "--", "./app", status=1))
        self.assertEqual((self.dir / "gmon.out").read_bytes(), before)

    def test_both_sides_of_a_diff_have_inlined_functions_alike(self):
        self.cc("blame.c", *PROFILED, "-g", "-fno-builtin")
        self.app("library")
        rows = self.mtgprof("--diff=gmon.out", "--inline-file-names", "--format=csv", "app").stdout
        self.assertEqual(rows, self.mtgprof("--diff=gmon.out", "-l", "--format=csv", "app").stdout)

    def test_refusal_spares_the_output_file(self):
        self.app(1, 10)
        (self.dir / "kept").write_text("precious")
        self.said("--diff=gmon.out", "--format=html", "--output=kept", "app", status=1)
        self.said("-i", "--format=json", "--output=kept", "app", status=1)
        self.assertEqual((self.dir / "kept").read_text(), "precious")

    def test_profile_without_its_companion_may_hold_waiting(self):
        self.app(1, 10, env={"MCOUNTMT_CLOCK": "wall"})
        shutil.copy(self.dir / "gmon.out", self.dir / "copy")
        self.assertIn("include waiting", self.said("app", "copy"))
        with open(self.dir / "copy", "rb") as profile:
            self.assertIn("include waiting", self.said("app", "-", stdin=profile))

    def test_plain_profile_older_than_its_program(self):
        self.cc("call_loop.c", "-O2", "-pg", "-pthread")
        self.app(1, 10)
        self.assertNotIn("older", self.said("app"))
        os.utime(self.dir / "gmon.out", (0, 0))
        self.assertIn("gmon.out: older than app", self.said("app"))

    def test_options_that_do_not_reach_the_output(self):
        self.app(1, 10)
        for options, words in {"--format=folded --top=1": "out of the stacks",
                               "--format=json -nleaf": "text call graph only",
                               "--tree -kworker/leaf": "-k does not apply",
                               "-C --top=1": "do not apply to -y and -C"}.items():
            self.assertIn(words, self.said(*options.split(), "app"))
            self.assertNotIn(words, self.said(options.split()[0], "app"))

    def test_callers_of_a_function_in_a_file(self):
        self.app(1, 10)
        self.assertRegex(self.mtgprof("--callers=call_loop.c:leaf", "app").stdout, r"10 \W*worker")

    def test_cxx_names_in_symspecs(self):
        (self.dir / "x.cc").write_text("""namespace ns {
            template <class T> T twice(T x) { return 2 * x; }
            struct A { static int f() { return twice(0); } };
        }
        int main() { return ns::A::f(); }""")
        self.cc(self.dir / "x.cc", *PROFILED, "-O0", "-g")
        self.app()
        for spec, name in {"ns::twice<int>": "int ns::twice<int>(int)",
                           "ns::twice<int>(int)": "int ns::twice<int>(int)",
                           "x.cc:ns::A::f": "ns::A::f()"}.items():
            rows = self.report(f"-p{spec}", "app").data["functions"]
            self.assertEqual([row["name"] for row in rows], [name])


class CutStacks(RunCase):
    def test_cut_stacks_in_any_format(self):
        self.program("main", "f")
        thread = self.thread({(0, "f"): 20, "main f": 80})
        thread.nodes[0].kind = CUT
        self.write(thread)
        self.assertIn("20 of 100 stacks are not whole", self.mtgprof("--format=csv").stderr)


class ShortThreads(RunCase):
    NOTE = "short threads share their running time by samples"

    def threads(self, ms):
        """Three threads that each run for MS, and get unequal numbers of samples."""
        self.program("main", "serve")
        self.write(*(self.thread({}, {"main serve": 1}, start="serve", tid=tid)
                     .sample(self.place("serve"), ms=ms, samples=samples)
                     for tid, samples in ((2, 4), (3, 8), (4, 12))))

    def notes(self, *arguments):
        """The notes in a report of any format, joined, once stderr is seen to agree."""
        result = self.mtgprof(*arguments)
        if "--format=json" in arguments:
            notes = json.loads(result.stdout)["notes"]
        elif "--format=html" in arguments:
            data = result.stdout.partition('<script id="profile" type="application/json">')[2]
            notes = json.loads(data.partition("</script>")[0])["notes"]
        else:
            notes = [line for line in result.stdout.splitlines() if line.startswith("Note:")]
        self.assertEqual(result.stderr.count(self.NOTE), "".join(notes).count(self.NOTE))
        return "".join(notes)

    def test_note_reaches_each_format_that_shows_threads(self):
        for ms, count in (8, 1), (80, 0):
            self.threads(ms)
            for options in ("--per-thread", "--per-thread --format=json",
                            "--imbalance --format=json", "--format=html"):
                self.assertEqual(self.notes(*options.split()).count(self.NOTE), count, options)

    def test_no_note_where_threads_are_summed(self):
        self.threads(8)
        for option in "--format=text", "--format=json", "--per-process":
            self.assertEqual(self.notes(option), "", option)
