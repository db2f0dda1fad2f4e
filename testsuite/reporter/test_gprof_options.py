"""`alias gprof=mtgprof`: each of GNU gprof's options does its job without --gnu too."""

import made_up
from gprof_text import Differential, call_graph, flat_table
from harness import PROFILED

SAMPLES = {"main": 0, "left": 100, "helper": 50, "right": 50, "leaf": 600, "_Z4pingi": 100,
           "_Z4pongi": 100, "unused": 0}
CALLS = {("main", "left"): 1, ("main", "right"): 2, ("left", "helper"): 4, ("left", "leaf"): 10,
         ("right", "leaf"): 20, ("leaf", "leaf"): 5, ("right", "_Z4pingi"): 1,
         ("_Z4pingi", "_Z4pongi"): 3, ("_Z4pongi", "_Z4pingi"): 2}
CYCLE = {"ping(int)", "pong(int)", "<cycle 1 as a whole>"}
ALL = {"main", "left", "helper", "right", "leaf"} | CYCLE

LONG_FORMS = {
    "-b": "--brief", "-pleaf": "--flat-profile=leaf", "-Pleaf": "--no-flat-profile=leaf",
    "-qleft": "--graph=left", "-Qleft": "--no-graph=left", "-a": "--no-static",
    "-z": "--display-unused-functions", "-s": "--sum", "-i": "--file-info", "-l": "--line",
    "-L": "--print-path", "-Aleaf": "--annotated-source=leaf", "-x": "--all-lines",
    "-Jleaf": "--no-annotated-source=leaf", "-y": "--separate-files", "-t3": "--table-length=3",
    "-I.": "--directory-path=.", "-Cleaf": "--exec-counts=leaf", "-m2": "--min-count=2",
    "-Zleaf": "--no-exec-counts=leaf", "-nleft": "--time=left", "-Nleft": "--no-time=left",
    "-c": "--static-call-graph", "-D": "--ignore-non-functions", "-r": "--function-ordering",
    "-Ssymbols": "--external-symbol-table=symbols", "-Rmap": "--file-ordering=map",
    "-T": "--traditional", "-w40": "--width=40", "-Oauto": "--file-format=auto", "-d1": "--debug=1",
    "-h": "--help", "-v": "--version", "-q": "-B", "--demangle": "--demangle=gnu-v3",
}


