"""The text report and the JSON, on profiles whose every number is known."""

import csv
import resource

import made_up
from encoders import CUT, GMON, MS, OVERHEAD, WAITING, Node, Object, place
from gprof_text import Entry, call_graph, flat_table
from harness import MTGPROF
from made_up_run import RunCase, words
from terminal import on_terminal


class PlainProfile(RunCase):
    """A gmon.out as glibc writes it, for which callers' shares are estimates."""

    SAMPLES = {"top": 50, "ping": 100, "pong": 200, "leaf": 600, "other": 50}
    CALLS = {("main", "top"): 1, ("main", "other"): 1, ("top", "ping"): 3, ("other", "pong"): 1,
             ("ping", "pong"): 10, ("pong", "ping"): 7, ("pong", "leaf"): 20, ("top", "leaf"): 10,
             ("leaf", "leaf"): 5}

    def setUp(self):
        super().setUp()
        self.program("main", *self.SAMPLES)
        made_up.profile(self.dir / "gmon.out", self.at, self.SAMPLES, self.CALLS)

    def test_flat_profile_is_laid_out_as_gprofs(self):
        self.assertEqual(self.text("-b", "-p").split("\n"), [
            "Profile of a.out: 10.00 s of CPU time",
            "Samples:   1000, so a share of 10% has a standard error of 0.95 points",
            "Stacks:    none, so callers' shares are estimated from call counts",
            "", "Flat profile:", "", "Each sample counts as 0.01 seconds.",
            "  %   cumulative   self              self     total           ",
            " time   seconds   seconds    calls   s/call   s/call  name    ",
            " 60.00      6.00     6.00       30     0.20     0.20  leaf",
            " 20.00      8.00     2.00       11     0.18     0.55  pong",
            " 10.00      9.00     1.00       10     0.10     0.10  ping",
            "  5.00      9.50     0.50        1     0.50     2.25  other",
            "  5.00     10.00     0.50        1     0.50     7.75  top", ""])

    def test_time_passes_up_through_a_cycle(self):
        graph = call_graph(self.text())
        self.assertEqual(graph["<cycle 1 as a whole>"],
                         Entry(3, 4, 4, 17, callees={"pong": 11, "ping": 10}))
        self.assertEqual(graph["top"], Entry(0.5, 7.25, 1, 0, {"main": 1}, {"ping": 3, "leaf": 10}))
        self.assertEqual((graph["other"].children_seconds, graph["main"].children_seconds),
                         (1.75, 10))
        report = self.report()
        self.assertEqual(report.data["totals"], "estimated")
        self.assertEqual((report.total_seconds("top"), report.arc("top", "ping", "seconds")),
                         (7.75, 5.25))
        self.assertEqual(report.calls("leaf"), 35)

    def test_cycle_that_nothing_calls_has_its_time(self):
        made_up.profile(self.dir / "gmon.out", self.at, {"ping": 100, "pong": 200},
                        {("ping", "pong"): 3, ("pong", "ping"): 2})
        self.assertEqual(call_graph(self.text())["<cycle 1 as a whole>"].self_seconds, 3)

    def test_profiles_are_summed_whatever_their_rates(self):
        made_up.profile(self.dir / "fast", self.at, {"leaf": 500}, {("top", "leaf"): 2}, rate=1000)
        report = self.report("a.out", "gmon.out", "fast", "gmon.out")
        self.assertEqual((report.self_seconds("leaf"), report.calls("leaf")), (12.5, 72))
        self.assertEqual((report.seconds, report.data["process_count"]), (20.5, 3))

    def test_bin_is_shared_by_the_functions_in_it(self):
        (self.dir / "gmon.out").write_bytes(
            GMON.header() + GMON.histogram(made_up.BASE + 4, made_up.BASE + 20, [400]))
        report = self.report()
        self.assertEqual((report.self_seconds("main"), report.self_seconds("top")), (3, 1))

    def test_callers_are_estimated(self):
        self.assertEqual(words(self.table("--callers=leaf", title="Callers of leaf:")), [
            "60.00 6.00 6.00 35 leaf", "40.00 4.00 20 <- pong", "20.00 2.00 10 <- top",
            "0.00 0.00 5 <- leaf"])

    def test_profile_from_glibc_itself(self):
        # glibc 2.31 misses the calls of a main that gcc has moved in front of _start.
        self.cc("children.c", "-O2", "-pg", "-pthread", "-fno-reorder-functions")
        self.app()
        ours, theirs = flat_table(self.text("app")), self.gprof("app")
        self.assertEqual(self.report("app").calls("after"), 30)
        self.assertGreater(ours["after"][1], 0.05)
        self.assertAlmostEqual(sum(row[1] for row in ours.values()),
                               sum(row[0] for row in theirs.values()), delta=0.02)


