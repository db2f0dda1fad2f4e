"""The HTML page, used with the mouse and the keyboard in headless Chromium."""

import re

from browser import DOWN, END, ENTER, ESCAPE, HOME, RIGHT, TAB, UP, Browser
from view_case import HOSTILE, HOSTILE_THREAD, ViewCase, replaced

FRAME_HEIGHT = 19


class Page(ViewCase):
    def setUp(self):
        super().setUp()
        self.need("chromium", "chromedriver")

    def visit(self, *arguments):
        path = self.export("html", *arguments)
        self.page = Browser(self.dir)
        self.addCleanup(self.page.close)
        self.addCleanup(lambda: self.assertEqual(self.page.errors(), []))
        self.page.open(path)
        return self.page

    def names(self, box):
        return self.page.texts(f"#{box} .name")

    def cells(self, box, name):
        return self.page.texts(f"#{box} .row:nth-child({self.names(box).index(name) + 1}) > *")

    def click_flame(self, share, row, times=1):
        box = self.page.evaluate("document.querySelector('canvas').getBoundingClientRect()")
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
        self.assertEqual(self.names("functions")[:2], ["tick", "descend"])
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

        page.click("#balance .row", 2)
        self.assertRegex(page.text("#picker :checked"), "^w1 ")
        self.assertEqual(self.cells("functions", "tick")[2], "1,000")
        self.assertTime(self.cells("functions", "crunch")[0],
                        report.threads[2].self_seconds("crunch"))
        page.click("#picker option", 0)
        self.assertEqual(self.cells("functions", "tick")[2], "3,000")

    def test_who_waits_and_where(self):
        self.uneven("locked", env={"MCOUNTMT_CLOCK": "wall"})
        page = self.visit()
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

        height = "document.querySelector('canvas').clientHeight"
        before = page.evaluate(height)
        page.click("#enlarge")
        self.assertGreater(page.evaluate(height), 2 * before)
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
        self.assertEqual(page.evaluate("[...document.querySelectorAll('.row .number')].filter("
                                       "e => e.scrollWidth > e.clientWidth).length"), 0)
        page.click("#columns [data-key=name]")
        page.click("#functions .row", 1)
        page.type(HOME + DOWN + DOWN)
        self.assertEqual(page.text("#selected"), "f00002")
        page.type("/f3141" + ENTER)
        self.assertEqual(self.names("functions"), names[31410:31420])
