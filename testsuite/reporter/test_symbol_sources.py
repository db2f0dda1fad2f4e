"""Names for code whose file has no symbol table, is gone, or never was."""

import lzma
import os
import re
import socket
import time
from pathlib import Path

from encoders import GMON, MS, Arc, Object, ProcessInRun, companion, place
from made_up_run import RunCase
from scenario import Scenario, each

SHARED = ["-O2", "-pg", "-fPIC", "-shared", "-Wl,--build-id"]


class Libraries(Scenario):
    def run_plugin(self):
        self.cc("plugin_host.c")
        self.cc("plugin.c", *SHARED, output="libred.so")
        self.quietly("keep", "./libred.so")
        build_id, = re.findall(r"Build ID: (\w+)", self.sh("readelf", "-n", "libred.so").stdout)
        return f"usr/lib/debug/.build-id/{build_id[:2]}/{build_id[2:]}.debug"

    def assertNamed(self, *flags, library="libred.so", runs=2):
        self.assertEqual(self.mtgprof(*flags, "app").stderr, "")
        report = self.report(*flags, "app")
        self.assertEqual(report.arc("plugin_main", "red_step"), 1000 * runs)
        self.assertBurned(report.self_seconds("red_busy"), 0.2 * runs, stretches=runs)
        self.assertEqual(report.data["functions"][0]["object"], library)

    def with_section(self, option, name, data):
        self.sh("objcopy", f"--{option}-section", f"{name}={self.put('section', data)}", "stripped",
                "libred.so")

    def test_mini_debug_info(self):
        self.run_plugin()
        self.sh("objcopy", "--only-keep-debug", "libred.so", "debug")
        self.sh("objcopy", "-S", "--keep-symbol=red_busy", "debug", "mini")
        self.sh("strip", "libred.so", "-o", "stripped")
        mini = (self.dir / "mini").read_bytes()
        packed = lzma.compress(mini)
        self.with_section("add", ".gnu_debugdata", packed)
        self.assertNamed()
        for data, cause in ((packed[:-40], "(it is cut short|compressed data is damaged)"),
                            (packed[:40] + bytes(8) + packed[48:], "compressed data is damaged"),
                            (lzma.compress(b"text"), "not an ELF file"),
                            (lzma.compress(mini[:200]), "section table is cut short"),
                            (lzma.compress(bytes(1 << 20)), ".*unpacks to more than 256 times")):
            self.with_section("add", ".gnu_debugdata", data)
            self.assertOneLine(self.mtgprof("app").stderr, f"libred.so: .gnu_debugdata: {cause}")
            self.assertEqual(self.report("app").calls("red_step"), 2000)

    def test_stripped(self):
        debug_path = self.run_plugin()
        self.assertNotIn("Symbols:", self.mtgprof("app").stdout)
        self.sh("strip", "libred.so")
        result = self.mtgprof("app")
        self.assertEqual(result.stderr, "")
        self.assertIn(f"libred.so is stripped; install its debug symbols, as /{debug_path}\n",
                      result.stdout)
        costliest = self.report("app").data["functions"][0]
        self.assertRegex(costliest["name"], r"^<libred\.so\+0x\w+>$")
        self.assertEqual(costliest["calls"], 2)

        self.sh("objcopy", "--dump-section", ".eh_frame=table", "libred.so", "stripped")
        self.with_section("update", ".eh_frame", b"\xff" * (self.dir / "table").stat().st_size)
        self.assertOneLine(self.mtgprof("app").stderr, "libred.so: .eh_frame: offset 0: .*cut short")
        self.assertBurned(self.report("app").self_seconds("<libred.so>"), 0.4, stretches=2)

    def test_deleted(self):
        debug_path = self.dir / "root" / self.run_plugin()
        debug_path.parent.mkdir(parents=True)
        self.sh("objcopy", "--only-keep-debug", "libred.so", debug_path)
        (self.dir / "libred.so").rename(self.dir / "put-aside")
        self.cc("plugin.c", *SHARED, "-DSTEP=tan_step", "-DBUSY=tan_busy", output="libred.so")
        self.assertNamed()
        (self.dir / "put-aside").unlink()
        self.assertIn("its build ID differs", self.mtgprof("app").stderr)
        self.assertNamed("--sysroot=root")

    def test_memfd(self):
        self.cc("from_memory.c")
        self.quietly(self.cc("plugin.c", *SHARED, output="libred.so"))
        self.assertNamed(runs=1)


