"""What a profiler adds to a running program, in CPU time and in instructions."""

import platform
import re
import shutil
import tempfile
from itertools import product
from pathlib import Path

from programs import (PROFILERS, WORKLOADS, build_all, counted, exactly, in_parallel, profiled,
                      wrote)
from tables import Target, cell, number, print_table
from toolchain import cached
from trials import combine, difference, output_of, ratio, series, spread


# The trials that the headline targets rest on: workload, threads, profiler, hook.
HEADLINE = {*((name, threads, *how) for name in ("duktape", "documents") for threads in (1, 2)
              for how in (("plain", None), ("empty", "pg"), ("ours", "pg"))),
            ("arcs", 16, "plain", None), ("arcs", 16, "ours", "pg"), ("arcs", 16, "uftrace", "pg"),
            ("churn", 1, "plain", None), ("churn", 1, "ours", "pg")}


def variants(options, names):
    """Each (profiler, hook) among NAMES that was asked for, and the plain program."""
    return [(name, hook) for name in names for hook in PROFILERS[name].hooks
            if name == "plain" or name in options.profilers and hook in (None, *options.hooks)]


def label(profiler, hook):
    return f"{hook} {profiler}" if hook else profiler


def by_hook(variant):
    return ["None", "pg", "fentry", "instrument"].index(str(variant[1]))


def is_main(name, threads, profiler, hook):
    """Whether a target with little margin rests on this trial, which then runs in every pass."""
    if (name, threads, profiler, hook) in HEADLINE:
        return True
    if name == "duktape" and hook == "instrument":
        return threads == 1 and profiler in ("glibc", "ours")
    return (hook in (None, "pg") and profiler in ("plain", "empty", "glibc", "ours") and
            threads in {"duktape": (1, 2), "loop": (1, 16)}.get(name, ()))


