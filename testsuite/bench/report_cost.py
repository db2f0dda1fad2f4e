"""What mtgprof costs: beside GNU gprof, as programs grow, and over the ranks of a large job."""

import json
import os
import subprocess
from pathlib import Path

from programs import build, link, many_functions
from tables import Target, cell, print_table
from toolchain import MTGPROF, flat_profile
from trials import Failed, Trial, ratio, series


def record(program, *arguments, env=None):
    """Run a program in a directory of its own, and return that."""
    directory = Path(f"{program}.profile")
    directory.mkdir(exist_ok=True)
    subprocess.run([program, *map(str, arguments)], cwd=directory, check=True,
                   env={**os.environ, **(env or {})})
    return directory


def lists(function, calls):
    """A check for a trial that prints a flat profile."""
    def check(directory):
        flat = (directory / "stdout").read_text().partition("Call graph")[0]
        found = flat_profile(flat).get(function, (0, 0))[1]
        if found != calls:
            raise Failed(f"{found:,} calls to {function}, not {calls:,}")
    return check


class Reporter:
    """Each case is one command line, given to both reporters."""

    def __init__(self, options):
        self.trials = {}
        self.has_rival = not options.headline
        for functions, runtime, gprof_every in ((1, "ours", 1), (4000, "ours", 3),
                                                (40_000, "ours", 5), (40_000, "glibc", 5),
                                                (400_000, "ours", None)):
            if options.headline and (functions < 40_000 or runtime != "ours"):
                continue
            program = link(f"functions{functions}", many_functions(functions, "-pg"), runtime)
            self.add(f"{functions:,} functions, {runtime}", gprof_every,
                     [program, record(program, functions) / "gmon.out"],
                     lists(f"f{functions - 1}", 1))
        if options.headline:
            return
        program = build("duktape", "ours", "pg")
        files = [program, record(program, 2, 40) / "gmon.out"]
        self.add("duktape, ours", 1, files, lists("duk_js_execute_bytecode", 2 * 80_002))
        self.add("duktape, ours, -l", 8, ["-l", *files], None)

    def add(self, case, gprof_every, arguments, check):
        """GNU gprof takes part in one pass of GPROF_EVERY, or in none where it would take minutes.
        """
        self.trials[case, "mtgprof"] = Trial(f"mtgprof, {case}", [MTGPROF, "-b", *arguments],
                                             ours=True, every=1 if gprof_every else 3, check=check)
        if gprof_every and self.has_rival:
            self.trials[case, "gprof"] = Trial(f"gprof, {case}", ["gprof", "-b", *arguments],
                                               every=gprof_every)

    def cost(self, case, reporter, key="seconds"):
        return series(self.trials.get((case, reporter)), key)

    def report(self):
        cases = [case for case, reporter in self.trials if reporter == "mtgprof"]
        print_table("Reports, by program and by the runtime that wrote the profile",
                    ["", "mtgprof ms", "gprof ms", "mtgprof MiB", "gprof MiB"], [
            [case, *(cell(self.cost(case, reporter, key), scale)
                     for key, scale in (("seconds", 1000), ("peak_kib", 1 / 1024))
                     for reporter in ("mtgprof", "gprof"))] for case in cases])
        for case in cases:
            yield Target(f"{case}: gprof's time / mtgprof's",
                         ratio(self.cost(case, "gprof"), self.cost(case, "mtgprof")),
                         50 if "-l" in case else 10 if "40,000" in case else 1, at_least=True)
            yield Target(f"{case}: mtgprof's memory / gprof's", ratio(
                self.cost(case, "mtgprof", "peak_kib"), self.cost(case, "gprof", "peak_kib")), 1)
        for count in (4000, 40_000):
            yield Target(f"mtgprof: time for {10 * count:,} functions / for {count:,}", ratio(
                *(self.cost(f"{n:,} functions, ours", "mtgprof") for n in (10 * count, count))), 12,
                headline=count == 40_000)


class Ranks:
    """Merging the files of a job whose ranks each take 1,600 arcs on two threads."""

    COUNTS = (100, 1000)

    def __init__(self, _options):
        program = build("arcs", "ours", "pg")
        files = [record(program, 2, 40, 40, 1, env={"PMI_RANK": str(rank), "PMI_SIZE": "1000"})
                 / f"gmon.out.r{rank}" for rank in range(max(self.COUNTS))]
        self.trials = {count: Trial(f"{count:,} ranks",
                                    [MTGPROF, "--format=json", program, *files[:count]],
                                    ours=True, every=3, check=self.sums_to(2 * count))
                       for count in self.COUNTS}

    @staticmethod
    def sums_to(calls):
        def check(directory):
            arcs = json.loads((directory / "stdout").read_text())["arcs"]
            counts = [arc["calls"] for arc in arcs if arc["callee"].startswith("callee_")]
            if counts != [calls] * 1600:
                raise Failed(f"{len(counts):,} arcs with {sum(counts):,} calls")
        return check

    def report(self):
        print_table("Merging", ["", "CPU ms", "peak MiB"], [
            [trial.name, cell(series(trial), 1000), cell(series(trial, "peak_kib"), 1 / 1024)]
            for trial in self.trials.values()])
        few, many = self.trials.values()
        yield Target("merging: time for 1,000 ranks / for 100", ratio(series(many), series(few)), 12)
        yield Target("merging: memory for 1,000 ranks / for 100",
                     ratio(series(many, "peak_kib"), series(few, "peak_kib")), 1.5)