class Stacks(RunCase):
    """cheap and costly call shared once each, and even and odd call one another."""

    def setUp(self):
        super().setUp()
        self.program("main", "cheap", "costly", "shared", "even", "odd", "speck", "idle")
        self.write(self.thread(
            {"main cheap shared": 100, "main costly shared": 5000, "main costly": 900,
             "main even odd even": 3000, "main even odd": 995, "main cheap speck": 5},
            {"main cheap": 1, "main costly": 1, "cheap shared": 1, "costly shared": 1,
             "main even": 2, "even odd": 30, "odd even": 28, "cheap speck": 2**40,
             "speck shared": 3}))

    def test_shares_are_measured(self):
        report = self.report()
        self.assertEqual([report.arc(name, "shared", "seconds") for name in ("cheap", "costly")],
                         [0.1, 5])
        graph = call_graph(self.text())
        self.assertEqual(graph["costly"], Entry(0.9, 5, 1, 0, {"main": 1}, {"shared": 1}))
        self.assertEqual(graph["speck"].calls, 2**40)

    def test_recursion_counts_once_and_hides_nothing(self):
        report = self.report()
        self.assertEqual([report.total_seconds(name) for name in ("main", "even", "odd")],
                         [10, 3.995, 3.995])
        self.assertEqual(report.arc("odd", "even", "seconds"), 3)
        self.assertEqual(call_graph(self.text())["odd"].children_seconds, 3)

    def test_json(self):
        data = self.report().data
        self.assertLessEqual({"version": 1, "clock": "cpu", "seconds": 10, "overhead_seconds": 0,
                              "totals": "measured", "samples": 10000, "period_seconds": 0.001,
                              "elapsed_seconds": 1.5, "notes": []}.items(), data.items())
        self.assertFalse({"lines", "threads", "processes"} & set(data))
        shared, arc = data["functions"][0], data["arcs"][0]
        self.assertLessEqual({"name": "shared", "object": "a.out", "calls": 5, "self_seconds": 5.1,
                              "total_seconds": 5.1, "inline": False}.items(), shared.items())
        names = {row["id"]: row["name"] for row in data["functions"]}
        self.assertEqual((names[arc["caller_id"]], names[arc["callee_id"]]),
                         (arc["caller"], arc["callee"]))

    def test_tree(self):
        self.assertEqual(self.table("--tree", title="Call tree:"), [
            " 100.00    10.00                        main",
            "  59.00     5.90     0.90            1    costly",
            "  50.00     5.00     5.00            1      shared",
            "  39.95     4.00                     2    even",
            "  39.95     4.00     0.99           30      odd",
            "  30.00     3.00     3.00           28        even",
            "   1.05     0.11                     1    cheap",
            "   1.00     0.10     0.10            1      shared",
            "Smaller branches left out: 1; --threshold and --top say which."])

    def test_tree_is_cut_as_asked(self):
        def names(option):
            return [line.split()[-1] for line in self.table("--tree", option, title="Call tree:")
                    if line.startswith(" ")]

        self.assertIn("speck", names("--threshold=0"))
        self.assertEqual(names("--threshold=35%"), ["main", "costly", "shared", "even", "odd"])
        self.assertEqual(names("--top=1"), ["main", "costly", "shared"])

    def test_callers(self):
        self.assertEqual(words(self.table("--callers=shared", title="Callers of shared:")), [
            "51.00 5.10 5.10 5 shared", "50.00 5.00 1 <- costly", "50.00 5.00 1 <- main",
            "1.00 0.10 1 <- cheap", "1.00 0.10 1 <- main", "0.00 0.00 3 <- speck"])
        self.assertIn("no calls and no time", self.text("--callers=idle"))
        self.assertIn("no function is called 'absent'",
                      self.mtgprof("--callers=absent", status=1).stderr)

    def test_top_and_threshold(self):
        for option in "--top=2", "--threshold=10":
            flat = flat_table(self.text(option))
            self.assertEqual(flat, {"shared": (51, 5.1, 5), "even": (30, 3, 30)})
        self.assertEqual(set(call_graph(self.text("--top=2"))), {"main", "costly"})
        self.assertEqual(set(call_graph(self.text("--threshold=50"))), {"main", "costly", "shared"})
        report = self.report("--top=1")
        self.assertEqual(([row["name"] for row in report.data["functions"]], report.seconds),
                         (["shared"], 10))

    def test_sum_of_runs_with_and_without_a_companion(self):
        report = self.report("a.out", "gmon.out", "gmon.out")
        self.assertEqual((report.total_seconds("costly"), report.calls("odd")), (11.8, 60))
        made_up.profile(self.dir / "plain", self.at, {"shared": 100}, {("cheap", "shared"): 1})
        report = self.report("a.out", "gmon.out", "plain")
        self.assertEqual((report.self_seconds("shared"), report.calls("shared")), (6.1, 6))
        self.assertEqual(report.data["totals"], "estimated")
        self.assertIn("1 of 2 profiles have no companion", report.data["notes"][0])

    def test_companion_may_be_named(self):
        for names in ["mtgmon.out"], ["gmon.out", "mtgmon.out"], ["."]:
            self.assertEqual(self.text("a.out", *names), self.text(), names)

    def test_output_file(self):
        self.assertEqual(self.text("--output=report"), "")
        self.assertEqual((self.dir / "report").read_text(), self.text())


