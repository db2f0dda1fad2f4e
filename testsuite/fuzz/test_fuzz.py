"""A short, seeded run of every fuzz target.  `make fuzz` is the long one."""

import re
import sys

from harness import TESTSUITE, Case
from scenario import each

RUNS = 10_000


class Fuzz(Case):
    @each(*sorted(path.stem for path in (TESTSUITE / "fuzz").glob("*.c")))
    def test_survives(self, target):
        self.need("clang")
        runtime = self.sh("clang", "-print-resource-dir").stdout.strip()
        self.need(f"{runtime}/include/sanitizer")
        said = self.sh(sys.executable, TESTSUITE / "fuzz/fuzz.py", f"--runs={RUNS}", "--into=.",
                       target, timeout=1200).stdout
        runs, edges = (int(number.replace(",", "")) for number in re.findall(r" (\d[\d,]*)", said))
        self.assertGreaterEqual(runs, RUNS)
        self.assertGreater(edges, 100, "the seeds do not get past the parser's first checks")
