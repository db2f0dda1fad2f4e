"""Reading gprof's text report, as strictly as the programs that are built on it."""

import difflib
import re
from dataclasses import dataclass, field

from harness import Case
from toolchain import flat_rows

TIME = r"\d+\.\d+"
NAME = r"(?P<name>\S.*?)(?: <cycle (?P<cycle>\d+)>)? "
HEADINGS = re.compile(r"index\s+%\s+time\s+self\s+children\s+called\s+name\s*")
OWN_LINE = re.compile(
    rf"\[\d+\]?\s+{TIME}\s+(?P<self>{TIME})\s+(?P<children>{TIME})\s+"
    rf"(?:(?P<calls>\d+)(?:\+(?P<recursive>\d+))?\s+)?{NAME}\[(?P<index>\d+)\]")
ARC_LINE = re.compile(
    rf"\s+(?:{TIME}\s+{TIME}\s+)?(?P<calls>\d+)(?:[/+]\d+)?\s+{NAME}"
    r"(?:\[(?P<index>\d+)\]|\(\d+\))")


@dataclass
class Entry:
    self_seconds: float
    children_seconds: float
    calls: int
    recursive: int
    callers: dict = field(default_factory=dict)
    callees: dict = field(default_factory=dict)  # of a cycle: its members


def matched(pattern, line):
    match = pattern.fullmatch(line)
    assert match, f"gprof2dot would not take {line!r}"
    return match


def call_graph(report, closed=True):
    """The entries by name, after checking all that gprof2dot relies on.  In a CLOSED graph, each
    index number has an entry, which is of the name that it stands beside.  The table ends at the
    first form feed."""
    lines = report.split("\n")
    start, = [i + 1 for i, line in enumerate(lines) if HEADINGS.fullmatch(line)]
    end = next(i for i in range(start, len(lines)) if lines[i].startswith("\f"))
    *blocks, rest = re.split(r"(?m)^--+$", "\n".join(lines[start:end]))
    assert not rest.strip(), f"no dashes after {rest!r}"
    entries, defined, cited = {}, set(), set()
    for block in blocks:
        lines = block.strip("\n").split("\n")
        place, = [i for i, line in enumerate(lines) if line.startswith("[")]
        own = matched(OWN_LINE, lines[place])
        assert (place == 0) == own["name"].endswith(" as a whole>"), f"no caller in {block!r}"
        entry = entries[own["name"]] = Entry(
            float(own["self"]), float(own["children"]), int(own["calls"] or 0),
            int(own["recursive"] or 0))
        defined.add((own["index"], own["name"]))
        for i, line in enumerate(lines):
            if i != place and line.strip() != "<spontaneous>":
                arc = matched(ARC_LINE, line)
                (entry.callers if i < place else entry.callees)[arc["name"]] = int(arc["calls"])
                if arc["index"]:
                    cited.add((arc["index"], arc["name"]))
    assert not closed or cited <= defined, f"no entry for {cited - defined}"
    return entries


def flat_table(report):
    """The flat_rows of a whole report, in the order printed."""
    return flat_rows(report.partition("Flat profile")[2].partition("\f")[0])


class Differential(Case):
    def assertAsGnu(self, *arguments, **options):
        """`gprof -b` and `mtgprof --gnu -b` succeed and print the same, which is returned."""
        self.need("gprof")
        theirs = self.sh("gprof", "-b", *arguments, env={"LC_ALL": "C"}, **options).stdout
        ours = self.mtgprof("--gnu", "-b", *arguments, **options).stdout
        if ours != theirs:
            lines = difflib.unified_diff(theirs.split("\n"), ours.split("\n"), "gprof", "mtgprof",
                                         lineterm="")
            self.fail("\n".join([" ".join(map(str, arguments)), *list(lines)[:40]]))
        return ours
