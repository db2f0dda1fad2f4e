"""The HTML page, used with the mouse and the keyboard in headless Chromium."""

import re
from urllib.parse import urlencode

from browser import DOWN, END, ENTER, ESCAPE, HOME, RIGHT, TAB, UP, open_page
from made_up_run import RunCase
from view_case import HOSTILE, HOSTILE_THREAD, ViewCase, replaced

FRAME_HEIGHT = 19
MATCH = "#ee8fe0"
LONG_NAMES = """
struct a_hidden_argument_of_the_template_that_nobody_needs_to_read;
void leaf() { /* %s */ }
namespace geometry {
template <class T> struct a_long_document {
    static void read_all() { leaf(); }
    static void send_all() { leaf(); }
};
}
int main() {
    using document = geometry::a_long_document<a_hidden_argument_of_the_template_that_nobody_needs_to_read>;
    document::read_all();
    document::send_all();
}
""" % ("wide " * 60)
SPINNER = """#include <time.h>
void spin(void) { for (volatile int i = 0; i < 1000000; i++) continue; }
int main(void) { while (clock() < CLOCKS_PER_SEC / 5) spin(); }
"""


class Page(ViewCase):
    def visit(self, *arguments):
        self.page = open_page(self, self.export("html", *arguments))
        return self.page

    def names(self, box):
        return self.page.texts(f"#{box} .name")

    def cells(self, box, name):
        return self.page.texts(f"#{box} .row:nth-child({self.names(box).index(name) + 1}) > *")

    def click_flame(self, share, row, times=1):
        box = self.page.box("#flame canvas")
        self.page.click_at(box["x"] + share * box["width"], box["y"] + (row + 0.5) * FRAME_HEIGHT,
                           times)

    def assertTime(self, text, seconds):
        self.assertAlmostEqual(float(re.search(r"(\d+\.\d+) s", text)[1]), seconds, delta=6e-4)

    def test_mouse(self):
        self.uneven()
        report = self.report("--per-thread", "app")
        page = self.visit()
        self.assertTime(page.text("#summary"), report.own_seconds)
        self.assertEqual(page.evaluate("performance.getEntriesByType('resource')"), [])
        self.assertEqual(page.text("#selected"), "crunch")
        self.assertTime(self.cells("functions", "crunch")[0], report.self_seconds("crunch"))
        self.assertIn("the costly line", page.text("#source [aria-selected=true]"))
        self.assertRegex(page.text("#balance-summary"), r"w2 \(\d+\) is slowest")

        page.click("#columns [data-key=calls]")
        self.assertEqual(self.names("functions")[0], "tick")
        self.assertEqual(sorted(self.names("functions")[1:6]),
                         ["crunch", "descend", "share", "steady", "worker"])
        self.assertEqual(self.cells("functions", "tick")[2], "3,000")
        page.click("#functions .row")
        self.assertEqual(self.cells("callers", "share")[1], "3,000")
        page.click("#callers .row")
        self.assertEqual(page.text("#selected"), "share")
        self.assertTime(self.cells("callees", "descend")[0],
                        report.arc("share", "descend", "seconds"))
        page.click("#columns [data-key=name]")
        ascending = self.names("functions")
        self.assertEqual(ascending, sorted(ascending, key=str.lower))

        page.click("#balance .row", 1)
        self.assertRegex(page.text("#picker :checked"), "^w1 ")
        self.assertEqual(self.cells("functions", "tick")[2], "1,000")
        self.assertTime(self.cells("functions", "crunch")[0],
                        report.threads[2].self_seconds("crunch"))
        page.click("#picker option", 0)
        self.assertEqual(self.cells("functions", "tick")[2], "3,000")

    def test_who_waits_and_where(self):
        self.uneven("locked", env={"MCOUNTMT_CLOCK": "wall"})
        page = self.visit()
        page.resize(1400, 1600)
        page.click("#balance-tab")
        places = page.texts("#waits .row > :last-child")
        queued = [i for i, place in enumerate(places)
                  if re.search("mutex_lock.* from contender", place)]
        self.assertEqual(len(queued), 2, places)
        who = page.texts("#waits .row > :nth-child(2)")[queued[0]]
        page.click("#waits .row", queued[0])
        self.assertEqual(page.text("#selected"), "contender")
        self.assertIn(who, page.text("#picker :checked"))

    def test_zoom_search_keyboard_and_theme(self):
        self.made_up({"alpha": 60, "beta": 30, "alphorn": 10}, {("beta", "alphorn"): 4})
        page = self.visit()
        self.assertIn("no stacks", page.text("#summary"))
        self.click_flame(0.95, 1)
        self.assertEqual(page.text("#selected"), "alphorn")
        self.click_flame(0.7, 1, times=2)
        self.click_flame(0.05, 1)
        self.assertEqual(page.text("#selected"), "beta")
        page.click("#unzoom")
        self.click_flame(0.05, 1)
        self.assertEqual(page.text("#selected"), "alpha")

        before = page.box("#flame canvas")["height"]
        page.click("#enlarge")
        self.assertGreater(page.box("#flame canvas")["height"], 2 * before)
        page.click("#enlarge")
        self.click_flame(0.05, 1)

        page.type(RIGHT + ENTER)
        self.assertRegex(page.text("#frame"), r"^0.300 s \(30.0%\).* beta$")
        self.assertEqual(page.texts("#unzoom:disabled"), [])
        page.type(ESCAPE + UP + DOWN)
        self.assertEqual(page.text("#selected"), "alpha")
        self.assertEqual(page.texts("#unzoom:enabled"), [])

        page.type("/ALPH")
        self.assertEqual(self.names("functions"), ["alpha", "alphorn"])
        self.assertEqual(page.text("#matched"), "matched 0.700 s (70.0%)")
        page.type(ENTER + DOWN)
        self.assertEqual(page.text("#selected"), "alphorn")
        page.type(TAB + ENTER)
        self.assertEqual(page.text("#selected"), "beta")

        def is_dark():
            colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
            return int(re.search(r"\d+", colour)[0]) < 128

        page.prefer("light")
        self.assertFalse(is_dark())
        page.prefer("dark")
        self.assertTrue(is_dark())
        page.click("#theme")
        self.assertFalse(is_dark())

        page.open(self.export("html", "-Palpha"))
        self.assertEqual(self.names("functions"), ["beta", "alphorn"])
        self.made_up({"alpha": 0})
        page.open(self.export("html"))
        self.assertEqual(page.text("#selected"), "No function")

    def test_names_stay_text(self):
        program = self.hostile()
        page = self.visit(program)
        self.assertEqual(page.text("#title"), program)
        self.assertLessEqual(set(map(replaced, HOSTILE.values())), set(self.names("functions")))
        self.assertIn(replaced(HOSTILE_THREAD), page.text("#balance"))
        self.assertIn('<i>"a;', page.text("#source-file"))
        page.type("/tick" + ENTER)
        self.assertIn('</script><script>document.title = "run"</script><!--', page.text("#source"))
        self.assertEqual((page.evaluate("document.title"), len(page.texts("script"))), (program, 2))
        # Each name also survives the address, and what is typed there stays text.
        for name in map(replaced, HOSTILE.values()):
            page.open(self.dir / "out.html", "#" + urlencode({"function": name, "search": "<u>x</u>"}))
            self.assertEqual((page.text("#selected"), page.texts("u")), (name, []))
            self.assertEqual(page.evaluate("document.querySelector('#search').value"), "<u>x</u>")

    def test_fifty_thousand_functions(self):
        names = [f"f{i:05}" for i in range(50000)]
        self.made_up({name: 1 + i for i, name in enumerate(names)},
                     {(names[0], name): i + 1 for i, name in enumerate(names[1:])})
        page = self.visit()
        self.assertEqual(page.text("#table-count"), "50,000")
        self.assertEqual(self.names("functions")[0], "f49999")
        page.click("#functions .row")
        page.type(END)
        self.assertEqual(page.text("#selected"), "f00000")
        self.assertEqual(self.cells("callees", "f49999")[1], "49,999")
        self.assertLess(len(page.texts("*")), 1000)
        self.assertEqual(page.probe("clipped", ".row .number"), [])
        page.click("#columns [data-key=name]")
        page.click("#functions .row", 1)
        page.type(HOME + DOWN + DOWN)
        self.assertEqual(page.text("#selected"), "f00002")
        page.type("/f3141" + ENTER)
        self.assertEqual(self.names("functions"), names[31410:31420])

    def test_the_address_keeps_the_view(self):
        self.uneven()
        page = self.visit()

        def view():
            return (page.text("#picker :checked").split()[0], page.text("#selected"),
                    page.text("#selected-figures").rpartition("· ")[2], self.names("functions"))

        first = view()
        page.click("#balance .row", 1)
        thread = view()
        page.type("/tick" + ENTER)
        last = view()
        self.assertEqual((first[:3], thread[:3], last),
                         (("all:", "crunch", "3 calls"), ("w1", "crunch", "1 call"),
                          ("w1", "tick", "1,000 calls", ["tick"])))
        page.go("refresh")
        self.assertEqual(view(), last)
        page.go("back")
        self.assertEqual(view()[:3], thread[:3])
        page.go("back")
        self.assertEqual(view(), first)
        page.go("forward")
        page.go("forward")
        self.assertEqual(view(), last)
        page.open(self.dir / "out.html", "#show=gone&function=*9&from=x&zoom=-3&sort=1&line=99.1")
        self.assertEqual(view(), first)

    def test_balance_judges_the_run_whatever_is_selected(self):
        truth = self.uneven("openmp")
        report = self.report("--per-thread", "app")
        page = self.visit()
        page.type("/steady" + ENTER)
        self.assertRegex(page.text("#balance-verdict"), r"^Uneven in .*: w2 \(\d+\) is slowest")
        self.assertRegex(page.text("#balance-summary"), r"^steady: .* even")
        self.assertEqual([name[:2] for name in self.names("balance")], ["w2", "w1", "w0"])
        bars = page.probe("widths", "#balance i")
        self.assertGreater(bars[0] + bars[1], 1.5 * (bars[4] + bars[5]))
        # The function that holds the region has its threads' time, and so has one that only waits.
        page.open(self.dir / "out.html", "#function=team")
        times = page.texts("#balance .row > :last-child")
        self.assertEqual(page.text("#balance-chosen"), "team")
        self.assertTime(times[2], report.threads[0].total_seconds("team"))
        self.assertGreater(float(times[0].split()[0]), truth["w2"] / 2)

    def test_start_up_frames_are_folded(self):
        self.uneven()
        page = self.visit()
        self.click_flame(0.5, 1)
        self.assertEqual(page.text("#selected"), "worker")
        page.type("/descend" + ENTER)
        self.assertEqual(self.cells("functions", "descend")[2], "↻ 3")
        self.assertIn("3 calls + 6 recursive", page.text("#selected-figures"))

    def test_start_up_frames_of_a_stripped_program_are_folded(self):
        source = self.dir / "spin.c"
        source.write_text(SPINNER)
        self.cc(source, "-O0", "-s", "-pg", "-lmcountmt")
        self.app()
        page = self.visit()
        self.click_flame(0.5, 0)
        frames = []
        for _ in range(2):
            page.type(DOWN)
            frames.append(page.text("#frame").split()[-1])
        self.assertEqual(frames, ["<app>", "<app>"])

    def test_long_names_and_narrow_windows(self):
        source = self.dir / "long.cc"
        source.write_text(LONG_NAMES)
        self.cc(source, "-O0", "-g", "-pg", "-lmcountmt")
        self.app()
        page = self.visit()
        page.resize(1280, 900)
        page.type("/leaf" + ENTER)
        callers = self.names("callers")
        self.assertEqual(len(callers), 2)
        self.assertEqual(len(page.probe("clipped", "#callers .name > :first-child")), 2)
        self.assertEqual(page.probe("clipped", "#callers .name > :last-child"), [])
        self.assertEqual(sorted(text[:6] for text in page.texts("#callers .name > :last-child")),
                         ["::read", "::send"])
        page.probe("scrollRight", "#source")
        page.settle()
        self.assertLess(page.box("#source code")["x"], page.box("#source")["x"])
        self.assertAlmostEqual(page.box("#source .gutter")["x"], page.box("#source")["x"], delta=1)

        for query, found in ((callers[0], 1), ("hidden", 0), ("geometry::a_long_document::send", 1)):
            page.type("/" + query)
            self.assertEqual(len(self.names("functions")), found, query)
            page.click("#title")
        page.open(self.dir / "out.html", "#sort=name")
        self.assertEqual(self.names("functions"), sorted(self.names("functions"), key=str.lower))

        page.resize(960, 700)
        page.settle()
        boxes = [page.box(f"#{name}-panel") for name in ("verdict", "flame", "table", "detail")]
        for above, below in zip(boxes, boxes[1:]):
            self.assertGreater(below["width"], 900)
            self.assertGreaterEqual(below["top"], above["bottom"])

    def test_what_is_missing_is_explained(self):
        self.made_up({"alpha": 60, "beta": 30}, {("alpha", "beta"): 4})
        page = self.visit()
        self.assertEqual(page.text("#headline"), "alpha does 66.7% of the work.")
        self.assertIn("link with -lmcountmt", page.text("#findings"))
        self.assertIn("Calls are blank for code that is inlined", page.text("#table-note"))
        self.assertEqual(page.box("#lanes-panel")["height"], 0)
        self.made_up({"alpha": 0})
        page.open(self.export("html"))
        self.assertEqual(page.text("#headline"), "No time was recorded.")
        self.assertIn("MCOUNTMT_CLOCK=wall", page.text("#findings"))
        self.assertIn("compile with -pg", page.text("#table-note"))


class MadeUpRun(RunCase):
    def visit(self):
        self.mtgprof("--format=html", "--output=page.html")
        return open_page(self, self.dir / "page.html")

    def test_regions_of_one_function_are_told_apart(self):
        regions = [f"_Z52{'a_long_name_' * 4}hereiii._omp_fn.{i}" for i in (0, 1)]
        self.program("main", *regions)
        self.write(self.thread({f"main {region}": 100 for region in regions}))
        page = self.visit()
        page.resize(1280, 900)
        page.type("/omp_fn")
        self.assertEqual(len(page.probe("clipped", "#functions .name > :first-child")), 2)
        self.assertEqual(page.probe("clipped", "#functions .name > :last-child"), [])
        self.assertEqual(sorted(page.texts("#functions .name > :last-child")),
                         ["._omp_fn.0]", "._omp_fn.1]"])

    def test_a_match_is_brought_into_view(self):
        self.program("main", "descend", "bottom")
        self.write(self.thread({"main " + "descend " * 200 + "bottom": 100}))
        page = self.visit()
        self.assertIn("there is no timeline", page.text("#findings"))
        page.type("/bottom")
        self.assertIn(MATCH, [page.probe("colourAt", "#flame canvas", 0.5, row / 40)
                              for row in range(40)])
