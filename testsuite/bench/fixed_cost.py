"""What the runtime costs apart from calls: samples, start-up and exit, and memory."""

from programs import HERE, WORKLOADS, build, exactly, link, many_functions, profiled
from tables import Target, cell, print_table
from toolchain import compiled
from trials import combine, difference, ratio, series

FUNCTIONS_IN_50_MB = 400_000


def hook_flags(profiler):
    return () if profiler == "plain" else ("-pg",)


class Sampling:
    """Sampling alone.  Its cost is below the noise in a program's CPU time, so gaps.c also times
    the interruptions themselves."""

    SAMPLERS = ("preload", "gperftools", "perf")

    def __init__(self, _options):
        duktape = build("duktape", "plain", None)
        gaps = link("gaps", [compiled(HERE / "gaps.c", "-O2")], "plain")
        self.trials = {}
        for name in ("plain", "preload", "gperftools"):
            self.trials["duktape", name] = profiled(
                "duktape, sampled", name, duktape,
                *WORKLOADS["duktape"].arguments(1, WORKLOADS["duktape"].units))
        for name in ("plain", *self.SAMPLERS):
            self.trials["gaps", name] = profiled("gaps", name, gaps, prints_figures=True)

    def seconds(self, name):
        return series(self.trials.get(("duktape", name)))

    def interrupted(self, name):
        return difference(series(self.trials["gaps", name], "share"),
                          series(self.trials["gaps", "plain"], "share"), 100)

    def report(self):
        print_table("Sampling alone", ["", "duktape / plain", "% of time in samples"], [
            [name, cell(ratio(self.seconds(name), self.seconds("plain"))),
             cell(self.interrupted(name))] for name in self.SAMPLERS])
        yield Target("sampling, duktape: time / plain",
                     ratio(self.seconds("preload"), self.seconds("plain")), 1.02)
        yield Target("sampling, duktape: time / gperftools'",
                     ratio(self.seconds("preload"), self.seconds("gperftools")), 1,
                     headline=True)
        yield Target("sampling: % of time in samples", self.interrupted("preload"), 2)
        yield Target("sampling: time in samples / gperftools'",
                     ratio(self.interrupted("preload"), self.interrupted("gperftools")), 1,
                     headline=True)


class Startup:
    """A program that makes one call, with one function and with 50 MB of them."""

    SIZES = {"trivial": (1, 20), "50 MB of text": (FUNCTIONS_IN_50_MB, 3)}  # functions, repeats

    def __init__(self, _options):
        self.trials = {}
        for size, (functions, repeats) in self.SIZES.items():
            for name in ("plain", "glibc", "ours"):
                program = link(f"startup{functions}",
                               many_functions(functions, *hook_flags(name)), name)
                check = exactly(1, program, "f0") if (name, functions) == ("ours", 1) else None
                self.trials[size, name] = profiled(size, name, program, 1, repeats=repeats,
                                                   check=check)

    def report(self):
        print_table("Start-up and exit", ["", "CPU ms", "elapsed ms", "peak MiB"], [
            [trial.name, cell(series(trial), 1000), cell(series(trial, "elapsed"), 1000),
             cell(series(trial, "peak_kib"), 1 / 1024)] for trial in self.trials.values()])
        elapsed = {key: series(trial, "elapsed") for key, trial in self.trials.items()}
        yield Target("start-up and exit, trivial: ms added",
                     difference(elapsed["trivial", "ours"], elapsed["trivial", "plain"], 1000), 2)
        yield Target("start-up and exit, 50 MB of text: time / glibc's",
                     ratio(elapsed["50 MB of text", "ours"], elapsed["50 MB of text", "glibc"]), 1)


class Memory:
    """Resident memory with a thousand live threads that each make ten calls, and at its peak with a
    million arcs."""

    THREADS = 1000
    SIZES = {"small program": 1, "50 MB of text": FUNCTIONS_IN_50_MB}

    def __init__(self, options):
        grid = build("arcs", "ours", "pg")
        self.trials = {"arcs": profiled("a million arcs", "ours", grid, 1, 1000, 1000, 2, every=15,
                                        check=exactly(2_000_000, grid, "callee_"))}
        self.sizes = {} if options.headline else self.SIZES
        for size, functions in self.sizes.items():
            for name in ("plain", "ours"):
                objects = [compiled("crowd.c", "-O2", *hook_flags(name)),
                           many_functions(functions, *hook_flags(name))[1]]
                self.trials[size, name] = profiled(
                    f"live threads, {size}", name, link(f"crowd{functions}", objects, name),
                    "live", self.THREADS, every=5, prints_figures=True)

    def report(self):
        yield Target("a million arcs: MiB at the peak", combine(
            lambda kib: kib / 1024, series(self.trials["arcs"], "peak_kib")), 128, headline=True)
        for size in self.sizes:
            yield Target(f"KiB resident added for each thread, {size}", combine(
                lambda ours, plain: (ours - plain) / self.THREADS,
                *(series(self.trials[size, name], "full_kib") for name in ("ours", "plain"))), 64)
