"""The README's walk through demo/collatz.c: its commands, run as typed, say what it shows."""

import os
import re
import shutil

from harness import LIBDIR, PREFIX, SOURCE, TESTSUITE
from view_case import ViewCase

README = SOURCE / "README"


def steps():
    """Each command, from the first on collatz.c to the last --diff, with the lines shown below it."""
    found = re.findall(r"^ +\$ (.*)\n((?: +[^$\s].*\n)*)", README.read_text(), re.M)
    first = next(i for i, (command, _) in enumerate(found) if "collatz.c" in command)
    last = max(i for i, (command, _) in enumerate(found) if "--diff" in command)
    return [(command, shown.splitlines()) for command, shown in found[first:last + 1]]


def gist(line):
    """The words of LINE, less what differs from run to run: times and shares."""
    return re.sub(r"[-+]?\d+\.\d+~?|\d+%", "", line).split()


def is_trimmed(shown, line):
    words = iter(gist(line))
    return all(word in words for word in gist(shown))


class Walk(ViewCase):
    def lost(self, *arguments):
        """The share of the elapsed time that a thread lost to locks."""
        report = self.json("--scaling", *arguments)
        return sum(loss["seconds"] for loss in report["lost"]
                   if loss["kind"] == "lock") / report["elapsed_seconds"]

    def test_walk_is_true(self):
        self.need(README)
        if len(os.sched_getaffinity(0)) < 2:
            self.skipTest("needs two CPUs")
        shutil.copy(TESTSUITE / "demo/collatz.c", self.dir)
        env = {"PATH": f"{PREFIX}/bin:{os.environ['PATH']}", "LIBRARY_PATH": str(LIBDIR)}
        printed = ""
        for command, shown in steps():
            env.update(re.findall(r"^export (\w+)=(\w+)$", command))
            output = self.sh("sh", "-c", command, env=env).stdout
            printed += output
            for line in shown:
                self.assertTrue(any(is_trimmed(line, real) for real in output.splitlines()),
                                f"{command} does not print\n{line}\nbut\n{output}")

        answers = re.findall(r"^\d+ has a chain of \d+$", printed, re.M)
        self.assertEqual(answers, answers[:1] * 3)
        # One thread or the other waits all the time, and after the change hardly ever.
        self.assertGreater(self.lost("old", "two.out"), 0.5)
        self.assertLess(self.lost("new", "gmon.out"), 0.1)
