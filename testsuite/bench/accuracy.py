"""For programs that know how they divide their time: the true share beside ours, with perf events
and with them refused.  The status is 1 if a share is wrong and not called unreliable."""

import errno
import math
import os
import shutil
import sys
from dataclasses import dataclass, field
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.append(str(Path(__file__).resolve().parent.parent / "lib"))

import toolchain
from harness import PROFILED, Case
from tables import print_table

MOST_ERRORS = 3


@dataclass
class Program:
    """We report the share of the first of two FUNCTIONS in both.  TRUTH gives it from the figures
    that the program prints."""

    command: str  # a workload and its arguments
    functions: tuple = ("first", "second")
    truth: object = lambda printed: printed["share"]
    flags: tuple = ()
    env: dict = field(default_factory=dict)
    compiler: str = "gcc"
    launcher: tuple = ()


def measured(part, rest):
    return {"functions": (part, rest),
            "truth": lambda printed: printed[part] / (printed[part] + printed[rest])}


def known(part, rest, share):
    return {"functions": (part, rest), "truth": lambda _: share}


PROGRAMS = {
    "loop, 1 ms": Program("rhythms.c sleep 1000 2000"),
    "loop, 2 ms": Program("rhythms.c sleep 2000 1500"),
    "loop, 4 ms": Program("rhythms.c sleep 4000 750"),
    "loop, 20 ms": Program("rhythms.c sleep 20000 300"),
    "timerfd loop, 2 ms": Program("rhythms.c timerfd 2000 1500"),
    "spin barrier": Program("rhythms.c spin 150"),
    "4 MPI ranks, 2 CPUs": Program("rhythms.c ranks 150", flags=("-DWITH_MPI",),
                                   compiler="mpicc.mpich",
                                   launcher=("taskset", "-c", "0,1", *toolchain.MPIEXEC, "-n", 4)),
    "bursts": Program("rhythms.c bursts 100"),
    "short system calls": Program("rhythms.c kernel 4000"),
    "random naps": Program("rhythms.c random 1500"),
    "4 threads, 2 CPUs": Program("rhythms.c crowd 500"),
    "SIGEV_THREAD": Program("wary.c timer", **known("work", "afterwards", 0.75)),
    "aio": Program("wary.c aio", **known("work", "afterwards", 0.75)),
    "50 us waits, wall": Program("short_waits.c bursts 600", env={"MCOUNTMT_CLOCK": "wall"},
                                 **measured("wait_short", "wait_long")),
    "3,000 frames": Program("deep_stacks.c turns 3000 16 1.5", **measured("first", "second")),
    "tail calls": Program("tail_calls.c shares", **known("heavy", "light", 0.75)),
    "OpenMP tasks, nested": Program("tasks.c", flags=("-fopenmp",),
                                    env={"OMP_WAIT_POLICY": "passive"},
                                    **known("with_tasks", "nested", 0.5)),
}


def measure(case, program, *launcher):
    """The cells for one run, and whether it is wrong and does not say so."""
    shutil.rmtree(case.dir / "profiles", ignore_errors=True)
    os.mkdir(case.dir / "profiles")
    printed = case.sh(*launcher, *program.launcher, "./app", *program.command.split()[1:],
                      env={"MCOUNTMT_OUT": "profiles/gmon.out", **program.env}).stdout
    truth = program.truth(toolchain.figures(printed))
    report = case.report("app", "profiles")
    part, rest = map(report.total_seconds, program.functions)
    samples = report.data["samples"] * (part + rest) / report.seconds
    errors = abs(part / (part + rest) - truth) / math.sqrt(truth * (1 - truth) / samples) \
        if samples else math.inf
    unreliable = any("unreliable" in note for note in report.data["notes"])
    ours = f"{100 * part / (part + rest):.1f}" if samples else "none"
    return ([f"{100 * truth:.1f}", ours, "unreliable" if unreliable else f"{errors:.1f}"],
            errors > MOST_ERRORS and not unreliable)


def main():
    toolchain.install()
    case = Case()
    case.setUp()
    rows, faults = [], 0
    for name, program in PROGRAMS.items():
        if sys.argv[1:] and not any(word in name for word in sys.argv[1:]):
            continue
        case.cc(program.command.split()[0], *PROFILED, "-lrt", *program.flags,
                compiler=program.compiler)
        rows.append([name])
        for launcher in [], [toolchain.tool("refuse_events"), errno.EPERM]:
            cells, is_wrong = measure(case, program, *launcher)
            rows[-1] += cells
            faults += is_wrong
    case.doCleanups()
    print_table("Shares in percent, and their distance in standard errors",
                ["", "truth", "events", "errors", "truth", "refused", "errors"], rows)
    return faults > 0


sys.exit(main())
