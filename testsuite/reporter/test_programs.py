"""One report on a run of several programs."""

import csv
import json
import re

from browser import open_page
from harness import MTGPROF
from made_up_job import JobCase
from toolchain import measure


def names(rows):
    """The last column of the table of processes, with its indentation."""
    return [row[39:] for row in rows if "%" in row]


class Pipeline(JobCase):
    def setUp(self):
        super().setUp()
        self.save_pipeline()

    def test_mains_stay_apart_and_libc_adds_up(self):
        for named in [], ["sh"], ["cc", "gmon.out"], ["as", "mtgmon.out"], ["as", "."]:
            data = self.report("--per-process", *named).data
            self.assertEqual(
                {(row["name"], row["object"]): (row["self_seconds"], row["calls"])
                 for row in data["functions"]},
                {("main", "sh"): (0.1, 0), ("main", "cc"): (0.6, 0), ("main", "as"): (0, 0),
                 ("leaf", "cc"): (0, 11), ("leaf", "as"): (0.15, 70),
                 ("memcpy", "libc.so.6"): (1.15, 0)})
            self.assertEqual((data["process_count"], data["run_count"], data["notes"]), (4, 1, []))
            self.assertEqual(
                [(one["pid"], one["parent_pid"], one["executable"]) for one in data["processes"]],
                [(pid, parent, str(self.dir / name)) for pid, parent, name in
                 [(10, 9, "sh"), (11, 10, "cc"), (13, 10, "cc"), (12, 11, "as")]])

    def test_header(self):
        self.assertEqual(self.text("sh").splitlines()[:2], [
            "Profile of sh and 2 other programs: 2.00 s of CPU time in 4 threads of 4 processes, "
            "4.00 s elapsed", "Programs:  as 50.0%, cc 45.0%, sh 5.0%"])

    def test_by_program_takes_in_the_libraries(self):
        def rows(*options):
            return [row.split()[-2:] for row in
                    self.table("--by=program", *options, title="Samples by program:")]
        self.assertEqual(rows(), [["1.00", "as"], ["0.90", "cc"], ["0.10", "sh"]])
        self.assertEqual(rows("--top=1"), [["1.00", "as"]])
        self.assertEqual(rows("-pmemcpy"), [["0.85", "as"], ["0.30", "cc"]])
        self.assertEqual(rows("--thread=12"), [["1.00", "as"]])

    def test_every_view_names_the_program(self):
        for view in ("-p", "-q", "--tree", "--callers=memcpy", "--per-thread", "--per-process",
                     "--diff=gmon.out -z", "--format=svg", "--format=dot", "--format=callgrind",
                     "--format=pprof", "--format=speedscope"):
            output = self.mtgprof(*view.split()).stdout
            self.assertIn("main (cc)", output, view)
            self.assertIn("main (as)" if "callers" in view else "leaf (as)", output, view)
        self.assertEqual(sorted(self.text("--format=folded").splitlines()), [
            "main (as);leaf (as) 150000", "main (as);memcpy 850000", "main (cc) 600000",
            "main (cc);leaf (cc);memcpy 300000", "main (sh) 100000"])
        self.assertEqual({row["object"]: row["calls"] for row in
                          csv.DictReader(self.text("--format=csv").splitlines())
                          if row["name"] == "leaf"}, {"cc": "11", "as": "70"})
        self.assertRegex(self.text("--format=svg"), r'leaf \(as\).*<rect class="program"')

    def test_diff_pairs_functions_and_processes_by_program(self):
        self.save_pipeline(scale=4, name="new")
        for split, parts in ([], [None]), (["--per-process"], ["cc (pid 11)"]):
            rows = json.loads(self.text("--format=json", "--diff=gmon.out", *split, "sh",
                                        "new"))["functions"]
            self.assertEqual(
                [(row["name"], row["program"], row.get("part")) for row in rows
                 if row["old_self_seconds"] != row["new_self_seconds"]], [("main", "cc", *parts)])

    def test_imbalance_compares_like_with_like(self):
        rows = json.loads(self.text("--format=json", "--imbalance"))["functions"]
        [row] = (row for row in rows if (row["name"], row["object"]) == ("main", "cc"))
        self.assertEqual((row["peers"], row["least_seconds"], row["greatest_seconds"]), (2, 0.4, 0.5))

    def test_tree(self):
        self.assertEqual(names(self.table("--per-process", title="Processes:")),
                         ["sh (pid 10)", "  cc (pid 11)", "    as (pid 12)", "  cc (pid 13)"])

    def test_page(self):
        self.text("--format=html", "--output=page.html")
        page = open_page(self, self.dir / "page.html")
        self.assertIn("2.000 s of CPU time in 4 processes in 3 programs", page.text("#summary"))
        self.assertEqual(page.texts("#functions .name")[:3], ["memcpy", "main (cc)", "leaf (as)"])
        page.click("#functions .row")
        self.assertIn("as spends the most", page.text("#balance-summary"))
        page.click("#balance .row", 1)
        self.assertEqual(page.texts("#functions .name"), ["main (cc)", "memcpy", "leaf (cc)"])

    def test_a_rebuilt_program_keeps_its_time_and_gets_no_wrong_names(self):
        self.build("cc")
        report = self.report("sh")
        self.assertEqual((report.self_seconds("<cc>"), report.self_seconds("main")), (0.6, 0.1))
        self.assertRegex(report.data["notes"][0], "cc: its build ID differs.*<cc>")
        self.assertRegex(self.mtgprof("cc", status=1).stderr, "cc: rebuilt.* ran as .*/cc\n")

    def test_a_sum_holds_the_addresses_of_one_program(self):
        self.save(self.process("as", 14, {"main": 1}, parent=10), name="gmon.out.14")
        self.assertEqual(self.report("cc", "gmon.out.14", "gmon.out").data["process_count"], 5)
        self.assertIn("not the program that wrote gmon.out.14",
                      self.mtgprof("-s", "cc", "gmon.out", "gmon.out.14", status=1).stderr)


