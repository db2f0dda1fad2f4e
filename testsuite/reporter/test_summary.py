"""--summary: one screen that names what to change, and commands that work as printed."""

import os
import re
import shutil
import unicodedata

import made_up
from encoders import MS, WAITING
from harness import MTGPROF, PROFILED, TESTSUITE, WORKLOADS
from made_up_job import JobCase
from made_up_run import RunCase
from terminal import on_terminal
from view_case import ViewCase

ON_PATH = {"PATH": f"{MTGPROF.parent}:{os.environ['PATH']}"}
TEXT = (WORKLOADS / "costly_lines.c").read_text().splitlines()
LINE = {mark[1]: number for number, text in enumerate(TEXT, 1)
        if (mark := re.search(r"; /\* (\w+) \*/$", text))}
TEMPLATES = """#include <ctime>
#include <map>
#include <string>
namespace vendor::version_1 {
template <class T> struct mill { __attribute__((noinline)) static void grind(const T &) {
    while (std::clock() < CLOCKS_PER_SEC / 5)
        for (volatile int i = 0; i < 1000000; i = i + 1) continue;
} };
inline void run() { mill<std::map<std::string, std::map<int, std::string>>>::grind({}); }
}
"""


def section(screen, heading):
    """The rows below HEADING, with single blanks."""
    rows = screen.partition(heading)[2].partition("\n\n")[0].splitlines()[1:]
    return [" ".join(row.split()) for row in rows if not row.startswith("mtgprof: ")]


def verdict(screen):
    return " ".join(screen.partition("\nVerdict:")[2].partition("\n\n")[0].split())


def commands(screen):
    return re.findall(r"^  (?:.*  )?(mtgprof -.*)", screen.partition("\nNext")[2], re.M)


class Screens:
    def screen(self, *arguments, columns=120, env=None):
        """What mtgprof shows on a terminal, which must fit it."""
        shown = on_terminal(self, "mtgprof", *arguments, env={**ON_PATH, **(env or {})},
                            columns=columns)
        self.assertLess(len(shown.splitlines()), 50, shown)
        for line in shown.splitlines():
            self.assertTrue(line.isprintable(), line)
            self.assertLessEqual(sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in line),
                                 columns, line)
        return shown

    def follow(self, screen):
        """Type each of the commands that SCREEN offers, and give what they print by option."""
        self.assertTrue(commands(screen), screen)
        printed = {re.match(r"mtgprof (-[-\w]+)", command)[1]:
                   on_terminal(self, "sh", "-c", command, env=ON_PATH)
                   for command in commands(screen)}
        self.assertRegex(printed["-p"], "(?s)Flat profile:.*Call graph")
        return printed