class TimeApart(RunCase):
    def setUp(self):
        super().setUp()
        self.program("main", "work", "nap")

    def test_overhead_and_cut_stacks_are_named(self):
        thread = self.thread({"main work": 700}, {"main work": 1})
        thread.nodes += [Node(2, OVERHEAD, 0, 100, 100 * MS), Node(0, CUT),
                         Node(4, 0, self.place("work"), 200, 200 * MS)]
        thread.cpu_ns = 1000 * MS
        self.write(thread)
        report = self.report()
        self.assertEqual((report.data["overhead_seconds"], report.self_seconds("work")), (0.1, 0.9))
        self.assertEqual((report.total_seconds("<cut>"), report.seconds), (0.2, 1))
        self.assertIn("Stacks:    20.0% are not whole, and begin at <cut>\n"
                      "Overhead:  0.10 s (10.0%) in the profiler itself", self.mtgprof().stdout)
        self.assertEqual((report.total_seconds("main"), report.arc("main", "work", "seconds")),
                         (0.7, 0.7))
        self.assertEqual(flat_table(self.mtgprof().stdout), {"work": (100, 0.9, 1)})

    def test_waiting_is_shown_apart(self):
        thread = self.thread({"main work": 300}, {"main work": 1})
        self.write(thread.sample(self.place("main"), self.place("nap"), ms=700, kind=WAITING),
                   clock=1)
        self.assertEqual(words(self.table(title="Waiting, apart from running:")[1:]),
                         ["0.70 0.00 0.70 0.00 nap", "0.70 0.30 0.00 0.00 main"])
        data = self.report().data
        self.assertEqual((data["clock"], data["seconds"], data["waiting_seconds"]), ("wall", 1, 0.7))
        for rows in data["functions"], csv.DictReader(self.text("--format=csv").splitlines()):
            self.assertEqual({row["name"]: float(row["self_waiting_seconds"]) for row in rows},
                             {"main": 0, "work": 0, "nap": 0.7})

    def test_losses_reach_every_reader(self):
        self.write(self.thread({"main": 100}, {"main work": 1}), losses=(42,) + (0,) * 9)
        result, note = self.mtgprof(), "calls that were not counted, for want of memory: 42"
        self.assertIn(note, result.stdout)
        self.assertEqual(result.stderr, f"mtgprof: {note}\n")
        data = self.report().data
        self.assertEqual((data["losses"]["calls"], data["notes"]), (42, [note]))

    def test_gaps_between_samples_are_noted_where_they_matter(self):
        for samples, gap_ms, noted in (100, 100, True), (100, 99, False), (10_000, 100, False):
            self.write(self.thread({"main": samples}, {}), losses=(0,) * 10 + (gap_ms,))
            self.assertEqual("0.10 s passed in long gaps" in self.mtgprof().stderr, noted)
            self.assertEqual(self.report().data["losses"]["gap_ms"], gap_ms)


