"""What the runtime's black-box tests share."""

import math
import os

from harness import PROFILED, Case
from toolchain import compiled, figures, tool

PLAIN = ["-O2", "-pthread"]
INSTRUMENTED = ["-O2", "-finstrument-functions", "-pthread", "-lmcountmt"]
STATIC = [*PROFILED, "-static"]
PAIR = ["gmon.out", "mtgmon.out"]
ROUNDING = 0.005  # GNU gprof prints hundredths of a second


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

    def assertBurned(self, seconds, expected, stretches=1, slack=0, handler=0.05, most=math.inf):
        """SECONDS is EXPECTED, which was used in so many unbroken STRETCHES of a thread's time.

        Inside a stretch every sample is right, so the error does not grow with its length.  It is a
        period for each end, and six for the samples that a thread misses on a loaded machine.
        SLACK is for errors that are not the sampler's.
        A workload's own clock includes the sample handler, so SECONDS may also lack the overhead,
        up to the share HANDLER of EXPECTED.  All of these together may not pass MOST."""
        if not expected:
            self.assertEqual(seconds, 0)
        slack += (2 * stretches + 6) * self.run_fact("period_seconds")
        overhead = min(self.run_fact("overhead_seconds"), handler * expected)
        self.assertGreaterEqual(seconds, expected - min(slack + overhead, most))
        self.assertLessEqual(seconds, expected + min(slack, most))

    def assertClocked(self, seconds, expected, between=0.02):
        """Two readings of a CPU clock, with no sampling.  BETWEEN is the most that the work between
        them may take, such as starting or ending the process."""
        self.assertAlmostEqual(seconds, expected, delta=between)

    def assertCrunched(self, report, used):
        """A report by thread agrees with what the long threads of thread_times.c USED."""
        self.assertClocked(report.seconds, used["process"])
        threads = {thread.data["name"]: thread for thread in report.threads}
        for name in used.keys() - {"process"}:
            thread = threads[name]
            self.assertClocked(thread.seconds, used[name], between=0.005)
            self.assertBurned(thread.total_seconds("crunch"), used[name])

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