class MadeUp(Screens, RunCase):
    def setUp(self):
        super().setUp()
        self.program("main", "parse", "solve", "dot", "scale")
        self.write(self.thread({"main parse": 150, "main solve": 50, "main solve dot": 600,
                                "main solve scale": 200},
                               {"main parse": 1, "main solve": 2, "solve dot": 1000}))

    def test_figures(self):
        screen = self.screen()
        self.assertEqual(verdict(screen), "dot takes 60% of the CPU time.")
        self.assertEqual(section(screen, "Costliest functions"),
                         ["60.0% 60.0% 1000 dot", "20.0% 20.0% scale", "15.0% 15.0% 1 parse",
                          "5.0% 85.0% 2 solve"])
        self.assertEqual(section(screen, "Hottest path"), ["100.0% main", "85.0% solve", "60.0% dot"])
        self.assertNotIn("Threads", screen)
        self.assertIn("Callers of dot", self.follow(screen)["--callers"])
        for option in "--top=2", "--threshold=16":
            self.assertEqual(len(section(self.screen(option), "Costliest functions")), 2)

    def test_it_is_the_default_on_a_terminal_only(self):
        piped = self.text()
        self.assertEqual(on_terminal(self, MTGPROF, "-p", "-q"), piped)
        self.assertEqual(on_terminal(self, MTGPROF, "--output=file"), "")
        self.assertEqual((self.dir / "file").read_text(), piped)
        self.assertEqual(self.sh("mtgprof", "--summary", env=ON_PATH).stdout, self.screen())
        for option in "-p", "-Q", "-l", "-T", "--tree", "--per-thread", "--gnu", "--imbalance":
            self.assertNotIn("Costliest functions", on_terminal(self, MTGPROF, option))
            self.assertIn("--summary cannot be used with",
                          self.mtgprof("--summary", option, status=1).stderr)

    def test_an_error_is_not_held_back(self):
        self.assertIn("absent: No such file", on_terminal(self, MTGPROF, "absent", status=1))

    def test_commands_keep_the_files_and_the_options_that_read_them(self):
        (self.dir / "it's here").mkdir()
        for name in "a.out", "gmon.out", "mtgmon.out":
            (self.dir / name).rename(self.dir / "it's here" / name)
        screen = self.screen("--fold-clones", "--idle", "--top=1", "it's here/a.out", "it's here")
        self.assertIn("--fold-clones --idle", commands(screen)[-1])
        self.assertIn(" scale\n", self.follow(screen)["-p"])

    def test_no_command_is_offered_for_a_profile_that_cannot_be_read_again(self):
        with open(self.dir / "mtgmon.out", "rb") as companion:
            text = self.sh("mtgprof", "--summary", "a.out", "-", stdin=companion, env=ON_PATH).stdout
        self.assertEqual(commands(text), [])
        self.assertRegex(text, r"Next, in place of --summary\n(.*\n)*.* -p -q\n")

    def test_like_threads_share_a_row_once_they_are_many(self):
        workers = [self.thread({"solve dot": 100 * i}, tid=1 + i, name=f"w{i}", start="solve")
                   for i in range(1, 6)]
        self.write(self.thread({"main parse": 500}, tid=1, name="app"), *workers)
        self.assertEqual(section(self.screen(), "Threads"),
                         ["75.0% 1.50 5 threads w* in solve each 0.10 to 0.50 s; most in dot",
                          "25.0% 0.50 app (1) in main most in parse"])

    def test_hottest_path_takes_in_the_threads_that_join_it(self):
        worker = self.thread({"solve dot": 300}, tid=2, start="solve")
        self.write(self.thread({"main solve dot": 500, "main parse dot": 200}, tid=1), worker)
        self.assertEqual(section(self.screen(), "Hottest path"),
                         ["70.0% main", "80.0% solve", "80.0% dot"])
        self.write(self.thread({"main solve dot": 100, "main parse dot": 100}, tid=1), worker)
        self.assertEqual(section(self.screen(), "Hottest path"), ["80.0% solve", "80.0% dot"])

    def test_hottest_path_takes_nothing_from_a_librarys_other_callers(self):
        self.program("main", "solve", "MPI_Send", "PMPI_Wait")
        self.write(self.thread({"main solve MPI_Send PMPI_Wait": 700,
                                "main MPI_Send PMPI_Wait": 300}, {"main solve": 1}))
        self.assertEqual(section(self.screen(), "Hottest path"),
                         ["100.0% main", "70.0% solve", "70.0% MPI_Send", "70.0% PMPI_Wait"])

    def test_hottest_path_follows_the_verdict_on_the_wall_clock(self):
        for waited, heading, path in ((400, "CPU  Hottest path, waits aside", "75.0% dot"),
                                      (600, "total  Hottest path", "60.0% parse")):
            ran = 1000 - waited
            thread = self.thread({"main dot": ran * 3 // 4, "main scale": ran // 4}, {"main dot": 1})
            thread.sample(self.place("main"), self.place("parse"), ms=waited, kind=WAITING)
            self.write(thread, clock=1)
            self.assertEqual(section(self.screen(), heading), ["100.0% main", path])

    def test_header_has_no_line_of_zeros(self):
        for unsampled, shown in (4, False), (40, True):
            thread = self.thread({"main dot": 10_000}, {"main dot": 1})
            self.write(thread, self.thread({}, tid=2, cpu_ns=unsampled * MS))
            self.assertEqual("Unsampled:" in self.screen(), shown)

    def test_merged_functions_stay_marked_however_long_their_names(self):
        names = [f"_ZN5shape6{kind}20area_of_all_its_partEi" for kind in ("Circle", "Square")]
        made_up.link(self.dir / "a.out", [
            *(line for name in names for line in (f".globl {name}", f".type {name},%function",
                                                  f".size {name},16", f"{name}:")), ".skip 16"])
        self.at = {"both": made_up.BASE}
        self.write(self.thread({"both": 1000}, {"both both": 1}))
        screen = self.screen()
        self.assertEqual(verdict(screen),
                         "shape::Circle::area_of_all_its_part (merged) takes 100% of the CPU time.")
        self.assertIn("Callers of shape::Circle::area_of_all_its_part:",
                      self.follow(screen)["--callers"])
        self.assertRegex(on_terminal(self, MTGPROF, "-p"), r"Circle.* \| .*Square.* \(merged\)\n")

    def test_no_samples(self):
        self.write(self.thread({}, {"main solve": 2, "solve dot": 1000}))
        screen = self.screen()
        self.assertEqual([row.split()[2:] for row in section(screen, "Costliest functions")],
                         [["1000", "dot"], ["2", "solve"]])
        self.assertIn("mtgprof: gmon.out: no samples", screen)


class Crowded(Screens, RunCase):
    def test_it_fits_whatever_the_names_threads_and_notes(self):
        self.need("objcopy")
        names = [f"f{i}" for i in range(60)]
        self.program(*names)
        self.write(*(self.thread({" ".join(names[:30] + [names[30 + i % 30]]): 20 + i % 7},
                                 {"f0 f1": 2**56}, tid=i + 1, name="\033漢字" + chr(97 + i % 26) * 8,
                                 start=names[i % 60], handler_ns=MS) for i in range(200)),
                   losses=(10**15,) * 14, ending=3, signal=11)
        program = "長い\n" * 30
        self.sh("objcopy", *(f"--redefine-sym={name}={name}" + "漢\033[2J\udcff<>::" * 90
                             for name in names), "a.out", program)
        for columns in 120, 80:
            screen = self.screen(program, columns=columns)
            for heading in "Verdict:", "Costliest functions", "Hottest path", "Threads", "Next":
                self.assertIn(heading, screen)
            self.assertRegex(screen, r"notes cut short or left out: \d+; -p gives them all\n\Z")
        piped = self.mtgprof("--summary", program)
        self.assertLess(len(piped.stdout.splitlines()), 50)
        self.assertIn("\nNote: ", piped.stdout)
        self.assertEqual(piped.stderr, self.mtgprof("-p", program).stderr)


class Processes(Screens, JobCase):
    def test_several_programs(self):
        self.save_pipeline()
        screen = self.screen("sh")
        self.assertEqual(section(screen, "Processes")[0], "50.0% 1.00 as (pid 12) most in memcpy")
        self.follow(screen)


class Real(Screens, ViewCase):
    def test_the_line_that_calls_a_library_is_named_with_its_source(self):
        self.cc("costly_lines.c", *PROFILED, "-g", "-fno-builtin")
        self.app()
        screen = self.screen("app")
        self.assertRegex(verdict(screen), rf"^copy_all takes \d+% .* costly_lines.c:"
                                          rf"{LINE['costliest']} \(\d+%\), mostly in memcpy")
        self.assertRegex(section(screen, "Costliest lines")[0], r"copy_all memcpy\(to, from, size\);")
        self.assertRegex(section(screen, "Hottest path")[0], r"main, at costly_lines.c:\d+$")
        self.assertIn("/* costliest */", self.follow(screen)["-A"])
        self.assertIn("Stretch:", self.follow(self.screen("--from=0.1", "app"))["-p"])

    def test_commands_after_run_read_the_profile_and_run_nothing(self):
        self.cc("costly_lines.c", "-O2", "-g", "-fno-builtin")
        screen = self.screen("--run", "--", "sh", "-c", "./app >>log; exit 3",
                             env={"MCOUNTMT_OUT": "else where.out"})
        self.assertRegex(screen, r"mtgprof: .*status 3")
        self.assertRegex(verdict(screen), "copy_all takes")
        self.assertIn("/* costliest */", self.follow(screen)["-A"])
        self.assertEqual((self.dir / "log").read_text().count("stir"), 1)

    def test_a_threaded_program_has_its_greatest_loss(self):
        """On the four CPUs that it is told of, one thread does most of solve alone."""
        self.cc("manual_app.c", *PROFILED, "-g", "-fopenmp")
        self.app(env={"OMP_WAIT_POLICY": "passive"})
        screen = self.screen("--summary", "--cpus=4", "app")
        self.assertRegex(verdict(screen), r"In [\d.]+ s, [\d.]+ of 4 CPUs were at work .* "
                                          r"efficiency\. .*\(manual_app.c:\d+\).* a cure saves")
        self.assertIn("step takes", verdict(screen))
        self.assertEqual(len(section(screen, "Threads")), 3)
        report, path = self.report("app"), section(screen, "Hottest path")
        region, = (row for row in path if "solve._omp_fn.0" in row)
        percent = 100 * report.total_seconds("solve._omp_fn.0") / report.own_seconds
        self.assertAlmostEqual(float(region.partition("%")[0]), percent, delta=0.06)
        self.assertNotIn("GOMP_parallel", "".join(path))
        self.assertIn(" of 4 CPUs", self.follow(screen)["--scaling"])

    def test_templates_are_named_briefly_and_blamed_on_their_user(self):
        (self.dir / "vendor").mkdir()
        (self.dir / "vendor/grind.hpp").write_text(TEMPLATES)
        (self.dir / "use.cc").write_text('#include "vendor/grind.hpp"\n'
                                         "int main() {\n    vendor::version_1::run();\n}\n")
        self.cc(self.dir / "use.cc", *PROFILED, "-g")
        self.app()
        screen = self.screen("app")
        self.assertRegex(verdict(screen), r"^\S*mill\S*::grind\S* takes .* grind.hpp:7 .*"
                                          r"Outside headers, main takes .* use.cc:3 ")
        self.assertRegex(self.follow(screen)["--callers"], r"(?s)grind.*main")

    def test_a_program_that_sleeps_on_the_wall_clock(self):
        (self.dir / "nap.c").write_text("#include <unistd.h>\n"
                                        "int main(void) {\n    usleep(400000);\n    return 0;\n}\n")
        self.cc(self.dir / "nap.c", *PROFILED, "-g")
        self.app(env={"MCOUNTMT_CLOCK": "wall"})
        self.assertRegex(verdict(self.screen("app")), r"main waits for .* nap.c:3 .* in usleep")

    def test_plain_gmon_out(self):
        self.made_up({"main": 0, "solve": 10, "dot": 70, "parse": 20},
                     {("main", "solve"): 1, ("solve", "dot"): 9, ("main", "parse"): 1})
        screen = self.screen("app")
        self.assertEqual(verdict(screen), "dot takes 70% of the CPU time.")
        self.assertEqual(section(screen, "Hottest path, estimated"),
                         ["100.0% main", "80.0% solve", "70.0% dot"])
        self.follow(screen)

    def test_profile_of_release_1_0(self):
        shutil.copytree(TESTSUITE / "samples/version-1", self.dir, dirs_exist_ok=True)
        screen = self.screen("app")
        self.assertEqual(len(section(screen, "Threads")), 3)
        self.assertRegex(verdict(screen), "leaf takes 52% ")
        self.assertGreater(len(section(screen, "Hottest path")), 1)
        self.follow(screen)
