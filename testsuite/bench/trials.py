"""Commands that are measured in turn, pass after pass, and the statistics of their runs."""

import shutil
import statistics
import subprocess
import sys
import time
from collections import namedtuple
from dataclasses import dataclass, field
from pathlib import Path

from toolchain import figures, measure

Spread = namedtuple("Spread", "low median high")  # the quartiles


class Failed(Exception):
    """A run that says nothing about cost."""


@dataclass
class Trial:
    """A command that runs in an empty directory.  RUNS maps each pass to its measurements."""

    name: str
    command: list
    env: dict = field(default_factory=dict)
    observer: tuple = ()  # see measure
    ours: bool = False  # a failure is then the product's fault
    every: int = 1  # take part in one pass out of this many
    repeats: int = 1  # runs in a pass, of which the median counts
    prints_figures: bool = False  # add the `NAME NUMBER` lines of its output to the measurements
    check: object = None  # called with the run's directory; may raise Failed
    runs: dict = field(default_factory=dict)
    checked: int = 0
    failure: str = ""

    def run_once(self):
        directory = Path("run").resolve()
        directory.mkdir()
        try:
            with open(directory / "stdout", "wb") as out:
                with open(directory / "stderr", "wb") as err:
                    cost = measure(*self.command, cwd=directory, env=self.env,
                                   observer=self.observer, stdout=out, stderr=err)
            if cost["status"]:
                complaint = " ".join((directory / "stderr").read_text(errors="replace").split())
                raise Failed(f"wait status {cost['status']:.0f} {complaint[:200]}")
            if self.check:
                self.check(directory)
                self.checked += self.ours
            if self.prints_figures:
                cost.update(figures((directory / "stdout").read_text()))
            return cost
        finally:
            shutil.rmtree(directory)

    def run(self, number):
        if self.failure or number % self.every:
            return
        try:
            costs = [self.run_once() for _ in range(self.repeats)]
        except (Failed, subprocess.CalledProcessError, FileNotFoundError) as failure:
            self.failure = str(failure)
            self.runs.clear()
            return
        self.runs[number] = {key: statistics.median(cost[key] for cost in costs)
                             for key in costs[0]}


def interleave(trials, passes):
    """Odd passes go backwards, so that no trial always follows the same one."""
    for number in range(passes if trials else 0):
        start = time.monotonic()
        for trial in trials[::-1] if number % 2 else trials:
            trial.run(number)
        print(f"pass {number + 1} of {passes}: {time.monotonic() - start:.0f} s", file=sys.stderr)


def series(trial, key="seconds"):
    """One measurement of a trial, by pass.  A trial that was not selected is None."""
    return {number: cost[key] for number, cost in trial.runs.items()} if trial else {}


def combine(formula, *inputs):
    """Apply FORMULA within each pass that all INPUTS share, so that the machine's drift cancels."""
    return {number: formula(*(values[number] for values in inputs))
            for number in inputs[0] if all(number in values for values in inputs)}


def ratio(above, below):
    return combine(lambda a, b: a / b if b > 0 else float("inf"), above, below)


def difference(larger, smaller, scale=1):
    return combine(lambda a, b: (a - b) * scale, larger, smaller)


def spread(values):
    """The quartiles of a series, or None if it is empty."""
    ordered = sorted(values.values())
    if not ordered:
        return None
    quarter = len(ordered) // 4
    return Spread(ordered[quarter], statistics.median(ordered), ordered[-1 - quarter])


def output_of(*command, cwd):
    result = subprocess.run([str(word) for word in command], cwd=cwd, capture_output=True,
                            text=True, check=False)
    if result.returncode:
        raise Failed(" ".join(result.stderr.split())[:200] or f"status {result.returncode}")
    return result.stdout