class CallCost:
    """Every workload, at every number of threads, under every profiler."""

    def __init__(self, options):
        self.options = options
        self.variants = sorted(variants(options, PROFILERS), key=by_hook)
        self.trials, self.scales, self.glibc_kept = {}, {}, {}
        keys = [(name, threads, *each) for name, threads, each in
                product(options.workloads, options.threads, self.variants)]
        keys = [key for key in keys if key in HEADLINE or not options.headline]
        programs = build_all((name, *each) for name, _, *each in keys)
        for name, threads, *each in keys:
            self.add(programs[(name, *each)], name, threads, *each)

    def add(self, program, name, threads, profiler, hook):
        key, workload = (name, threads, profiler, hook), WORKLOADS[name]
        units = max(workload.units // workload.slow.get((profiler, hook), 1), threads)
        self.scales[key] = workload.units / units
        calls = workload.calls_per_unit * units + workload.calls_per_thread * threads

        def note_losses(directory):
            wrote("gmon.out")(directory)
            if key not in self.glibc_kept:
                self.glibc_kept[key] = counted(program, directory, workload.witness) / calls

        options = {"every": 1 if is_main(*key) else 15 if profiler == "uftrace" else 3}
        if profiler == "ours":
            options["check"] = exactly(calls, program, workload.witness)
        elif profiler == "glibc" and hook != "instrument":
            options["check"] = note_losses
        title = f"{name} on {threads}" + (f", {hook}" if hook else "")
        self.trials[key] = profiled(title, profiler, program, *workload.arguments(threads, units),
                                    **options)
        if PROFILERS[profiler].slow_to_start and (name, profiler) not in self.trials:
            self.trials[name, profiler] = profiled(f"{name} with no work", profiler, program,
                                                   *workload.arguments(1, 0), **options)

    def seconds(self, name, threads, profiler, hook=None):
        """CPU time for the whole of the work, less what a rival needs to start and stop."""
        key = (name, threads, profiler, hook)
        idle = spread(series(self.trials.get((name, profiler))))
        return combine(lambda seconds: (seconds - (idle.median if idle else 0)) * self.scales[key],
                       series(self.trials.get(key)))

    def added(self, name, threads, profiler, hook):
        return difference(self.seconds(name, threads, profiler, hook),
                          self.seconds(name, threads, "plain"))

    def print_workload(self, name):
        counts = self.options.threads
        rows = [["plain, in ms", *(cell(self.seconds(name, n, "plain"), 1000) for n in counts)]]
        for profiler, hook in self.variants[1:]:
            rows.append([label(profiler, hook), *(
                cell(ratio(self.seconds(name, n, profiler, hook), self.seconds(name, n, "plain")))
                for n in counts)])
        kept = (self.glibc_kept.get((name, n, "glibc", "pg")) for n in counts)
        rows.append(["calls that glibc lost", *("-" if k is None else f"{1 - k:.0%}" for k in kept)])
        print_table(f"{name}: CPU time, as a multiple of the plain program's",
                    ["threads", *map(str, counts)], rows)

    def against(self, name, threads, rival):
        return ratio(*(self.seconds(name, threads, each, "pg") for each in ("ours", rival)))

    def share_of_glibc(self, threads, profiler):
        return ratio(self.added("duktape", threads, profiler, "pg"),
                     self.added("duktape", threads, "glibc", "pg"))

    def slowdown_at_16(self, profiler, hook):
        return ratio(self.added("loop", 16, profiler, hook), self.added("loop", 1, profiler, hook))

    def worst_against_glibc(self, name):
        """Under -finstrument-functions glibc profiles nothing, so that is no comparison."""
        ratios = [ratio(self.seconds(name, n, "ours", hook), self.seconds(name, n, "glibc", hook))
                  for n in self.options.threads for hook in ("pg", "fentry")]
        return max(filter(None, ratios), key=lambda values: spread(values).median, default={})

    def report(self):
        for name in self.options.workloads:
            self.print_workload(name)
        print_table("The empty hook, which is the limit, with -pg", ["", "ratio"], [
            *([f"duktape on {n}: time added / glibc's", cell(self.share_of_glibc(n, "empty"))]
              for n in (1, 2)),
            ["loop: cost of a call on 16 / on 1", cell(self.slowdown_at_16("empty", "pg"))]])

        for name, threads in product(("duktape", "documents"), (1, 2)):
            yield Target(f"{name} on {threads}: time / the empty hook's",
                         self.against(name, threads, "empty"), 1.1, headline=True)
        yield Target("arcs on 16: time / uftrace's", self.against("arcs", 16, "uftrace"), 0.7,
                     headline=True)
        for threads, limit in ((1, 0.5), (1, 0.33), (2, 0.15), (2, 0.08)):
            yield Target(f"duktape on {threads}: time added / glibc's",
                         self.share_of_glibc(threads, "ours"), limit)
        for hook in self.options.hooks:
            yield Target(f"loop, {hook}: cost of a call on 16 / on 1",
                         self.slowdown_at_16("ours", hook), 1.1)
        for name in self.options.workloads:
            if name != "churn":
                yield Target(f"{name}: time / glibc's, worst case",
                             self.worst_against_glibc(name), 1)
        yield Target("duktape, instrument: time / glibc's idle hooks", ratio(
            *(self.seconds("duktape", 1, name, "instrument") for name in ("ours", "glibc"))), 1.25)
        yield Target("churn: a thread's start and end / plain", ratio(
            self.seconds("churn", 1, "ours", "pg"), self.seconds("churn", 1, "plain")), 1.5,
            headline=True)


def count_instructions(program, arguments):
    """Callgrind's count of instructions, of calls to an entry hook, and of that hook's own."""
    def run(path):
        # Under Valgrind a tick comes every few thousand instructions, so sampling is turned down.
        # A late SIGPROF would kill a program that glibc profiles.
        with tempfile.TemporaryDirectory() as directory:
            output_of("env", "--ignore-signal=PROF", "MCOUNTMT_RATE=1", "valgrind", "-q",
                      "--tool=callgrind", "--compress-strings=no", "--callgrind-out-file=counts",
                      program, *arguments, cwd=directory)
            text = (Path(directory) / "counts").read_text()
        hooks = re.findall(r"(?m)^cfn=(?:_?mcount|__fentry__|__cyg_profile_func_enter)\n"
                           r"calls=(\d+).*\n\S+ (\d+)", text)
        total = re.search(r"(?m)^totals: (\d+)", text)[1]
        calls, inside = (sum(int(hook[n]) for hook in hooks) for n in (0, 1))
        path.write_text(f"{total} {calls} {inside}")

    counts = cached("counts", ("total calls inside", program.read_bytes(), arguments), run)
    return [int(word) for word in counts.read_text().split()]


class Instructions:
    """Instructions added to each call on one thread.  They do not depend on the machine's load, so
    they are counted beforehand, in parallel."""

    trials = {}

    def __init__(self, options):
        self.names = [name for name in options.workloads if WORKLOADS[name].few_units
                      and not (options.headline and name == "site")]
        if not shutil.which("valgrind"):
            print("left out instructions: needs valgrind")
            self.names = []
        self.hooks = ["pg"] if options.headline else options.hooks
        self.profilers = [name for name in ("empty", "glibc", "ours")
                          if name == "empty" or name in options.profilers]
        if options.headline:
            self.profilers = ["empty", "ours"]
        wanted = [("plain", None), *product(self.profilers, self.hooks)]
        programs = build_all((name, *each) for name, each in product(self.names, wanted))
        self.counts = dict(zip(programs, in_parallel(self.steady_state, programs.items())))

    @staticmethod
    def steady_state(item):
        """What a run of twice the work adds, which leaves out start-up, first calls and exit."""
        (name, _, _), program = item
        workload = WORKLOADS[name]
        once, twice = (count_instructions(program, workload.arguments(1, n * workload.few_units))
                       for n in (1, 2))
        return [more - less for more, less in zip(twice, once)]

    def per_call(self, name, profiler, hook):
        added = self.counts[name, profiler, hook][0] - self.counts[name, "plain", None][0]
        return added / self.counts[name, "empty", hook][1]

    def report(self):
        rows = []
        for hook, profiler in product(self.hooks, self.profilers):
            rows.append([label(profiler, hook),
                         *(number(self.per_call(name, profiler, hook)) for name in self.names)])
        if self.names:
            print_table("Instructions added to each call, on one thread", ["", *self.names], rows)
        if "pg" in self.hooks and "ours" in self.profilers and "loop" in self.names:
            _, calls, inside = self.counts["loop", "ours", "pg"]
            if platform.machine() == "x86_64":
                yield Target("instructions on the fast path", {0: inside / calls}, 15,
                             headline=True)
        if "pg" in self.hooks and {"ours", "glibc"} <= set(self.profilers):
            for name in self.names:
                ours, glibc = (self.per_call(name, each, "pg") for each in ("ours", "glibc"))
                yield Target(f"{name}: instructions added / glibc's", {0: ours / glibc}, 1)
