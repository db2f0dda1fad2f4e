"""The README's walk through demo/particles.c: its commands, run as typed, say what it shows."""

import os
import re
import shutil

from harness import LIBDIR, PREFIX, SOURCE, TESTSUITE
from view_case import ViewCase

README = SOURCE / "README"


def steps():
    """Each command, from the first on particles.c to --diff, with the lines shown below it."""
    found = re.findall(r"^ +\$ (.*)\n((?: +[^$\s].*\n)*)", README.read_text(), re.M)
    first = next(i for i, (command, _) in enumerate(found) if "particles.c" in command)
    last = next(i for i, (command, _) in enumerate(found) if i > first and "--diff" in command)
    return [(command, shown.splitlines()) for command, shown in found[first:last + 1]]


def gist(line):
    """The words of LINE, less what differs from run to run: times, thread ids and bars."""
    return re.sub(r"\d+\.\d+|\(\d+\)|[#.]+$", "", line).split()


def is_trimmed(shown, line):
    words = iter(gist(line))
    return all(word in words for word in gist(shown))


def use_one_cpu():
    """Equal work takes equal time only on equal CPUs, and one can be twice as fast as another."""
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])


class Walk(ViewCase):
    def test_walk_is_true(self):
        self.need(README)
        shutil.copy(TESTSUITE / "demo/particles.c", self.dir)
        installed = {"PATH": f"{PREFIX}/bin:{os.environ['PATH']}", "LIBRARY_PATH": str(LIBDIR)}
        printed = ""
        for command, shown in steps():
            output = self.sh("sh", "-c", command, env=installed, preexec_fn=use_one_cpu).stdout
            printed += output
            for line in shown:
                self.assertTrue(any(is_trimmed(line, real) for real in output.splitlines()),
                                f"{command} does not print\n{line}\nbut\n{output}")

        old_answer, new_answer = re.findall("^mean energy .*", printed, re.M)
        self.assertEqual(old_answer, new_answer)
        # Four threads share a triangle as 1:3:5:7, and then evenly.  The new threads may be too
        # short for their seconds to be more than a count of samples, so their clocks are asked.
        old = [peer["working_seconds"] for peer in self.json("--imbalance", "old", "old.out")["peers"]]
        new = [thread.data["cpu_seconds"] for thread in self.report("--per-thread", "new").threads]
        self.assertEqual((len(old), len(new)), (4, 4))
        self.assertGreater(max(old) / min(old), 2.5)
        self.assertLess(max(new) / min(new), 2.5)
        self.mtgprof("--diff=gmon.out", "--diff-exe=new", "--diff-threshold=50", "old", "old.out",
                     status=2)