class MadeUpProfile(Differential):
    """The Nth function is on line N, of a.c for the first three and else of b.c."""

    def setUp(self):
        super().setUp()
        self.need("as", "ld", "nm")
        lines = [f'.file {i + 1} "{self.dir}/{name}"' for i, name in enumerate(["a.c", "b.c"])]
        for i, name in enumerate([*SAMPLES, "end"]):
            lines += made_up.function(name, binding="local" if name == "helper" else "globl",
                                      place=(1 if i < 3 else 2, i + 1))
        for name in "a.c", "b.c":
            (self.dir / name).write_text("".join(f"source of {name}\n" for name in SAMPLES) + "\n")
        made_up.link(self.dir / "a.out", lines)
        addresses = {name: made_up.BASE + 16 * i for i, name in enumerate(SAMPLES)}
        made_up.profile(self.dir / "gmon.out", addresses, SAMPLES, CALLS)
        (self.dir / "symbols").write_text(self.sh("nm", "a.out").stdout)
        (self.dir / "map").write_text("idle.o:0 T unused\nmain.o:0 T main\nmain.o:9 T left\n"
                                      "libx.a:x.o:0 T right\nleaf.o:0 T leaf\n")

    def text(self, options=""):
        return self.mtgprof(*options.split()).stdout

    def flat(self, options):
        return flat_table(self.text(options))

    def graph(self, options):
        return call_graph(self.text(options))

    def test_long_forms(self):
        for short, long in LONG_FORMS.items():
            with self.subTest(short):
                self.assertEqual(self.text(short), self.text(long))

    def test_numbers_are_gnu_gprofs_where_the_rules_agree(self):
        for options in ("", "-q", "-qleft", "-qright/leaf", "-Qleft", "-Qright/leaf", "-e left",
                        "-E left", "-f right", "-F right", "-k left/leaf", "-n left", "-N leaf",
                        "-a", "-qb.c", "-qa.c:left", "-q2", "--no-demangle", "-S symbols"):
            with self.subTest(options):
                theirs = call_graph(self.assertAsGnu(*options.split()), closed=False)
                # GNU gprof gives no entry to a caller with neither time nor calls.
                self.assertEqual({name: entry for name, entry in self.graph(options).items()
                                  if name in theirs or entry.calls or entry.self_seconds or
                                  entry.children_seconds}, theirs)
        for options in "", "-p", "-pleaf -pleft", "-Pleaf", "-pa.c", "-a", "-k left/leaf":
            with self.subTest(options):
                theirs = flat_table(self.assertAsGnu(*options.split()))
                self.assertEqual({name: row for name, row in self.flat(options).items() if any(row)},
                                 theirs)

    def test_choice_of_tables(self):
        titles = {"p": "Flat profile", "q": "Call graph", "C": "executions", "A": "source of"}
        for options, tables in {"": "pq", "-p": "p", "-q": "q", "-P": "q", "-Q": "p", "-P -Q": "",
                                "-Pleaf": "p", "-Qleaf": "q", "-C": "C", "-Z": "pq", "-Zleaf": "C",
                                "-A": "A", "-J": "pq", "-Jleaf": "A", "-p -C": "pC", "-i": "",
                                "-s": "", "-s -p": "p", "-r": "", "-e left": "pq"}.items():
            text = self.text(f"-b {options}")
            self.assertEqual("".join(key for key in titles if titles[key] in text), tables, options)

    def test_brief_omits_only_prose(self):
        brief, full = self.text("-b"), self.text()
        self.assertLess(len(brief), len(full))
        self.assertEqual((flat_table(brief), call_graph(brief)),
                         (flat_table(full), call_graph(full)))

    def test_symspecs(self):
        self.assertEqual(set(self.graph("-qleft")), {"left", "helper", "leaf"})
        self.assertEqual(set(self.graph("-Qleft")), ALL - {"left"})
        self.assertEqual(set(self.graph("-qpong")), {"pong(int)", "<cycle 1 as a whole>"})
        self.assertEqual(self.flat("-p_Z4pingi -ppong(int)"),
                         {"ping(int)": (50, 1, 3), "pong(int)": (50, 1, 3)})
        self.assertIn("lefty", self.mtgprof("-plefty").stderr)

    def test_unused_functions(self):
        self.assertEqual(self.flat("-z")["unused"], (0, 0, 0))
        self.assertIn("unused", self.graph("-z"))
        self.assertNotIn("unused", self.text())

    def test_counts_include_recursion(self):
        self.assertEqual(self.text("-Cleaf"),
                         f"{self.dir}/b.c:5: (leaf:{made_up.BASE + 64:#x}) 35 executions\n")
        self.assertEqual(len(self.text("-C").splitlines()), 6)
        self.assertEqual(self.text("-Zleaf"), self.text("-C").replace(self.text("-Cleaf"), ""))

    def test_names_and_layout(self):
        self.assertIn("leaf (b.c:5)", self.flat("--inline-file-names"))
        self.assertIn(f"leaf ({self.dir}/b.c:5)", self.flat("--inline-file-names -L"))
        self.assertIn("b.c:5", self.text("-l"))
        self.assertEqual(self.text("--no-demangle --demangle"), self.text())
        self.assertRegex(self.text("-T"), r"(?s)descendants.*_Z4pingi.*cumulative")
        narrow, wide = (self.text(f"-w {width}").partition("name\n\n")[2].split("\n")[0]
                        for width in (60, 120))
        self.assertEqual(len(wide) - len(narrow), 40)
        self.assertEqual(self.text("-i"), self.assertAsGnu("-i"))

    def test_link_orders(self):
        for mode in "", "--gnu":
            order = [name for name in self.text(f"{mode} -r").split() if name != "_edata"]
            self.assertEqual(sorted(order), sorted([*SAMPLES, "end"]))
            self.assertEqual(order.index("leaf"), order.index("right") + 1)
            self.assertEqual(set(order[-2:]), {"unused", "end"})
            self.assertEqual(self.text(f"{mode} -R map").split(),
                             ["main.o", "libx.a", "leaf.o", "idle.o"])
            self.mtgprof(*mode.split(), "-r", "-R", "map", status=1)

    def test_options_that_do_nothing_say_so(self):
        for option in "-c", "-d":
            result = self.mtgprof(option)
            self.assertEqual(result.stdout, self.text())
            self.assertIn(option, result.stderr)

    def test_argument_file(self):
        for end in b"\n", b"\r\n", b"\r":
            self.put("words", b"\xef\xbb\xbf",
                     end.join([b"-b", b"-p'pong(int)' a.out", b"gmon.out"]))
            self.assertEqual(self.text("@words"), self.text("-b -ppong(int)"))


class MeasuredProfile(Differential):
    def test_options_work_on_stacks(self):
        self.cc("exceptions.cc", *PROFILED, "-g")
        self.app()

        def text(*options):
            return self.mtgprof(*options, "app").stdout

        for options in [], ["-b"], ["-q"], ["-z"], ["-e", "recover"], ["-n", "attempt"], ["-a"]:
            entry = call_graph(text(*options))["descend(int)"]
            self.assertEqual((entry.calls, entry.recursive), (8000, 32000), options)
        self.assertEqual(flat_table(text("-precover"))["recover()"][2], 8000)
        self.assertNotIn("recover()", flat_table(text("-Precover")))
        self.assertNotIn("attempt()", call_graph(text("-qdescend")))
        self.assertNotIn("attempt()", call_graph(text("-Qattempt")))
        self.assertEqual(call_graph(text("-k", "attempt/descend"))["descend(int)"].calls, 0)
        self.assertEqual(call_graph(text("-N", "descend"))["descend(int)"].children_seconds, 0)
        self.assertRegex(text("-Cdescend"), r"exceptions.cc:\d+: \(_Z7descendi:0x\w+\) 40000 exec")
        self.assertLess({"_Z7descendi", "main"}, set(text("-r").split()))

    def test_gprof2dot_can_read_the_report_of_a_real_program(self):
        self.duktape()
        self.app(2, 8)
        for options in [], ["-b"], ["-q"], ["-z"], ["-l"], ["--top=20"], ["--fold-clones"]:
            graph = call_graph(self.mtgprof(*options, "app").stdout)
            self.assertIn("duk_js_execute_bytecode", graph, options)
