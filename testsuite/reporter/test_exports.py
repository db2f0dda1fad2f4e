"""Each export, as its real consumer reads it, against the totals of the JSON report."""

import csv
import json
import os
import re
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

from harness import BUILD, TESTSUITE, WORKLOADS
from view_case import HOSTILE, HOSTILE_THREAD, ViewCase, escaped, replaced

NODE_MODULES = Path(os.environ.get("npm_config_prefix", BUILD / "npm")) / "lib/node_modules"
SCHEMA = NODE_MODULES / "speedscope/dist/release/file-format-schema.json"
VALIDATE = TESTSUITE / "lib/validate_json.js"
SVG = "{http://www.w3.org/2000/svg}"
COSTLY_LINE = 1 + next(i for i, line in enumerate((WORKLOADS / "uneven.c").read_text().split("\n"))
                       if "the costly line" in line)


class Export:
    """What holds for every format.  A subclass's self_times(*arguments) has the consumer read the
    export, and gives the self seconds by (thread's label or "", function)."""

    delta = 1e-4  # each figure is rounded to a microsecond

    def shown(self, name):
        return escaped(name)

    def assertTimes(self, times, report, thread=""):
        mine = {name: seconds for (label, name), seconds in times.items() if label == thread}
        self.assertAlmostEqual(sum(mine.values()), report.own_seconds, delta=10 * self.delta)
        for name in "crunch", "steady":
            self.assertAlmostEqual(mine.get(name, 0), report.self_seconds(name), delta=self.delta)

    def test_totals_threads_and_filters(self):
        self.uneven()
        report = self.report("--per-thread", "app")
        self.assertGreater(report.self_seconds("crunch"), 0.2)
        self.assertTimes(self.self_times(), report)

        times = self.self_times("--per-thread")
        for thread in report.threads[1:]:
            self.assertTimes(times, thread, f"{thread.data['name']} ({thread.data['tid']})")

        def names(*arguments):
            return {name for (_, name), seconds in self.self_times(*arguments).items() if seconds}

        self.assertEqual(names("--top=1"), {"crunch"})
        self.assertEqual(names("-psteady"), {"steady"})
        self.assertEqual(names("-Pcrunch") & {"crunch", "steady"}, {"steady"})
        self.assertEqual({label[:2] for label, _ in self.self_times("--thread=w1")}, {"w1"})

    def test_names_stay_text(self):
        times = self.self_times("--per-thread", self.hostile())
        for name in "crunch", "steady":
            self.assertIn(self.shown(HOSTILE[name]), {name for _, name in times})
        self.assertIn(self.shown(HOSTILE_THREAD), {label.rsplit(" ", 1)[0] for label, _ in times})

    def test_plain_and_empty_profiles(self):
        self.made_up({"main": 10, "leaf": 30}, {("main", "leaf"): 5})
        self.assertEqual({name: round(seconds, 3) for (_, name), seconds in
                          self.self_times().items() if seconds}, {"main": 0.1, "leaf": 0.3})
        self.made_up({"main": 0})
        self.assertEqual(sum(self.self_times().values()), 0)


def is_split(arguments):
    return any("thread" in word for word in arguments)


class Folded(Export, ViewCase):
    def shown(self, name):
        return escaped(name).replace(";", "\\x3b")

    def stacks(self, *arguments):
        lines = self.export("folded", *arguments).read_text("utf-8").split("\n")[:-1]
        return [(stack.split(";"), int(time) / 1e6)
                for stack, time in (line.rsplit(" ", 1) for line in lines)]

    def self_times(self, *arguments):
        times = Counter()
        for stack, seconds in self.stacks(*arguments):
            times[stack[0] if is_split(arguments) else "", stack[-1]] += seconds
        return times

    def test_stacks_run_from_caller_to_callee(self):
        self.uneven()
        stack, _ = max(self.stacks(), key=lambda pair: pair[1])
        self.assertEqual(stack[-6:], ["worker", "share", *["descend"] * 3, "crunch"])
        stack, _ = max(self.stacks("-Pdescend"), key=lambda pair: pair[1])
        self.assertEqual(stack[-3:], ["worker", "share", "crunch"])


