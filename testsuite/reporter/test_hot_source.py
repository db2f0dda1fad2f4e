"""-A on a terminal, and with --top or --threshold: only the costly parts of the source."""

import re

from harness import MTGPROF, PROFILED, WORKLOADS
from terminal import on_terminal
from view_case import ViewCase


def marks(listing):
    return re.findall(r"; /\* (\w+) \*/$", listing, re.M)


class HotSource(ViewCase):
    def shown(self, *options):
        return on_terminal(self, MTGPROF, *options, "app")

    def test_costly_lines_with_context(self):
        self.cc("costly_lines.c", *PROFILED, "-g", "-fno-builtin")
        self.app()
        shown = self.shown("-A")
        self.assertEqual(marks(shown), ["middling", "costliest", "cheapest"])
        self.assertRegex(shown, r"\.\.\. in copy_all\n.*\| {\n.*before the costliest")
        self.assertNotIn("far from all", shown)

        # The line that calls memcpy has no self time, and is the costliest all the same.
        self.assertEqual(marks(self.shown("-A", "--top=1")), ["costliest"])
        self.assertEqual(marks(self.shown("-A", "--threshold=20")), ["middling", "costliest"])
        self.assertEqual(marks(self.shown("-Apoke")), ["cheapest"])
        self.assertIn("Costly lines shown: 0 of", self.shown("-A", "--threshold=99"))
        self.assertEqual(self.mtgprof("-A", "--top=1", "app").stdout, self.shown("-A", "--top=1"))

        piped = self.mtgprof("-A", "-t0", "app").stdout
        self.assertIn((WORKLOADS / "costly_lines.c").read_text(),
                      re.sub(r"(?m)^.*?\d \| ", "", piped))
        self.assertIn("far from all", self.shown("-A", "--threshold=0"))

    def test_the_costliest_file_is_first_even_if_its_time_is_in_a_library(self):
        before, _, rest = (WORKLOADS / "costly_lines.c").read_text().partition("/* Nothing that")
        (self.dir / "z.h").write_text("/* " + rest[:rest.index("/* Nothing that")])
        (self.dir / "a.c").write_text(f'{before}#include "z.h"\n{rest[rest.index("/* Nothing that"):]}')
        self.cc(self.dir / "a.c", *PROFILED, "-g", "-fno-builtin")
        self.app()
        self.assertEqual(re.findall(r"\*\*\* File .*/(.*):", self.shown("-A")), ["z.h", "a.c"])
        (self.dir / "z.h").unlink()
        shown = self.shown("-A", "--top=1")
        self.assertIn("z.h: source not found", shown)
        self.assertRegex(shown, r"\| +work\(\);")
