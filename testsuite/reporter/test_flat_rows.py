"""What the flat profile says of itself: how many rows, and what a sample stands for."""

import re

from encoders import MS, OVERHEAD, Node
from gprof_text import flat_table
from made_up_run import RunCase


class Flat(RunCase):
    def test_top_gives_so_many_rows_and_the_same_ones_in_json(self):
        """The outer functions have the greatest totals, but no self time or calls to show."""
        counted = [f"f{i}" for i in range(6)]
        self.program("start", "outer", "main", "work", *counted)
        thread = self.thread({"start outer main work": 900, "start outer main": 100},
                             {f"main {name}": 9 - i for i, name in enumerate(counted)})
        thread.nodes.append(Node(4, OVERHEAD, 0, 500, 500 * MS))
        thread.cpu_ns += 500 * MS
        self.write(thread)
        for top in range(1, 9):
            expected = ["work", "main", *counted][:top]
            self.assertEqual(list(flat_table(self.text(f"--top={top}"))), expected)
            self.assertEqual([row["name"] for row in self.report(f"--top={top}").data["functions"]],
                             expected)

    def test_each_sample_counts_as_what_it_stands_for(self):
        def sentence(*threads):
            self.write(*threads)
            return re.search("Each sample counts as (.*)", self.text("-p"))[1]

        def thread(name, samples, tid):
            it = self.thread({name: 100}, {"main f": 1}, tid=tid)
            it.nodes[-1].samples = samples
            return it

        self.program("main", "f", "g")
        self.assertEqual(sentence(thread("f", 100, 1)), "0.001 seconds.")
        self.assertEqual(sentence(thread("f", 25, 1)), "0.004 seconds.")
        self.assertEqual(sentence(thread("f", 100, 1), thread("g", 25, 2)),
                         "0.0016 seconds on average.")