class Csv(Export, ViewCase):
    def shown(self, name):
        return "'" * (name[0] in "=@") + escaped(name)

    def rows(self, *arguments):
        with open(self.export("csv", *arguments), newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file, strict=True))

    def self_times(self, *arguments):
        times = Counter()
        for row in self.rows(*arguments):
            times[row.get("part", ""), row["name"]] += float(row["self_seconds"])
        return times

    def test_calls_and_lines(self):
        self.uneven()
        calls = {row["name"]: row["calls"] for row in self.rows()}
        self.assertEqual((calls["tick"], calls["descend"]), ("3000", "9"))
        row = self.rows("-l")[0]
        self.assertEqual((row["name"], row["file"], int(row["line"])),
                         ("crunch", str(WORKLOADS / "uneven.c"), COSTLY_LINE))


class Speedscope(Export, ViewCase):
    def shown(self, name):
        return replaced(name)

    def self_times(self, *arguments):
        self.need("node", SCHEMA)
        path = self.export("speedscope", *arguments)
        self.sh("node", VALIDATE, SCHEMA, path, env={"NODE_PATH": str(NODE_MODULES)})
        file = json.loads(path.read_text("utf-8"))
        times = Counter()
        for profile in file["profiles"]:
            self.assertEqual(sum(profile["weights"]), profile["endValue"])
            self.assertEqual(len(profile["weights"]), len(profile["samples"]))
            for stack, weight in zip(profile["samples"], profile["weights"]):
                name = file["shared"]["frames"][stack[-1]]["name"]
                times[profile["name"] if is_split(arguments) else "", name] += weight / 1e6
        return times


class Svg(Export, ViewCase):
    delta = 5e-4  # and frames under a tenth of a pixel are left out

    def self_times(self, *arguments):
        """Rebuilt from the geometry: a frame's caller is the one right above its middle."""
        frames = []
        for group in ElementTree.parse(self.export("svg", *arguments)).iter(SVG + "g"):
            name, seconds = re.fullmatch(r"(.*) \((\S+) s, \S+%\)", group[0].text).groups()
            x, y, width = (float(group[1].get(key)) for key in ("x", "y", "width"))
            frames.append((y, x, width, name, float(seconds)))
        times, above = Counter(), []
        for depth, row in enumerate(sorted({frame[0] for frame in frames})):
            placed = []
            for _, x, width, name, seconds in sorted(f for f in frames if f[0] == row):
                key = ("", name)
                if depth:
                    left, room, caller = max(f for f in above if f[0] <= x + width / 2)
                    self.assertLessEqual(x + width, left + room + 1.1)
                    times[caller] -= seconds
                    key = (name if depth == 1 and is_split(arguments) else caller[0], name)
                times[key] += seconds
                placed.append((x, width, key))
            above = placed
        return {key: seconds for key, seconds in times.items() if seconds > 1e-5}