class Objects(RunCase):
    def setUp(self):
        super().setUp()
        self.program("inner")
        self.library = (self.dir / "a.out").rename(self.dir / "libx.so")
        self.inner = place(made_up.BASE + 4, 2)
        self.program("main", "work")
        self.busy = self.thread({("main", self.inner): 600, "main work": 300, "main": 100},
                                {"main work": 1})

    def test_by_object_and_function(self):
        self.write(self.busy, objects=[Object(2, str(self.library))])
        self.assertEqual(words(self.table("--by=object", title="Samples by object:")),
                         ["600 600 60.00 60.00 0.60 libx.so", "400 1000 40.00 100.00 0.40 a.out"])
        self.assertEqual(words(self.table("--by=function", "--top=2", title="by function:")),
                         ["600 600 60.00 60.00 0.60 (no line info) libx.so inner",
                          "300 900 30.00 90.00 0.30 (no line info) a.out work"])
        self.assertIn("inner (libx.so)", call_graph(self.text()))

    def test_by_file_and_line(self):
        lines = ['.file 1 "a.c"', '.file 2 "b.c"']
        for name, where in ("main", (1, 3)), ("work", (2, 7)), ("more", (2, 9)), ("end", (2, 10)):
            lines += made_up.function(name, place=where)
        made_up.link(self.dir / "a.out", lines)
        self.at["more"] = made_up.BASE + 32
        self.write(self.thread({"main": 400, "main work": 350, "main more": 250}, {"main work": 1}))
        self.assertEqual(words(self.table("--by=file", title="Samples by file:")),
                         ["600 600 60.00 60.00 0.60 b.c a.out", "400 1000 40.00 100.00 0.40 a.c a.out"])
        self.assertEqual(words(self.table("--by=line", "--threshold=30", title="by line:")),
                         ["400 400 40.00 40.00 0.40 a.c:3 a.out main",
                          "350 750 35.00 75.00 0.35 b.c:7 a.out work"])

    def test_missing_library_keeps_its_time(self):
        self.write(self.busy, objects=[Object(2, "/gone/liby.so")])
        report = self.report()
        self.assertEqual(report.self_seconds("<liby.so>"), 0.6)
        self.assertRegex(report.data["notes"][0], "^/gone/liby.so: No such file.*--sysroot")
        (self.dir / "root/gone").mkdir(parents=True)
        self.library.rename(self.dir / "root/gone/liby.so")
        self.assertEqual(self.report("--sysroot=root").self_seconds("inner"), 0.6)

    def test_image_that_only_a_later_process_brings(self):
        self.write(self.thread({"main": 100}), objects=[Object(2, "[vdso]")])
        self.write(self.busy, name="child", pid=2,
                   objects=[Object(2, "[vdso]", image=self.library.read_bytes())])
        report = self.report("a.out", "gmon.out", "child")
        self.assertEqual((report.self_seconds("inner"), report.data["notes"]), (0.6, []))


class Fragments(RunCase):
    def setUp(self):
        super().setUp()
        self.program("main", "f", "f.part.0", "f.cold", "g.isra.0", "g.constprop.0", "solve",
                     "solve._omp_fn.0", "solve._omp_fn.0.cold", "GOMP_parallel", "worker")
        self.write(
            self.thread({"main f": 100, "main f f.part.0": 200, "main f.cold": 400,
                         "main g.isra.0": 30, "main g.constprop.0": 50,
                         "main solve GOMP_parallel solve._omp_fn.0": 1000},
                        {"main f": 7, "f f.part.0": 5, "main g.isra.0": 2, "main g.constprop.0": 1,
                         "main solve": 1, "GOMP_parallel solve._omp_fn.0": 1}),
            self.thread({"worker solve._omp_fn.0": 900, "worker solve._omp_fn.0.cold": 100},
                        {"worker solve._omp_fn.0": 1}, tid=2))

    def test_each_has_a_row_and_counts_toward_its_function(self):
        report = self.report()
        self.assertEqual([report.self_seconds(name) for name in ("f", "f.part.0", "f.cold")],
                         [0.1, 0.2, 0.4])
        self.assertEqual([report.total_seconds(name) for name in ("f", "solve", "solve._omp_fn.0")],
                         [0.7, 2, 2])

    def test_fold_clones(self):
        rows = {row["name"]: (row["self_seconds"], row["total_seconds"], row["calls"])
                for row in self.report("--fold-clones").data["functions"]}
        self.assertEqual(rows, {"f": (0.7, 0.7, 7), "g": (0.08, 0.08, 3), "solve": (2, 2, 1),
                                "main": (0, 1.78, 0), "worker": (0, 1, 0)})


