"""Measure the product beside its rivals, in one interleaved run, and judge it by its targets."""

import argparse
import os
import platform
import re
import sys
import tempfile
import time
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.append(str(Path(__file__).resolve().parent.parent / "lib"))

import toolchain
from call_cost import CallCost, Instructions
from fixed_cost import Memory, Sampling, Startup
from programs import HOOKS, PROFILERS, RATE, THREADS, WORKLOADS
from report_cost import Ranks, Reporter
from tables import print_targets
from trials import interleave

SECTIONS = {"time": CallCost, "instructions": Instructions, "sampling": Sampling,
            "startup": Startup, "memory": Memory, "reporter": Reporter, "ranks": Ranks}
KINDS = {"sections": SECTIONS, "workloads": WORKLOADS, "threads": THREADS, "hooks": HOOKS,
         "profilers": PROFILERS}


def parse_options():
    kinds = "\n".join(f"  {kind:10} {' '.join(map(str, words))}" for kind, words in KINDS.items())
    parser = argparse.ArgumentParser(
        prog="bench", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter,
        epilog=f"words:\n{kinds}\n\nA kind with no word stands for all of it.  The last four "
               "kinds narrow `time` and `instructions`,\nand select `time` if no section is named."
               "\n\nThe word `headline`, by itself, runs only what the headline targets need.")
    parser.add_argument("--passes", default=15, type=int, help="how often the main trials run")
    parser.add_argument("words", nargs="*", help="what to measure")
    options = parser.parse_intermixed_args()
    options.headline = options.words == ["headline"]
    if options.headline:
        options.words = ["time", "instructions", "sampling", "memory", "reporter"]
    unknown = set(options.words) - {str(word) for words in KINDS.values() for word in words}
    if unknown:
        parser.error(f"unknown word {min(unknown)!r}; --help lists them")
    if options.words and not set(options.words) & set(SECTIONS):
        options.words.append("time")
    for kind, words in KINDS.items():
        setattr(options, kind, [word for word in words if str(word) in options.words] or [*words])
    return options


def describe_machine():
    model = re.search(r"(?m)^(?:model name|Model)\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (f"{model[1] if model else platform.machine()}, {os.cpu_count()} CPUs, "
            f"Linux {platform.release()}, {os.confstr('CS_GNU_LIBC_VERSION')}, "
            f"{RATE} samples a second, "
            f"{'with' if toolchain.perf_events_work() else 'no'} perf events, "
            f"load {os.getloadavg()[0]:.1f} at the start")


def main():
    options = parse_options()
    print(describe_machine(), flush=True)
    start = time.monotonic()
    toolchain.install()
    with tempfile.TemporaryDirectory(prefix="mcountmt-bench-") as scratch:
        os.chdir(scratch)
        print("building", file=sys.stderr)
        sections = [SECTIONS[name](options) for name in options.sections]
        trials = [trial for section in sections for trial in section.trials.values()]
        interleave(trials, options.passes)
    targets = [target for section in sections for target in section.report()]
    print_targets("Headline targets", [target for target in targets if target.headline])
    if not options.headline:
        print_targets("Other targets", [target for target in targets if not target.headline])

    print()
    for trial in trials:
        if trial.failure:
            print("FAULT" if trial.ours else "left out", f"{trial.name}: {trial.failure}")
    print(f"{sum(trial.checked for trial in trials)} profiles had exact counts; "
          f"{time.monotonic() - start:.0f} s in all")
    return any(trial.failure and trial.ours for trial in trials)


sys.exit(main())