class Dot(Export, ViewCase):
    delta = 6e-4  # labels show milliseconds

    def graph(self, *arguments):
        """What Graphviz drew: the objects, each with the `lines` of its label, and the edges."""
        self.need("dot")
        result = self.sh("dot", "-Tjson", self.export("dot", *arguments))
        self.assertEqual(result.stderr, "")
        graph = json.loads(result.stdout)
        objects, edges = graph.get("objects", []), graph.get("edges", [])
        for item in objects + edges:
            item["lines"] = [op["text"] for op in item["_ldraw_"] if op["op"] == "T"]
        return objects, edges

    def self_times(self, *arguments):
        objects, _ = self.graph(*arguments)
        clusters = {node: cluster["lines"][0].rsplit(": ", 1)[0]
                    for cluster in objects for node in cluster.get("nodes", [])}
        times = Counter()
        for node in objects:
            if not node["name"].startswith("cluster"):
                name, _, own = node["lines"][:3]
                times[clusters.get(node["_gvid"], ""), name] += float(own.split()[1])
        return times

    def test_edges_have_exact_calls(self):
        self.uneven()
        objects, edges = self.graph()
        calls = {(objects[e["tail"]]["lines"][0], objects[e["head"]]["lines"][0]): e["lines"][-1]
                 for e in edges}
        self.assertEqual(calls["share", "tick"].strip(), "3000 calls")
        self.assertEqual(calls["descend", "descend"].strip(), "6 calls")
        self.assertNotIn("dotted", [edge["style"] for edge in edges])

        objects, edges = self.graph("-pworker", "-pcrunch")
        (bridge,) = edges
        self.assertEqual(objects[bridge["tail"]]["lines"][0], "worker")
        self.assertEqual(bridge["style"], "dotted")
        self.assertAlmostEqual(float(bridge["lines"][0].split()[0]),
                               self.report("app").self_seconds("crunch"), delta=self.delta)

    def test_long_names_keep_what_tells_them_apart(self):
        space = "N40" + "n" * 40 + "30" + "m" * 30
        names = {f"_Z{space}6Matrix3runEi": "m" * 30 + "::Matrix::run(...)",
                 f"_Z{space}1fIiEEvT_": "m" * 30 + "::f<...>(...)",
                 f"_ZN70{'c' * 70}ltEi": "c" * 70 + "::operator<(...)"}
        self.made_up(dict.fromkeys(names, 1))
        self.assertEqual({name for _, name in self.self_times()}, set(names.values()))
        self.assertIn(f"void {'n' * 40}::{'m' * 30}::f<int>(int)",
                      {name for _, name in self.self_times("--full-names")})

    def test_large_graph_is_cut_and_says_so(self):
        self.made_up({f"f{i}": i for i in range(1, 101)})
        self.assertEqual({name for _, name in self.self_times()}, {f"f{i}" for i in range(41, 101)})
        self.assertIn("60 of 100 functions", self.export("dot").read_text())
        self.assertEqual(len(self.self_times("--threshold=0")), 100)


class Callgrind(Export, ViewCase):
    def annotate(self, arguments, *options):
        self.need("callgrind_annotate")
        result = self.sh("callgrind_annotate", "--threshold=100", "--show=Microseconds",
                         "--show-percs=no", *options, self.export("callgrind", *arguments))
        self.assertNotRegex(result.stderr, "malformed|WARNING")
        return result.stdout

    def self_times(self, *arguments, inclusive="no"):
        text = self.annotate(arguments, "--auto=no", f"--inclusive={inclusive}")
        thread = r" \[(.*? \(\d+\))\]" if is_split(arguments) else "()"
        times = Counter()
        for time, name, label in re.findall(rf"^ *([\d,]+) +[^:\n]*:(.*?){thread}(?: \[\S*\])?$",
                                            text, re.M):
            times[label, name] += int(time.replace(",", "")) / 1e6
        return times

    def test_calls_lines_and_inclusive_time(self):
        self.uneven()
        report, times = self.report("app"), self.self_times(inclusive="yes")
        for name in "worker", "share", "crunch":
            self.assertAlmostEqual(times["", name], report.total_seconds(name), delta=self.delta)
        text = self.annotate((), "--auto=yes")
        self.assertRegex(text, r"=> \S*uneven.c:tick \(3,000x\)")
        self.assertRegex(text, r"\d\d\d,\d\d\d +BURN\(seconds\); /\* the costly line")
        self.assertRegex(self.annotate(["-pcrunch"], "--tree=caller"), r"<other callers> \(3x\)")


class Pprof(Export, ViewCase):
    def pprof(self, arguments, *options):
        self.need("go")
        return self.sh("go", "tool", "pprof", *options, self.export("pprof", *arguments),
                       env={"HOME": str(self.dir), "GOTOOLCHAIN": "local"}).stdout

    def self_times(self, *arguments):
        times = Counter()
        for trace in re.split(r"-+\+-+\n", self.pprof(arguments, "-traces", "-unit=us"))[1:]:
            label = re.match(r" *thread: +(.*)", trace)
            leaf = re.search(r"^ *([\d.]+)us +(.*)", trace, re.M)
            if leaf:
                times[label[1] if label else "", leaf[2]] += float(leaf[1]) / 1e6
        return times

    def test_calls_and_lines(self):
        self.uneven()
        self.assertRegex(self.pprof((), "-top", "-sample_index=calls"), r"\n +3000 .* tick\n")
        self.assertRegex(self.pprof((), "-top", "-lines", "-nodecount=1"),
                         rf"crunch \S*uneven.c:{COSTLY_LINE}\n")
