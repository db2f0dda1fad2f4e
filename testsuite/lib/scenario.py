"""What the runtime's black-box tests share."""

import os

from harness import PROFILED, Case
from toolchain import compiled, figures, tool

PLAIN = ["-O2", "-pthread"]
INSTRUMENTED = ["-O2", "-finstrument-functions", "-pthread", "-lmcountmt"]
STATIC = [*PROFILED, "-static"]
PAIR = ["gmon.out", "mtgmon.out"]


class Scenario(Case):
    """Builds a workload as `app`, runs it, and judges the files that it leaves."""

    def cc_with_grid(self, source, *flags, hook="-pg"):
        """Like cc, with the thousands of functions of grid.c, which are compiled once."""
        self.need(self.target.cc[0])
        grid = compiled("grid.c", "-O1", hook, compiler=self.target.cc)
        return self.cc(source, grid, *(flags or PROFILED))

    def quietly(self, *arguments, **options):
        """Run the app, about which the runtime must have nothing to say."""
        result = self.app(*arguments, **options)
        self.assertEqual(result.stderr, "")
        return result

    def figures(self, *arguments, **options):
        return figures(self.quietly(*arguments, **options).stdout)

    def profiles(self, directory="."):
        """Every file that the runtime may have left, temporary ones included."""
        return sorted(name for name in os.listdir(self.dir / directory) if "gmon" in name)

    def forget_profiles(self):
        for name in self.profiles():
            (self.dir / name).unlink()

    def denying(self, call, error, first=1, last=10**9):
        """A launcher that fails the FIRST to LAST of the runtime's own system calls of one kind.
        The app must not be a PIE."""
        symbols = {words[-1]: words[0] for words in
                   map(str.split, self.sh("nm", "app").stdout.splitlines())}
        bounds = [int(symbols[f"__mcountmt_text_{end}"], 16) for end in ("start", "end")]
        return [tool("deny"), *bounds, call, error, first, last]

    def assertCalls(self, expected, profile="gmon.out", *flags):
        """GNU gprof and mtgprof both give these counts.  Returns mtgprof's report."""
        report = self.report(*flags, "app", profile)
        self.assertEqual({name: report.calls(name) for name in expected}, expected, "mtgprof")
        flat = self.gprof("app", profile)
        self.assertEqual({name: flat.get(name, (0, 0))[1] for name in expected}, expected, "gprof")
        return report

    def assertWithin(self, share, seconds, expected):
        self.assertAlmostEqual(seconds, expected, delta=share * expected)

    def assertOneLine(self, text, pattern):
        self.assertEqual(len(text.splitlines()), 1, text)
        self.assertRegex(text, pattern)


def variants(cases):
    """Make a test_NAME of a method for each NAME: ARGUMENTS, so that each passes or fails alone."""

    class Variants:
        def __init__(self, method):
            self.method = method

        def __set_name__(self, owner, name):
            delattr(owner, name)
            for suffix, arguments in cases.items():
                setattr(owner, f"{name}_{suffix}", self.bind(arguments))

        def bind(self, arguments):
            return lambda case: self.method(case, *arguments)

    return Variants


def each(*words):
    """Variants of a test that takes one word."""
    return variants({word: [word] for word in words})


def calls_to(report, prefix):
    return sum(row["calls"] for row in report.data["functions"] if row["name"].startswith(prefix))
