"""Install the build under BUILD/stage and run the tests in */test_*.py against it."""

import argparse
import importlib
import multiprocessing
import os
import sys
import time
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
TESTS = []
# Tests whose names hold these words start first, so that no CPU idles at the end of a run.
LONGEST = ("test_systems", "test_distcheck", "test_demo_and_install", "test_install_from",
           "test_ports", "test_fuzz", "duktape", "test_stress")


def flatten(suite):
    for item in suite:
        yield from flatten(item) if isinstance(item, unittest.TestSuite) else [item]


def discover():
    """Every test, named FOLDER.MODULE.CLASS.METHOD."""
    for path in sorted(HERE.glob("*/test_*.py")):
        module = importlib.import_module(f"{path.parent.name}.{path.stem}")
        yield from flatten(unittest.defaultTestLoader.loadTestsFromModule(module))


def turn(test):
    return min((n for n, word in enumerate(LONGEST) if word in test.id()), default=len(LONGEST))


def run_one(index):
    result = unittest.TestResult()
    start = time.monotonic()
    TESTS[index].run(result)
    faults = [f"{test}\n{trace}" for test, trace in result.failures + result.errors]
    verdict = "FAIL" if faults else "SKIP" if result.skipped else "PASS"
    detail = "\n".join(faults or [reason for _, reason in result.skipped])
    return verdict, f"{TESTS[index].id()} ({time.monotonic() - start:.1f} s) {detail}"


def main():
    if sys.version_info < (3, 9):
        sys.exit(f"the tests need Python 3.9 or later, and this is {sys.version.split()[0]}")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", default=os.environ.get("TEST_BUILD", "build"), type=Path)
    parser.add_argument("--jobs", default=os.cpu_count(), type=int)
    parser.add_argument("--no-skip", action="store_true", help="count a skip as a failure")
    parser.add_argument("words", nargs="*", help="run the tests whose names hold one of these")
    options = parser.parse_args()

    os.environ["TEST_BUILD"] = str(options.build.resolve())
    sys.dont_write_bytecode = True
    sys.path.append(str(HERE / "lib"))
    importlib.import_module("toolchain").install()
    TESTS.extend(t for t in discover() if any(word in t.id() for word in options.words or [""]))
    if not TESTS:
        parser.error("no test has such a name")
    TESTS.sort(key=turn)

    counts = {"PASS": 0, "FAIL": 0, "SKIP": 0}
    failures = []
    with multiprocessing.get_context("fork").Pool(options.jobs) as pool:
        for verdict, text in pool.imap_unordered(run_one, range(len(TESTS))):
            print(verdict, text, flush=True)
            failed = verdict == "FAIL" or (verdict == "SKIP" and options.no_skip)
            counts["FAIL" if failed else verdict] += 1
            if failed:
                failures.append(text.strip().splitlines())
    for lines in failures:
        print("failed:", lines[0].split()[0], lines[-1][:200])
    skipped = f", {counts['SKIP']} skipped" if counts["SKIP"] else ""
    print(f"{counts['PASS']} passed, {counts['FAIL']} failed{skipped}")
    return 1 if counts["FAIL"] else 0


if __name__ == "__main__":
    sys.exit(main())
