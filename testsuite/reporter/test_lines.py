"""Reports by line (-l), inlined functions, and annotated source (-A)."""

import os
import re
import shutil
from collections import namedtuple

from harness import PROFILED, WORKLOADS, Case
from toolchain import figures

TEXT = (WORKLOADS / "hot_lines.c").read_text()
LINE = {match[1]: number for number, text in enumerate(TEXT.split("\n"), 1)
        if (match := re.search(r"\S +/\* (.*) \*/$", text))}

Margin = namedtuple("Margin", "self total entered calls text")


def margins(listing):
    """By line number, what the listing of the program's own source shows."""
    body = re.search(r"^\*\*\* File .*(?:hot_lines|both)\.c:\n.*\n((?:.+\n)+)", listing, re.M)[1]
    return {int(row[38:45]): Margin(float(row[:7].strip() or 0), float(row[8:15].strip() or 0),
                                    row[16:27].strip(), row[27:37].strip(), row[48:])
            for row in body.split("\n")[:-1]}


def entries(listing):
    return {number: row.entered for number, row in margins(listing).items() if row.entered}


class Profiled(Case):
    def text(self, *options, **more):
        return self.mtgprof(*options, "app", **more)

    def json(self, *options):
        return self.report(*options, "app")

    def profile(self, *flags, compiler=None):
        self.source = self.dir / "tree/src/hot_lines.c"
        self.source.parent.mkdir(parents=True, exist_ok=True)
        self.source.write_text(TEXT)
        self.cc(self.source, *(flags or ("-g", *PROFILED)), compiler=compiler)
        self.took = figures(self.app().stdout)
        self.spun = self.took["cheap"] + self.took["costly"] + self.took["descend"]


