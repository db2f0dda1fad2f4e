"""What the tests of the exports and comparisons share: profiles to look at."""

import json
import math
import os
import shutil

import made_up
from harness import PROFILED, WORKLOADS, Case
from toolchain import figures

HOSTILE_THREAD = '@<b>";\n\udcff'
# What the functions of uneven.c are renamed to.  Python spells the stray byte 0xff as \udcff.
HOSTILE = {"crunch": '</script><script>document.title="run"</script>',
           "steady": "=1+1;a,\"b\"'\\n&amp;]]>",
           "descend": "(7) two\nlines\udcff\uffff é"}


def escaped(text):
    """TEXT as the formats without escapes of their own show it."""
    return text.replace("\n", "\\x0a").replace("\udcff", "\\xff")


def replaced(text):
    """TEXT as JSON shows it."""
    return text.replace("\udcff", "\ufffd")


class ViewCase(Case):
    def uneven(self, *arguments, flags=(), compiler=None, **options):
        """Profile workloads/uneven.c, and give what it measured for itself."""
        self.cc("uneven.c", *PROFILED, "-g", "-fopenmp", *flags, compiler=compiler)
        return figures(self.app(*arguments or ["threads"], **options).stdout)

    def hostile(self):
        """The same, with symbols, a thread, a source path and a program that have HOSTILE names.
        Returns the program's."""
        source = self.dir / '<i>"a;\udcff' / "uneven.c"
        source.parent.mkdir()
        shutil.copy(WORKLOADS / "uneven.c", source)
        self.cc(source, *PROFILED, "-g", "-fopenmp")
        program = '<a>"&.x'
        self.sh("objcopy", *(f"--redefine-sym={old}={new}" for old, new in HOSTILE.items()),
                "app", program)
        os.remove(self.dir / "app")
        self.app("threads", 1, HOSTILE_THREAD, program=program)
        return program

    def made_up(self, samples, calls=None, program="app", profile="gmon.out", names=None):
        """A plain gmon.out with SAMPLES of 10 ms by name, and a program with NAMES or those."""
        addresses = made_up.program(self.dir / program, list(names or samples))
        made_up.profile(self.dir / profile, addresses, samples, calls or {})

    def export(self, form, *arguments):
        """The file that --format=FORM writes, of `app` unless ARGUMENTS name a program."""
        path = self.dir / f"out.{form}"
        named = any(not word.startswith("-") for word in arguments)
        self.mtgprof(f"--format={form}", f"--output={path}", *arguments,
                     *([] if named else ["app"]))
        return path

    def assertWaited(self, seconds, at_least, elapsed):
        """SECONDS lies between the two, but for sampling error."""
        self.assertSampled(seconds, min(max(seconds, at_least), elapsed))

    def ready_error(self, report, seconds):
        """Five standard errors and three samples of SECONDS of REPORT's time ready to run.  That is
        placed by the samples of CPU time, however much there is of it."""
        facts = report.data
        each = facts["period_seconds"] * (1 + facts["ready_seconds"] / facts["cpu_seconds"])
        return each * (5 * math.sqrt(seconds / each) + 3)

    def json(self, *arguments, **options):
        return json.loads(self.mtgprof("--format=json", *arguments, **options).stdout)


def by(key, rows):
    return {row[key]: row for row in rows}
