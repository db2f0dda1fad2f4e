"""`mtgprof | gprof2dot`, judged by the real gprof2dot, which ./bootstrap gets from conda-forge."""

import random
import re

from encoders import place
from gprof_text import call_graph
from harness import BUILD, MTGPROF, PROFILED
from made_up_run import RunCase
from terminal import on_terminal

GPROF2DOT = BUILD / "gprof2dot/bin/gprof2dot"
RELAY = re.compile(r"<(\d+) x 1 [mu]s>")
TURNS = """#include <time.h>
static void even(int n);
static void odd(int n) { even(n - 1); }
static void even(int n) {
    if (n) odd(n - 1);
    while (clock() < CLOCKS_PER_SEC / 5)
        for (volatile int i = 0; i < 3000000; i++) continue;
}
void entry(void) { odd(5); }
"""


class Pipe(RunCase):
    def draw(self, *arguments):
        """The picture's total percentages by function, and its counts by caller and callee."""
        self.need(GPROF2DOT)
        text = self.mtgprof(*arguments).stdout
        self.assertEqual([name for name in call_graph(text) if RELAY.fullmatch(name)], [])
        result = self.sh(GPROF2DOT, "--node-thres=0", "--edge-thres=0", input=text)
        self.assertEqual(result.stderr, "")
        names, totals, edges = {}, {}, []
        for tail, head, label in re.findall(r'(?m)^\t(\d+)(?: -> (\d+))? \[.*label="(.*?)"[,\]]',
                                            result.stdout):
            lines = label.split(r"\n")
            if head:
                edges.append((tail, head, int(lines[-1].rstrip("×"))))
            else:
                names[tail] = lines[0]
                totals[lines[0]] = float(lines[1].rstrip("%"))
        relayed = {tail: head for tail, head, _ in edges if RELAY.fullmatch(names[tail])}
        for tail, _, count in edges:
            if tail in relayed:
                self.assertEqual(int(RELAY.fullmatch(names[tail])[1]), count)
        return totals, {(names[tail], names[relayed.get(head, head)]): count
                        for tail, head, count in edges if tail not in relayed}

    def assertTotals(self, totals, expected, delta=0.1):
        for name, percent in expected.items():
            self.assertAlmostEqual(totals[name], percent, delta=delta, msg=name)

    def test_callee_without_counts(self):
        self.program("main", "heavy", "light", "pow", "core")
        self.write(self.thread({"main heavy pow": 200, "main heavy pow core": 700,
                                "main light pow core": 100}, {"main heavy": 1, "main light": 1}))
        totals, counts = self.draw()
        self.assertTotals(totals, {"main": 100, "heavy": 90, "light": 10, "pow": 100, "core": 80})
        self.assertEqual(counts, {("main", "heavy"): 1, ("main", "light"): 1, ("heavy", "pow"): 0,
                                  ("light", "pow"): 0, ("pow", "core"): 0})

    def test_cheap_callee_without_counts_is_not_counted_twice(self):
        self.program("main", "a", "b", "free")
        self.write(self.thread({"main a": 9960, "main a free": 30, "main b free": 10}, {"main a": 1}))
        self.assertTotals(self.draw()[0], {"main": 100, "a": 99.9, "b": 0.1}, delta=0.01)

    def test_calls_of_unequal_cost(self):
        self.program("main", "often", "seldom", "idle", "lazy", "work")
        calls = {"often work": 999, "seldom work": 1, "idle work": 5000, "lazy work": 7}
        self.write(self.thread({"main often work": 100, "main seldom work": 700, "work": 200},
                               calls))
        totals, counts = self.draw()
        self.assertTotals(totals, {"main": 80, "often": 10, "seldom": 70, "idle": 0, "work": 100})
        self.assertLess({(tuple(arc.split()), n) for arc, n in calls.items()}, set(counts.items()))
        self.assertEqual(call_graph(self.text())["work"].callers,
                         {arc.split()[0]: n for arc, n in calls.items()})

    def test_only_a_page_of_its_own_differs_from_what_a_terminal_shows(self):
        self.program("main", "heavy", "light", "pow")
        self.write(self.thread({"main heavy pow": 900, "main light pow": 100}, {"main heavy": 1}))
        plain, pages = re.subn(r"\f[^\n]*only for gprof2dot[^\f]*", "", self.text("-b"))
        self.assertEqual((plain, pages), (on_terminal(self, MTGPROF, "-b", "-p", "-q"), 1))

    def test_graph_that_counts_share_rightly_has_no_relays(self):
        self.program("main", "a", "b", "work")
        self.write(self.thread({"main a work": 750, "main b work": 250},
                               {"a work": 3, "b work": 1}))
        self.assertNotIn("gprof2dot", self.text())
        self.assertTotals(self.draw()[0], {"a": 75, "b": 25})

    def test_many_small_times_are_not_rounded_away(self):
        small = [f"f{i}" for i in range(100)]
        self.program("main", "many", "one", *small)
        self.write(self.thread({"main one": 600, **{f"main many {name}": 4 for name in small}},
                               {"main one": 1}))
        self.assertTotals(self.draw()[0], {"one": 60, "many": 40})

    def test_nameless_code_both_above_and_below_main(self):
        self.program("main", "sorts", "compare")
        nameless = place(0x500, 0)
        self.write(self.thread({(nameless, "main"): 500, (nameless, "main", "sorts", nameless): 300,
                                (nameless, "main", "sorts", nameless, "compare"): 200},
                               {"main sorts": 1}))
        self.assertTotals(self.draw()[0], {"main": 100, "sorts": 50, "compare": 20})

    def test_cycle_with_counted_and_uncounted_arcs_to_one_member(self):
        self.program("main", "a", "b", "c", "d", "e")
        self.write(self.thread({"main a b d e d": 400, "main a c d a": 400, "main": 200},
                               {"main a": 1, "e d": 5}))
        self.assertTotals(self.draw()[0], {"main": 100, "a": 80})

    def test_random_programs(self):
        """Every function outside a cycle has its total, and every arc its count."""
        names = [f"f{i}" for i in range(30)]
        self.program(*names)
        for seed in range(8):
            dice = random.Random(seed)
            stacks = [sorted(dice.sample(range(30), dice.randint(1, 6))) for _ in range(60)]
            stacks += [[3, *dice.choices(range(10, 16), k=5), 20] for _ in range(seed)]
            calls = {f"f{a} f{b}": dice.randint(1, 1000) for stack in stacks
                     for a, b in zip(stack, stack[1:]) if dice.random() < 0.4}
            self.write(self.thread({tuple(names[i] for i in stack): dice.randint(1, 99)
                                    for stack in stacks}, calls))
            report, (totals, counts) = self.report(), self.draw()
            in_cycles = re.findall(r"(f\d+) <cycle", self.text())
            self.assertTotals(totals, {name: 100 * report.total_seconds(name) / report.seconds
                                       for name in (totals.keys() & names) - set(in_cycles)},
                              delta=2)
            self.assertEqual({" ".join(arc): n for arc, n in counts.items() if n}, calls)

    def test_recursion_in_a_stripped_library(self):
        (self.dir / "turns.c").write_text(TURNS)
        (self.dir / "use.c").write_text("void entry(void);\nint main(void) { entry(); return 0; }\n")
        library = self.cc(self.dir / "turns.c", "-O0", "-fPIC", "-shared", "-s", "-Wl,--build-id",
                          output="libturns.so")
        self.cc(self.dir / "use.c", library, *PROFILED, "-g")
        self.app()
        report = self.report("app")
        self.assertTotals(self.draw("app")[0],
                          {"main": 100 * report.total_seconds("main") / report.own_seconds}, delta=2)
        screen = self.mtgprof("--summary", "app").stdout
        self.assertRegex(screen, r"\s/usr/lib/debug/\.build-id/\w+/\w+\.debug\n")
        path = re.findall(r"<libturns\S*>", screen.partition("Hottest path")[2])
        self.assertEqual((len(path), len(set(path))), (2, 2), screen)

    def test_real_program(self):
        self.cc("blame.c", *PROFILED, "-g", "-fno-builtin")
        self.app("shares")
        report, (totals, counts) = self.report("app"), self.draw("app")
        self.assertTotals(totals, {name: 100 * report.total_seconds(name) / report.own_seconds
                                   for name in ("main", "lavish", "frugal", "shared")}, delta=2)
        self.assertGreater(totals["lavish"], 80)
        self.assertEqual((counts["lavish", "shared"], counts["frugal", "shared"]), (1, 20))