class Lines(Profiled):
    def check_lines(self, *flags, compiler=None):
        self.profile(*flags, *PROFILED, compiler=compiler)
        text = self.text("-b", "-l", "-p").stdout
        pattern = r"^ *[\d.]+ +[\d.]+ +([\d.]+) +([\d.]+) +(\d*) +(\S.*) \(hot_lines\.c:(\d+)\)$"
        rows = {int(line): (float(own), float(total), calls, name)
                for own, total, calls, name, line in re.findall(pattern, text, re.M)}
        for mark, own, total, calls, name in (
                ("called work", self.spun, self.spun, "", "spin"),
                ("inlined work", self.took["melted"], self.took["melted"], "", "melted (inline)"),
                ("inlined call", 0, self.took["melted"], "", "host"),
                ("costly call", 0, self.took["costly"], "1", "host"),
                ("cheap call", 0, self.took["cheap"], "1", "host"),
                ("recursion", 0, self.took["descend"], "20", "descend")):
            with self.subTest(mark):
                row = rows[LINE[mark]]
                self.assertSampled(row[0], own)
                self.assertSampled(row[1], total)
                self.assertEqual(row[2:], (calls, name))
        site = re.search(rf"(\S+) +1  host \(hot_lines.c:{LINE['costly call']}\) -> spin\n", text)
        self.assertSampled(float(site[1]), self.took["costly"])

    def test_gcc(self):
        self.check_lines("-g")

    def test_clang(self):
        self.check_lines("-g", compiler="clang")

    def test_split_and_compressed(self):
        self.check_lines("-g", "-gsplit-dwarf", "-gz")

    def test_top_counts_lines(self):
        self.profile()
        table = self.text("-b", "-l", "-p", "--top=2").stdout.split("Call sites")[0]
        self.assertEqual(re.findall(r":(\d+)\)$", table, re.M),
                         [str(LINE["called work"]), str(LINE["inlined work"])])

    def test_symspec_names_a_line(self):
        self.profile()

        def lines(option):
            result = self.text("-b", "-l", option)
            self.assertEqual(result.stderr, "")
            return {int(number) for number in re.findall(r"hot_lines.c:(\d+)\)", result.stdout)}

        costly = LINE["costly call"]
        self.assertEqual(lines(f"-phot_lines.c:{costly}"), {costly})
        self.assertEqual(lines("-p") - lines(f"-Phot_lines.c:{costly}"), {costly})
        self.assertLess({costly, LINE["cheap call"]}, lines("-phost"))
        self.assertNotIn(LINE["called work"], lines("-phost"))

    def test_function_that_ran_inlined_has_no_false_count(self):
        (self.dir / "both.c").write_text(
            "__attribute__((noipa)) void leaf(void) {}\n"
            "__attribute__((always_inline)) void always(void) { leaf(); leaf(); }\n"
            "__attribute__((always_inline)) void mostly(void) { leaf(); leaf(); leaf(); }\n"
            "__attribute__((noipa, no_instrument_function)) void plain(void) { leaf(); }\n"
            "void (*volatile pointer)(void) = mostly;\n"
            "int main(void) { always(); mostly(); pointer(); plain(); }\n")
        self.cc(self.dir / "both.c", "-g", "-fno-optimize-sibling-calls", *PROFILED)
        self.app()
        self.assertEqual(entries(self.text("-A", "-z").stdout), {1: "9", 3: "1+", 6: "1"})

    def test_inlined_functions(self):
        self.profile()
        report = self.json()
        self.assertSampled(report.self_seconds("melted"), self.took["melted"])
        self.assertSampled(report.arc("host", "melted", "seconds"), self.took["melted"])
        self.assertSampled(report.self_seconds("host"), 0)
        self.assertRegex(self.text("-b", "-p").stdout, r"  melted \(inline\)\n")
        self.assertIn("host;melted (inline) ", self.text("--format=folded").stdout)
        self.assertSampled(self.json("--no-inline").self_seconds("host"), self.took["melted"])
        self.assertNotIn("melted", self.text("--no-inline", "-l").stdout)

    def test_separate_debug_file(self):
        self.profile()
        whole = self.text("-b", "-l").stdout
        self.assertIn("melted (inline) (hot_lines.c:", whole)
        self.sh("objcopy", "--only-keep-debug", "app", "app.debug")
        self.sh("objcopy", "--strip-all", "--add-gnu-debuglink=app.debug", "app")
        self.assertEqual(self.text("-b", "-l").stdout, whole)

    def test_damage_leaves_the_function_report(self):
        self.profile()
        (self.dir / "noise").write_bytes(b"\xff" * 100)
        self.sh("objcopy", "--update-section", ".debug_info=noise", "app")
        result = self.text("-b", "-l")
        self.assertRegex(result.stderr, r"mtgprof: \S*app: damaged debug info: \.debug_info")
        self.assertRegex(result.stdout, r"(?m)^[ \d.]+  spin$")
        self.assertEqual(self.json().calls("spin"), 3)

    def test_without_debug_info(self):
        self.profile(*PROFILED)
        for option in "-l", "-A":
            self.assertRegex(self.text(option).stderr, r"mtgprof: \S*app: .*-g")

    def test_function_that_gcc_split_is_entered_once(self):
        self.cc("guarded.c", "-g", *PROFILED)
        self.app()
        self.assertEqual(self.json().arc("guarded", "guarded.part.0"), 10)
        for options in (), ("--fold-clones",), ("--no-inline",):
            self.assertRegex(self.text("-A", *options).stdout, r"\n +100 [ \d]+\| void guarded")

    def test_sources_of_one_name_share_a_listing_file(self):
        for directory, text in (("a", "void b(void); int main(void) { b(); }"),
                                ("b", "void b(void) {}")):
            (self.dir / directory).mkdir()
            (self.dir / directory / "same.c").write_text(text)
        self.cc(self.dir / "a/same.c", "b/same.c", "-g", *PROFILED)
        self.app()
        self.text("-A", "-y")
        listing = (self.dir / "same.c-ann").read_text()
        self.assertEqual(re.findall(r"\*\*\* File .*/(.)/same.c:", listing), ["a", "b"])

    def test_profile_from_glibc(self):
        self.profile("-g", "-O2", "-pg")
        self.assertRegex(self.text("-b", "-l", "-p").stdout,
                         rf"name \(line\)\n.* spin \(hot_lines.c:{LINE['called work']}\)\n")
        self.assertEqual(entries(self.text("-A").stdout)[LINE["descend starts"]], "21")


