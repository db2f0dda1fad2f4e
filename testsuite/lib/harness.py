"""What every test needs: the installed product, a scratch directory, compilers and reports."""

import json
import math
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from toolchain import (BUILD, DUKTAPE, EIGEN, LIBDIR, MTGPROF, PREFIX, PRELOAD, SOURCE,
                       SPLIT_LIBRARIES, TESTSUITE, WORKLOADS, Target, duktape_objects,
                       eigen_objects, flat_profile, perf_events_work)

__all__ = ["BUILD", "LIBDIR", "MTGPROF", "PREFIX", "PRELOAD", "PROFILED", "SOURCE", "TESTSUITE",
           "WORKLOADS", "Case", "Report", "Target"]

PROFILED = ["-O2", "-pg", "-pthread", "-lmcountmt"]


class Report:
    """mtgprof's JSON for a whole profile or for one thread."""

    def __init__(self, data):
        self.data = data
        self.seconds = data["seconds"]
        self.own_seconds = self.seconds - data["overhead_seconds"]  # what the rows add up to
        self.threads = [Report(thread) for thread in data.get("threads", [])]

    def _sum(self, name, field):
        return sum(row[field] for row in self.data["functions"] if row["name"] == name)

    def calls(self, name):
        return self._sum(name, "calls")

    def self_seconds(self, name):
        return self._sum(name, "self_seconds")

    def total_seconds(self, name):
        return self._sum(name, "total_seconds")

    def arc(self, caller, callee, field="calls"):
        arcs = self.data["arcs"]
        return sum(a[field] for a in arcs if (a["caller"], a["callee"]) == (caller, callee))


class Case(unittest.TestCase):
    """A test that runs in a scratch directory of its own, self.dir.  A subclass that sets
    another target builds and runs the same workloads for it."""

    target = Target()
    last_report = None

    def setUp(self):
        self.dir = Path(tempfile.mkdtemp(prefix="mcountmt-test-"))
        self.addCleanup(shutil.rmtree, self.dir, ignore_errors=True)

    def need(self, *things):
        """Skip unless each program, or each absolute path, is there."""
        for thing in map(str, things):
            if not (os.path.exists(thing) if thing.startswith("/") else shutil.which(thing)):
                self.skipTest(f"needs {thing}")

    def need_events(self):
        """Skip unless the kernel gives perf events, as perf itself finds."""
        self.need("perf")
        if not perf_events_work():
            self.skipTest("needs perf_event_open")

    def put(self, name, *pieces):
        """Write a file of the scratch directory, and give its name."""
        (self.dir / name).write_bytes(b"".join(pieces))
        return name

    def sh(self, *command, env=None, status=0, timeout=300, **options):
        """Run a command and check its exit status, unless STATUS is None."""
        command = [str(word) for word in command]
        options.setdefault("cwd", self.dir)
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        result = subprocess.run(
            command, env={**os.environ, **(env or {})}, capture_output=True, timeout=timeout,
            encoding="utf-8", errors="surrogateescape", check=False, **options)
        if status is not None and result.returncode != status:
            self.fail(f"{' '.join(command)}: status {result.returncode}, not {status}\n"
                      f"{result.stdout[-2000:]}{result.stderr[-4000:]}")
        return result

    def cc(self, source, *flags, compiler=None, output="app"):
        """Build a file of workloads/, or an absolute path, with FLAGS or else PROFILED."""
        source = WORKLOADS / source
        command = compiler.split() if compiler else self.target.compiler(source)
        self.need(command[0])
        prefix = self.target.prefix
        link_flags = () if {"-c", "-shared"} & set(flags) else self.target.link_flags
        if flags and not {"-c", "-S", "-nostdlib", "-lmcountmt"} & set(flags):
            link_flags += SPLIT_LIBRARIES  # -lmcountmt must bring them itself
        self.sh(*command, "-D_GNU_SOURCE", f"-I{WORKLOADS}", f"-I{prefix}/include",
                f"-L{prefix}/lib", source, *(flags or PROFILED), *link_flags, "-o", output)
        return self.dir / output

    def duktape(self, *link_flags, hooks=("-pg",), output="app"):
        """Build `app THREADS [ROUNDS]` from cached objects.  Each thread calls
        duk_js_execute_bytecode 2000 * ROUNDS + 2 times, and ROUNDS is 40 unless given."""
        self.need(DUKTAPE, self.target.cc[0])
        objects = duktape_objects(*hooks, compiler=self.target.cc)
        return self.cc(*objects, *(link_flags or PROFILED), "-lm", output=output)

    def eigen(self, *link_flags, hooks=("-pg",), output="app"):
        """Build `app THREADS [ORDER [PRODUCTS]]` from a cached object."""
        self.need(EIGEN, self.target.cxx[0])
        return self.cc(*eigen_objects(*hooks, compiler=self.target.cxx), *(link_flags or PROFILED),
                       "-fopenmp", compiler=" ".join(self.target.cxx), output=output)

    def app(self, *arguments, program="app", **options):
        """Run a program of the scratch directory on the target; OPTIONS are those of sh."""
        return self.sh(*self.target.runner, self.dir / program, *arguments, **options)

    def mtgprof(self, *arguments, **options):
        return self.sh(MTGPROF, *arguments, **options)

    def report(self, *arguments):
        self.last_report = Report(json.loads(
            self.mtgprof("--format=json", *self.target.report_flags, *arguments).stdout))
        return self.last_report

    def run_fact(self, key):
        """A field of the last report that the test read, or else of a report on `app`."""
        return (self.last_report or self.report("app")).data[key]

    def gprof(self, *arguments, program="gprof"):
        """GNU gprof's flat profile: name -> (self seconds, calls)."""
        self.need(program)
        return flat_profile(self.sh(program, "-b", "-p", *arguments).stdout)

    def assertSampled(self, seconds, expected, total=None):
        """SECONDS is EXPECTED, out of TOTAL, within five standard errors and three samples."""
        period = self.run_fact("period_seconds")
        share = min(expected / total, 1) if total else 0
        error = period * math.sqrt(expected / period * (1 - share))
        self.assertAlmostEqual(seconds, expected, delta=5 * error + 3 * period)
