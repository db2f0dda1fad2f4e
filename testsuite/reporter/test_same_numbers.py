"""Every format gives every function of one run the same self time, total time and calls."""

import json
import re
from collections import Counter

from browser import open_page
from gprof_text import call_graph, flat_table
from harness import PROFILED
from reporter import test_exports
from view_case import ViewCase

LIBRARY = re.compile(r" \((lib\S+\.so[.\d]*|ld-\S+|\[vdso\])\)$")


def summed(pairs):
    sums = Counter()
    for name, value in pairs:
        sums[LIBRARY.sub("", name)] += value
    return sums


def label(row):
    return row["name"] + " (inline)" * (row["inline"] in (True, "true", "1"))


def of_stacks(stacks):
    """The figures of pairs of a stack, outermost first, and its seconds."""
    return {"self": summed((stack[-1], seconds) for stack, seconds in stacks),
            "total": summed((name, seconds) for stack, seconds in stacks for name in set(stack))}


def of_rows(rows):
    """The figures of JSON's or CSV's rows."""
    return {"self": summed((label(row), float(row["self_seconds"])) for row in rows),
            "total": summed((label(row), float(row["total_seconds"])) for row in rows),
            "calls": summed((label(row), int(row["calls"])) for row in rows),
            "recursive": summed((label(row), int(row["recursive_calls"])) for row in rows)}