class Listing(Profiled):
    def setUp(self):
        super().setUp()
        self.profile()

    def listing(self, *options, **more):
        result = self.text("-A", *options, **more)
        self.assertEqual(result.stderr, "")
        return result.stdout

    def rewrite(self, data):
        self.source.write_bytes(data)
        os.utime(self.source, (0, 0))

    def test_figures(self):
        listing = self.listing()
        rows = margins(listing)
        self.assertEqual([row.text for row in rows.values()], TEXT.split("\n")[:-1])
        self.assertSampled(rows[LINE["called work"]].self, self.spun)
        self.assertSampled(rows[LINE["inlined work"]].self, self.took["melted"])
        self.assertSampled(rows[LINE["costly call"]].total, self.took["costly"])
        self.assertSampled(rows[LINE["recursion"]].total, self.took["descend"])
        self.assertEqual(rows[LINE["recursion"]].calls, "20")
        self.assertEqual([rows[LINE[f"{name} starts"]].entered
                          for name in ("spin", "descend", "host", "never")], ["3", "21", "1", ""])
        self.assertRegex(listing, r"\nTop 10 Lines:\n\n.*\n.*called work.*\n.*inlined work")

    def test_options_of_gprof(self):
        spin, descend, host = (LINE[f"{name} starts"] for name in ("spin", "descend", "host"))
        self.assertEqual(entries(self.text("-Aspin").stdout), {spin: "3"})
        self.assertEqual({spin, descend} & set(entries(self.text("-Jspin").stdout)), {descend})
        self.assertEqual(entries(self.text("-Ahot_lines.c").stdout), entries(self.listing()))
        self.assertNotIn("*** File", self.text("-A", "-J").stdout)
        counts = entries(self.listing("-m", "3"))
        self.assertEqual((counts[spin], counts[host]), ("3", "#####"))
        self.assertEqual(entries(self.listing("-z"))[LINE["never starts"]], "#####")
        self.assertEqual(entries(self.listing("-x"))[LINE["called work"]], "3")
        self.assertRegex(self.listing("-t", "1"), r"\nTop 1 Lines:\n\n.*\n.*called work.*\n\n")
        self.assertNotIn("\nTop ", self.listing("-t", "0"))

    def test_separate_files(self):
        for _ in range(2):
            self.assertNotIn("called work", self.listing("-y"))
        written = self.dir / "hot_lines.c-ann"
        self.assertTrue(self.listing().startswith(written.read_text()))
        self.assertIn("called work", written.read_text())
        written.unlink()
        written.mkdir()
        self.assertIn("hot_lines.c-ann: Is a directory", self.text("-A", "-y", status=1).stderr)

    def test_moved_tree(self):
        expected = margins(self.listing())
        shutil.move(self.dir / "tree", self.dir / "moved")
        result = self.text("-A", f"--prefix-map={self.dir}/tr=moved")
        self.assertIn(f"{self.source}: source not found; try -I", result.stderr)
        self.assertRegex(result.stdout, rf"not be read:\n +0\.\d\d  {self.source}\n")
        (self.dir / "decoy").mkdir()
        (self.dir / "decoy/hot_lines.c").write_text("another file\n")
        for options in (("-I", "moved/src"), ("-I", "none:decoy:moved"),
                        ("-I", "decoy", f"--prefix-map={self.dir}/tree/=moved")):
            self.assertEqual(margins(self.listing(*options)), expected)
        self.assertEqual(margins(self.listing(env={"GPROF_PATH": "moved"})), expected)

    def test_source_as_other_editors_save_it(self):
        expected = self.listing()
        clean = TEXT.encode()
        for data in (clean.replace(b"\n", b"\r\n"), clean.replace(b"\n", b"\r"),
                     b"\xef\xbb\xbf" + clean, clean[:-1]):
            self.rewrite(data)
            self.assertEqual(self.listing(), expected)
        for data, shown in (("café".encode(), "café"), ("café".encode("latin-1"), r"caf\xe9"),
                            (b"\x1b[2J\0\t%s", r"\x1b[2J " + "\t%s")):
            self.rewrite(clean.replace(b"called work", data))
            self.assertEqual(self.listing(), expected.replace("called work", shown))

    def test_source_that_changed(self):
        later = (self.dir / "app").stat().st_mtime + 10
        os.utime(self.source, (later, later))
        self.assertIn("hot_lines.c: source is newer than app", self.text("-A").stderr)
        self.rewrite(b"")
        result = self.text("-A")
        self.assertIn("hot_lines.c: source is shorter", result.stderr)
        self.assertSampled(margins(result.stdout)[LINE["called work"]].self, self.spun)
        os.truncate(self.source, (256 << 20) + 1)
        self.assertIn("hot_lines.c: source is larger than 256 MiB", self.text("-A").stderr)
        self.source.unlink()
        os.mkfifo(self.source)
        self.assertIn("hot_lines.c: not a regular file", self.text("-A").stderr)
