"""The examples of the manual pages, read from the pages and typed in order on a terminal."""

import os
import re
import shutil

from harness import LIBDIR, PREFIX, SOURCE, WORKLOADS
from terminal import on_terminal
from view_case import ViewCase

PAGES = sorted(SOURCE.glob("*/*.[1-8]"))
APP = WORKLOADS / "manual_app.c"
HOT_LINE = 1 + APP.read_text().partition("/* costliest */")[0].count("\n")
INSTALLED = {"PATH": f"{PREFIX}/bin:{os.environ['PATH']}", "LIBRARY_PATH": str(LIBDIR),
             "CPATH": f"{PREFIX}/include", "OMP_WAIT_POLICY": "passive"}
COMMAND = re.compile(r"(\w+=\S* )*(mtgprof|gprof|gcc|cc|g\+\+|make|mpirun|kill|\./\w+)( |$)")

# What the page says of an example, and what the output must then hold.  An example that is not
# listed is still run, and must succeed and print something.
PROMISES = {
    "one screen": rf"\nVerdict: (?s:.*)step takes .*\n.* app\.c:{HOT_LINE} ",
    "gprof's layout": r"(?s)Flat profile:.*Call graph.*Index by function name",
    "the costliest functions": r" name *\n.* 21 .* step\n",
    "who is to blame": r"Callers of memcpy:(?s:.*) memcpy.*\n.* load\n.* main\n",
    "the costliest lines": rf"name \(line\)\n.* step \(app\.c:{HOT_LINE}\)\n",
    "their source": rf" {HOT_LINE} \| .*/\* costliest \*/",
    "which thread holds the others up": r"slowest +name\n(.*\n)*.* (solve\S*|step)\n",
    "its ranks or children": r"Processes:\n\n.*\n.* 100\.0% .* pid \d+\n",
    "when it was busy": r"(?s)leading functions.*memcpy.*step",
    "its last 0.2 s": r"Stretch: (?s:.*) step\n",
    "did my change help": r"\AElapsed time went (?s:.*) 41 +21 +-20  step\n",
    "a gate for CI": r"\AElapsed time went ",
    "who holds the locks": r"(?s)table_lock.*rebuild",
    "the time of each program": r"(?m) cc1$",
    "with no rebuild": r"\AProfile of .*sort(?s:.*)Flat profile:",
}


def plain(line):
    """A line of roff as the reader sees it."""
    macro = re.match(r"\.([BI]|[BIR]{2}) (.*)", line)
    if macro:
        words = [quoted or bare for quoted, bare in re.findall(r'"([^"]*)"|(\S+)', macro[2])]
        line = (" " if len(macro[1]) == 1 else "").join(words)
    for escape, text in (r"\\f[BIRP]|\\&", ""), (r"\\-", "-"), (r"\\\(aq", "'"), (r"\\\(dq", '"'):
        line = re.sub(escape, text, line)
    return line.strip()


def displays(page):
    """The lines of each block of PAGE that is set as typed, with the name of its section."""
    section = None
    for match in re.finditer(r"(?ms)^\.SH ([^\n]*)|^\.(?:nf|EX)\n(.*?)^\.(?:fi|EE)", page.read_text()):
        if match[1]:
            section = match[1]
        else:
            lines = map(plain, match[2].splitlines())
            yield section, [line for line in lines if line and not re.match(r"\.[a-zA-Z]", line)]


def is_c(lines):
    return lines[-1].endswith((";", "}"))


def examples(name):
    """Each command of the page NAME, and the comment beside it.  All of EXAMPLES counts."""
    page, = (page for page in PAGES if page.name == name)
    return [tuple(part.strip() for part in (line + " # ").split(" # ")[:2])
            for section, lines in displays(page) if not is_c(lines)
            for line in lines if section == "EXAMPLES" or COMMAND.match(line)]


class Manual(ViewCase):
    def setUp(self):
        super().setUp()
        self.need("gcc", "make")
        shutil.copy(APP, self.dir / "app.c")

    def type(self, command):
        return on_terminal(self, "sh", "-c", command, env=INSTALLED)

    def test_every_page_with_examples_has_a_test_here(self):
        self.assertEqual({page.name for page in PAGES if examples(page.name)},
                         {"mtgprof.1", "mcountmt.7"})
        self.assertEqual({page.name for page in PAGES for section, lines in displays(page)
                          if section == "EXAMPLES" and is_c(lines)}, {"mcountmt.3"})

    def test_mtgprof_1(self):
        self.type("mkdir old && cd old && gcc -O2 -g -pg -fopenmp -DSTEPS=20 ../app.c -lmcountmt "
                  "-o app && ./app")
        (self.dir / "Makefile").write_text("all:\n\tgcc -O2 -S app.c\n")
        numbers = [f"{i * 7919 % 100003:06}\n" for i in range(100000)]
        (self.dir / "big.txt").write_text("".join(numbers))

        found = examples("mtgprof.1")
        self.assertLessEqual(set(PROMISES), {comment for _, comment in found})
        for command, comment in found:
            with self.subTest(command):
                shown = self.type(command)
                written = re.search(r"--output=(\S+)|> *(\S+)", command)
                if written:
                    self.assertIn(b"step", (self.dir / (written[1] or written[2])).read_bytes())
                elif "mtgprof" in command:
                    self.assertRegex(shown, PROMISES.get(comment, r"\w"))
                self.assertNotRegex(shown, "matches no function|is ignored|do(es)? not apply")
        self.assertEqual((self.dir / "sorted.txt").read_text(), "".join(sorted(numbers)))

    def test_mcountmt_7(self):
        """Each way of using the runtime counts the same calls."""
        self.type("gcc -pg app.c -o app")
        for command, _ in examples("mcountmt.7"):
            with self.subTest(command):
                (self.dir / "mtgmon.out").unlink(missing_ok=True)
                self.type(command.replace("libdir", str(LIBDIR)))
                builds = command.startswith("gcc")
                if builds:
                    self.type("./a.out")
                report = self.report("a.out" if builds else "app")
                self.assertEqual((report.calls("step"), report.data["thread_count"]), (21, 2))

    def test_mcountmt_3(self):
        page, = (page for page in PAGES if page.name == "mcountmt.3")
        blocks = [lines for section, lines in displays(page) if section == "EXAMPLES"]
        for lines in blocks:
            (self.dir / "phases.c").write_text("\n".join([
                "#include <mcountmt.h>", "#define main unused", '#include "app.c"', "#undef main",
                "int main(void) {", *lines, "}"]))
            self.type("gcc -pg phases.c -lmcountmt -o app && ./app")
        for phase, calls in ("load", (1, 0)), ("solve", (0, 1)):
            report = self.report("app", f"{phase}.out")
            self.assertEqual((report.calls("load"), report.calls("solve")), calls)