class SameNumbers(ViewCase):
    """Each read_FORMAT gives the figures that the format has, by kind and then by function, and the
    most by which it rounds a time.  "calls" includes "recursive", and "outside" is the rest."""

    def consumer(self, name):
        """One of the readers of test_exports, at work in this test's directory."""
        reader = getattr(test_exports, name)()
        reader.dir = self.dir
        return reader

    def text(self, *arguments):
        return self.mtgprof(*arguments, "app").stdout

    def read_flat(self, options):
        rows = flat_table(self.text("-p", *options)).items()
        return {"self": summed((name, row[1]) for name, row in rows),
                "outside": summed((name, row[2]) for name, row in rows)}, 0.0101

    def read_graph(self, options):
        entries = [(name, entry) for name, entry in call_graph(self.text("-q", *options)).items()
                   if not name.startswith("<cycle")]
        return {"self": summed((name, it.self_seconds) for name, it in entries),
                "total": summed((name, it.self_seconds + it.children_seconds)
                                for name, it in entries),
                "outside": summed((name, it.calls) for name, it in entries),
                "recursive": summed((name, it.recursive) for name, it in entries)}, 0.0101

    def read_lines(self, options):
        data = self.json("-l", *options, "app")
        names = {row["id"]: label(row) for row in data["functions"]}
        return {**of_rows(data["functions"]), "self": summed(
            (names[line["function_id"]], line["self_seconds"]) for line in data["lines"])}, 1e-9

    def read_csv(self, options):
        return of_rows(self.consumer("Csv").rows(*options)), 2e-6

    def read_folded(self, options):
        return of_stacks(self.consumer("Folded").stacks(*options)), 1e-4

    def read_svg(self, options):
        times = self.consumer("Svg").self_times("--full-names", *options)
        return {"self": summed((name, seconds) for (_, name), seconds in times.items())}, 5e-4

    def read_dot(self, options):
        nodes, _ = self.consumer("Dot").graph("--threshold=0", *options)

        def column(pattern):
            return summed((node["lines"][0], float(match[1])) for node in nodes
                          if (match := re.search(pattern, "\n".join(node["lines"]), re.M)))

        return {"self": column(r"^self (\S+)"), "total": column(r"^total (\S+)"),
                "outside": column(r"^(\d+) call"), "recursive": column(r"(\d+) recursive")}, 1.1e-3

    def read_callgrind(self, options):
        reader = self.consumer("Callgrind")
        times = reader.self_times(*options)
        arcs = re.findall(r"(?m)^ *[\d,.]+ +> +[^:\n]*:(.*) \(([\d,]+)x\)",
                          reader.annotate(options, "--auto=no", "--tree=calling"))
        # The format makes a call that has no count show as 1.
        return {"self": summed((name, seconds) for (_, name), seconds in times.items()),
                "calls": summed((name, int(count.replace(",", ""))) for name, count in arcs
                                if self.expected["calls"][name])}, 1e-4

    def read_pprof(self, options):
        def top(*arguments):
            text = self.consumer("Pprof").pprof(options, "-top", "-nodefraction=0", *arguments)
            return re.findall(r"(?m)^ *([\d.]+)(?:us)? +\S+% +\S+% +([\d.]+)(?:us)? +\S+%  (.*)",
                              text)

        times = top("-unit=us")
        return {"self": summed((name, float(own) / 1e6) for own, _, name in times),
                "total": summed((name, float(total) / 1e6) for _, total, name in times),
                "calls": summed((name, int(n)) for n, _, name in top("-sample_index=calls"))}, 1e-4

    def read_speedscope(self, options):
        file = json.loads(self.text("--format=speedscope", *options))
        names = [frame["name"] for frame in file["shared"]["frames"]]
        return of_stacks([([names[frame] for frame in stack], weight / 1e6)
                          for profile in file["profiles"]
                          for stack, weight in zip(profile["samples"], profile["weights"])]), 5e-4

    def read_firefox(self, options):
        """Its samples are of one length, to which each of ours is rounded up or down.  That adds a
        standard error of at most half that length for each, and five are allowed."""
        file = json.loads(self.text("--format=firefox", *options))
        interval, stacks = file["meta"]["interval"] / 1000, []
        for thread in (it for process in (file, *file["processes"]) for it in process["threads"]):
            paths = []
            for prefix, frame in thread["stackTable"]["data"]:
                name = thread["stringTable"][thread["frameTable"]["data"][frame][0]]
                paths.append([*([] if prefix is None else paths[prefix]),
                              re.sub(r" \(in .*\)$", "", name)])
            stacks += [(paths[stack], interval) for stack, *_ in thread["samples"]["data"]]
        period = self.run_fact("period_seconds")
        return of_stacks(stacks), lambda seconds: interval * (2 + 2.5 * (seconds / period) ** 0.5)

    def read_html(self, options):
        """The cells that the table draws, also for the rows that are out of sight."""
        page = open_page(self, self.export("html", *options))
        rows = page.evaluate("""[...state.figures.rows.values()].map((row) =>
            [row.fn.name, ...Table.prototype.cells(row).slice(0, 3).map((it) => it.textContent),
             row.recursive])""")

        def seconds(cell):
            return float(cell.partition(" s")[0] or 0)

        self.assertEqual({row[0] for row in rows if "↻" in row[3]},
                         {row[0] for row in rows if row[4]})
        return {"self": summed((row[0], seconds(row[1])) for row in rows),
                "total": summed((row[0], seconds(row[2])) for row in rows),
                "outside": summed((row[0], int(re.sub(r"\D", "", row[3]) or 0)) for row in rows),
                "recursive": summed((row[0], row[4]) for row in rows)}, 1.1e-3

    def compare(self, form, options, namesakes):
        figures, rounding = getattr(self, f"read_{form}")(options)
        for kind, values in figures.items():
            for name in values.keys() | self.expected[kind].keys():
                if kind not in ("self", "total"):
                    self.assertEqual(values[name], self.expected[kind][name], (kind, name))
                elif kind == "self" or name not in namesakes:
                    seconds = self.expected[kind][name]
                    delta = rounding(seconds) if callable(rounding) else rounding
                    self.assertAlmostEqual(values[name], seconds, delta=delta, msg=(kind, name))

    def test_row_by_row(self):
        self.need("/usr/share/doc/libc6-dbg", "dot", "callgrind_annotate", "go", "chromedriver")
        self.cc("medley.c", *PROFILED, "-g", "-fno-builtin", "-lm")
        self.app()
        every = [name[len("read_"):] for name in dir(self) if name.startswith("read_")]
        offered = re.search(r"none of (.*)", self.mtgprof("--format=?", status=1).stderr)[1]
        self.assertEqual(set(offered.split(", ")) - set(every), {"text", "json"})
        for options, forms in (((), every), (("--inline=all",), ["flat", "lines", "folded"]),
                               (("--inline=none",), ["graph", "csv"])):
            report = self.report(*options, "app")
            rows = report.data["functions"]
            self.expected = expected = of_rows(rows)
            expected["outside"] = expected["calls"] - expected["recursive"]
            self.assertEqual((expected["outside"]["descend"], expected["recursive"]["descend"],
                              expected["calls"]["tiny"]), (2, 6, 20_000_000))
            self.assertAlmostEqual(sum(expected["self"].values()), report.own_seconds)
            self.assertEqual(any(row["inline"] and row["object"] != "app" for row in rows),
                             "--inline=all" in options)
            # Such as clock_gettime, in libc and in the vDSO: their totals overlap.
            namesakes = {name for name, count in Counter(map(label, rows)).items() if count > 1}
            for form in forms:
                with self.subTest(form=form, options=options):
                    self.compare(form, options, namesakes)
