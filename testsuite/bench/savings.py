"""For each kind of bottleneck: the first line of --scaling, the saving that it promises, and what
the cure saves.  It needs two CPUs that nothing else uses.  The status is 1 if a first line is not
the bottleneck, or a promise is far off."""

import os
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.append(str(Path(__file__).resolve().parent.parent / "lib"))

import toolchain
from harness import PROFILED
from tables import print_table
from view_case import ViewCase

PASSES = 3
MOST_ERROR = 0.25  # of the promise
TWO_RANKS = (*toolchain.MPIEXEC, "-n", 2)


@dataclass
class Bottleneck:
    mode: str
    kind: str
    function: str
    flags: tuple = ()
    compiler: str = None
    launcher: tuple = ()
    source: str = "bottlenecks.c"
    size: tuple = (25,)


BOTTLENECKS = {
    "serial phase": Bottleneck("serial", "serial", "load"),
    "pipeline stage": Bottleneck("stage", "serial", "parse"),
    "stage before a pipe": Bottleneck("pipe", "serial", "parse"),
    "between 1 ms regions": Bottleneck("regions", "serial", "load", ("-fopenmp",)),
    "straggler, pthreads": Bottleneck("imbalance", "imbalance", "relax"),
    "straggler, libgomp": Bottleneck("openmp", "imbalance", "relax", ("-fopenmp",)),
    "straggler, libomp": Bottleneck("openmp", "imbalance", "relax", ("-fopenmp",), "clang"),
    "long task, TBB": Bottleneck("tbb", "imbalance", "crunch(double)", ("-DWITH_TBB", "-ltbb"),
                                 source="pools.cc", size=()),
    "lock holder": Bottleneck("lock", "lock", "rebuild"),
    "MPI barrier": Bottleneck("mpi", "mpi", "exchange", ("-DWITH_MPI",), "mpicc.mpich", TWO_RANKS),
    "sleep": Bottleneck("blocked", "blocked", "fetch"),
    "tiny calls": Bottleneck("calls", "profiler", "", ("-finstrument-functions",)),
    "rivals for the CPUs": Bottleneck("plain", "starved", ""),
}


def elapsed(case, it, is_cured):
    """The seconds of one run.  Only the starved program has rivals: one for each CPU."""
    cpus = os.sched_getaffinity(0) if it.kind == "starved" and not is_cured else ()
    rivals = [subprocess.Popen(["taskset", "-c", str(cpu), "sha256sum", "/dev/zero"]) for cpu in cpus]
    try:
        printed = case.sh(*it.launcher, "./app", it.mode, *["cured"] * is_cured, *it.size,
                          env={"MCOUNTMT_CLOCK": "wall"}).stdout
    finally:
        for rival in rivals:
            rival.kill()
            rival.wait()
    return toolchain.figures(printed)["elapsed"]


def measure(case, it):
    """The cells of a row, and whether they show a fault."""
    case.cc(it.source, *PROFILED, "-g", *it.flags, compiler=it.compiler)
    runs, firsts = [], set()
    for _ in range(PASSES):
        after, before = elapsed(case, it, True), elapsed(case, it, False)
        first = case.json("--scaling", "app")["lost"][0]
        firsts.add((first["kind"], first["function"]))
        runs.append((before, first["saving_seconds"], before - after))
    before, promised, saved = map(statistics.median, zip(*runs))
    is_wrong = firsts != {(it.kind, it.function)} or abs(saved - promised) > MOST_ERROR * promised
    return [", ".join(" ".join(first).strip() for first in sorted(firsts)),
            *(f"{seconds:.2f}" for seconds in (before, promised, saved)),
            "WRONG" if is_wrong else ""], is_wrong


def main():
    toolchain.install()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    rows, faults = [], 0
    for name, it in BOTTLENECKS.items():
        if sys.argv[1:] and not any(word in name for word in sys.argv[1:]):
            continue
        case = ViewCase()
        case.setUp()
        cells, is_wrong = measure(case, it)
        case.doCleanups()
        rows.append([name, *cells])
        faults += is_wrong
    print_table(f"Elapsed seconds on two CPUs, medians of {PASSES}",
                ["", "first line", "before", "promised", "saved", ""], rows)
    return faults > 0


sys.exit(main())