CODE = 0x7f0000001000
MAP = f"{CODE:x} 20 hot loop\n0x{CODE + 32:x} 0x20 LazyCompile:*f app.js:1\n"


class Generated(RunCase):
    """The made-up process has this test's ID, so that its map in /tmp is nobody else's."""

    def setUp(self):
        super().setUp()
        self.map = Path(f"/tmp/perf-{os.getpid()}.map")
        self.map.unlink(missing_ok=True)
        self.addCleanup(self.map.unlink, missing_ok=True)
        self.start = time.time() - 100
        self.program("main")
        self.process()

    def process(self, name="gmon.out", pid=None, host=None):
        thread = self.thread({("main", place(CODE + offset, 0)): ms
                              for offset, ms in ((4, 30), (40, 20), (64, 10))})
        thread.arcs.append(Arc(5, place(CODE + 8, 0), self.place("main")))
        process = ProcessInRun(pid or os.getpid(), host=host or socket.gethostname(), cpu_ns=60 * MS,
                               elapsed_ns=1500 * MS, start_ns=int(self.start * 1e9))
        self.put(name, GMON.header())
        self.put(f"mt{name}", companion(process, Object(), thread, gmon=GMON.header()))

    def put_map(self, path, text=MAP, after=1):
        path.write_text(text)
        os.utime(path, (self.start + after, self.start + after))

    def seconds(self, *profiles):
        rows = self.report("a.out", *profiles).data["functions"]
        return {row["name"]: row["self_seconds"] for row in rows if row["self_seconds"]}

    def assertNamed(self):
        self.assertIn("hot loop (JIT)", self.text("a.out"))
        self.assertEqual(self.seconds(),
                         {"hot loop": 0.03, "LazyCompile:*f app.js:1": 0.02, "<unknown>": 0.01})
        self.assertEqual(self.last_report.arc("hot loop", "main"), 5)

    def test_map_of_the_process(self):
        self.assertNotIn("JIT", self.text("a.out"))
        self.put_map(self.map)
        self.assertNamed()

    @each("older", "after", "host", "link")
    def test_map_of_another(self, kind):
        self.put_map(self.map, after={"older": -5, "after": 60}.get(kind, 1))
        if kind == "host":
            self.process(host="elsewhere")
        if kind == "link":
            self.map.unlink()
            self.put_map(self.dir / "target")
            self.map.symlink_to(self.dir / "target")
            os.utime(self.map, (self.start + 1, self.start + 1), follow_symlinks=False)
        self.assertRegex(self.mtgprof("a.out").stderr, f"{self.map}: .*{kind}.*beside the profile")
        self.assertEqual(self.seconds(), {"<unknown>": 0.06})
        self.put_map(self.dir / self.map.name, after=90)
        self.assertNamed()

    def test_each_process_has_its_own_map(self):
        self.put_map(self.map)
        self.process(name="gmon.out.7", pid=7)
        self.put_map(self.dir / "perf-7.map", f"{CODE:x} 20 other\n{CODE + 32:x} 40 hot loop\n")
        self.assertEqual(self.seconds("gmon.out", "gmon.out.7"), {
            "hot loop": 0.06, "other": 0.03, "LazyCompile:*f app.js:1": 0.02, "<unknown>": 0.01})

    def test_damage_and_reuse(self):
        self.put_map(self.map, f"{MAP}nonsense\n{CODE + 32:x} 10 newer\n{CODE + 64:x} 10 unfini")
        self.assertIn(f"{self.map}: line 3: not START SIZE NAME", self.mtgprof("a.out").stderr)
        self.assertEqual(self.seconds(),
                         {"hot loop": 0.03, "<reused code>": 0.02, "<unknown>": 0.01})