class Processes(JobCase):
    def test_programs_of_one_name(self):
        self.save(self.process("a/app", 1, {"main": 100}, 1),
                  self.process("b/app", 2, {"main": 200}, parent=1))
        self.assertEqual(sorted(self.text("--format=folded").splitlines()),
                         [f"main ({self.dir}/a/app) 100000", f"main ({self.dir}/b/app) 200000"])

    def test_exec_makes_no_process_but_a_reused_id_does(self):
        self.save(self.process("cc", 1, {"main": 100}, 1, start=3),
                  self.process("sh", 1, {"main": 100}, start=1),
                  self.process("as", 2, {"main": 100}, start=2, parent=1),
                  self.process("as", 2, {"main": 100}, start=4, parent=1, birth=9))
        self.assertRegex(self.text(), "^Profile of .*/cc and 2 other programs: 0.40 s of CPU time "
                                      "in 3 threads of 3 processes, 4.00 s elapsed")
        self.assertEqual(names(self.table("--per-process", title="Processes:")),
                         ["sh (pid 1), until exec", "  as (pid 2)", "cc (pid 1)", "  as (pid 2)"])

    def test_a_shells_empty_forks_take_one_row(self):
        self.save(self.process("sh", 1, {"main": 100}, 1), *(
            self.process(program, pid, stacks, parent=1, start=pid + delay) for pid in (2, 4)
            for program, stacks, delay in (("sh", {}, 0), ("cc", {"main": 100}, 1))))
        self.assertEqual(
            names(self.table("--per-process", title="Processes:")),
            ["sh (pid 1)", "  2 processes of sh, until exec", "  cc (pid 2)", "  cc (pid 4)"])

    def test_a_long_chain_is_cut_at_its_far_end_and_loses_no_time(self):
        self.save(*(self.process("sh", pid, {"main": 100}, 1, parent=pid - 1)
                    for pid in range(1, 101)))
        rows = self.table("--per-process", title="Processes:")
        self.assertEqual(names(rows), [*("  " * n + f"pid {n + 1}" for n in range(23)),
                                       "77 other processes"])
        self.assertAlmostEqual(sum(float(row.split()[1]) for row in rows if "%" in row), 10)

    def save_build(self, count, name):
        self.save(self.process("make", 1, {"main": 1}), *(
            process for pid in range(2, 2 + count, 2) for process in (
                self.process("cc", pid, {"main leaf": 1}, 1, parent=1),
                self.process("as", pid + 1, {"main memcpy": 2}, parent=pid))), name=name)

    def test_ten_thousand(self):
        self.save_build(10_000, "gmon.out")
        self.save_build(10, "few")
        few, many = (measure(MTGPROF, "--output=report", "-b", "--per-process", "make", name,
                             cwd=self.dir) for name in ("few", "gmon.out"))
        self.assertEqual((few["status"], many["status"]), (0, 0))
        text = (self.dir / "report").read_text()
        self.assertLess(text.count("\n"), 150)
        self.assertEqual(re.findall(r"% +\d+  (.*)", text)[-3:],
                         ["make (pid 1)", "  5000 processes of cc", "    5000 processes of as"])
        self.assertRegex(text, r" 5000 +1.00 +1.00 +leaf \(cc\)")
        self.assertLess(many["peak_kib"] - few["peak_kib"], 20_000)  # half a page for each
