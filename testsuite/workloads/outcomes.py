"""Usage: python3 outcomes.py FILE TEST...  Run tests of Python's own, and put in FILE how each
ended, as JSON."""

import json
import sys
import unittest


def main():
    outcomes = {}

    class Result(unittest.TestResult):
        def addSuccess(self, test):
            outcomes[test.id()] = "passed"

    result = Result()
    unittest.defaultTestLoader.loadTestsFromNames(sys.argv[2:]).run(result)
    outcomes.update((test.id(), "skipped") for test, _ in result.skipped)
    for test, trace in result.failures + result.errors:
        outcomes[test.id()] = "failed"
        print(test.id(), trace, file=sys.stderr)
    with open(sys.argv[1], "w", encoding="utf-8") as file:
        json.dump(outcomes, file)


main()