class Names(RunCase):
    MANGLED = ("_ZNSt6vectorINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESaIS5_EE"
               "9push_backERKS5_")

    def setUp(self):
        super().setUp()
        self.program("main", "_ZN2ns4stepEi", "_ZN2ns4stepEi.cold", "_Znonsense", self.MANGLED)
        self.write(self.thread({f"main {name}": 100 for name in list(self.at)[1:]},
                               {"main _ZN2ns4stepEi": 1}))

    def on_terminal(self, *arguments, **settings):
        return on_terminal(self, MTGPROF, *arguments, env={"NO_COLOR": "", **settings})

    def test_demangling(self):
        self.assertLess({"ns::step(int)", "ns::step(int) [clone .cold]", "_Znonsense"},
                        set(flat_table(self.text())))
        self.assertLess({"_ZN2ns4stepEi", self.MANGLED}, set(flat_table(self.text("--no-demangle"))))
        self.assertIn(("ns::step(int)", "_ZN2ns4stepEi"),
                      [(row["name"], row["symbol"]) for row in self.report().data["functions"]])

    def test_terminal_gets_short_names_and_colour(self):
        piped = self.text("-p", "--tree")
        self.assertIn("std::char_traits<char>", piped)
        self.assertNotIn("\033", piped)
        shown = self.on_terminal("-p", "--tree")
        self.assertIn("\033[1mCall tree:", shown)
        self.assertIn("std::vector<...>::push_back(", shown)
        self.assertNotIn("char_traits", shown)
        for settings in {"NO_COLOR": "1"}, {"TERM": "dumb"}:
            self.assertEqual(self.on_terminal("-p", "--tree", "--full-names", **settings), piped)
        self.assertEqual(self.on_terminal("--format=json"), self.text("--format=json"))

    def test_hostile_names_stay_text(self):
        self.need("objcopy")
        hostile = '\033[2J\f\n[9] "\\%s%n\udcff'
        self.write(self.thread({"main _Znonsense": 100}, {"main _Znonsense": 3},
                               start="_Znonsense", name="\033]0;x\a\n%s"), host="\r\f")
        self.sh("objcopy", f"--redefine-sym=_Znonsense={hostile}", "a.out", "\033.out")
        safe = '\\x1b[2J\\x0c\\x0a[9] "\\%s%n\\xff'
        for options in ([], ["--per-thread"], ["--per-process"], ["--tree"], ["-T"], ["-C"], ["-r"],
                        [f"--callers={hostile}"], ["--by=function"], ["-l"], ["-z"]):
            result = self.mtgprof(*options, "\033.out")
            self.assertIn(safe, result.stdout, options)
            self.assertRegex((result.stdout + result.stderr).replace("\f\n", ""), r"\A[\n\t -~]*\Z")
        self.assertEqual(call_graph(self.text("\033.out"))[safe].calls, 3)
        thread, = self.report("--per-thread", "\033.out").threads
        self.assertEqual(thread.data["name"], "\033]0;x\a\n%s")
        self.assertEqual(thread.calls(hostile.replace("\udcff", "\ufffd")), 3)


class DeepStack(RunCase):
    def test_100_000_frames_on_a_small_stack(self):
        names = [f"f{i}" for i in range(100_000)]
        self.program(*names)
        self.write(self.thread({tuple(names): 1000}, {"f0 f1": 1}))

        def text(*options):
            return self.text("-b", *options, preexec_fn=lambda: resource.setrlimit(
                resource.RLIMIT_STACK, (1 << 18, 1 << 18)))

        tree = text("--tree").splitlines()
        self.assertEqual(tree[-1].split(), ["100.00", "1.00", "1.00", "[100000]", "f99999"])
        self.assertLess(max(map(len, tree)), 160)
        self.assertIn("<- f99998", text("--callers=f99999"))
        self.assertRegex(text("-q"), r"\n\[\d+\] +100.0 +0.00 +1.00 +f0 \[")
        self.assertEqual(text("--format=folded").count(";"), 99_999)
        self.assertRegex(text("--summary"), r"Hottest path\n100.0% +f0\n(.*\n){5}100.0% +f99999\n")
