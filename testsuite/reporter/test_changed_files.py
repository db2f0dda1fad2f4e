"""Files that are rebuilt after the run, cut short while they are read, or on a full disk."""

import itertools
import os

from harness import MTGPROF, PROFILED
from scenario import Scenario, each, variants

NO_ID = "-Wl,--build-id=none"


class Rebuilt(Scenario):
    def plugin(self, colour, *flags):
        """Both colours give code of one size."""
        return self.cc("plugin.c", "-O2", "-fPIC", "-shared", "-pg", NO_ID, f"-DSTEP={colour}_step",
                       f"-DBUSY={colour}_busy", *flags, output="libplugin.so")

    @variants({"kept": ["keep"], "closed": ["close"], "with_a_runtime": ["close", "-lmcountmt"]})
    def test_library_with_no_build_id(self, mode, *flags):
        self.cc("plugin_host.c")
        self.quietly(mode, self.plugin("red", *flags))
        self.plugin("tan", *flags)
        report = self.report("app")
        self.assertEqual((report.calls("tan_step"), report.self_seconds("tan_busy")), (0, 0))
        self.assertBurned(report.self_seconds("<libplugin.so>"), 0.4, stretches=2)
        self.assertRegex("\n".join(report.data["notes"]), "libplugin.so: its code differs")

        self.sh("strip", "--strip-debug", self.plugin("red", "-g", *flags))
        self.assertBurned(self.report("app").self_seconds("red_busy"), 0.4, stretches=2)

    def test_executable_with_no_build_id(self):
        self.cc("call_loop.c", *PROFILED, NO_ID, "-rdynamic")
        self.quietly(1, 10)
        self.assertCalls({"leaf": 10})
        self.cc("call_loop.c", *PROFILED, NO_ID, "-rdynamic", "-Dleaf=leag")
        self.assertRegex(self.mtgprof("app", status=1).stderr, "app: rebuilt.*its code differs")


class CutShort(Scenario):
    @each("gmon.out", "mtgmon.out", "app")
    def test_while_it_is_read(self, name):
        cutter = self.cc("cut_mapped.c", "-shared", "-fPIC", output="cut.so")
        self.cc("call_loop.c", *PROFILED, "-g")
        self.quietly(1, 10)
        whole = (self.dir / name).read_bytes()
        for size in (0, 100, len(whole) - 1):
            for turn in itertools.count(1):
                self.put(name, whole)
                result = self.mtgprof("-l", "app", status=None, env={
                    "LD_PRELOAD": str(cutter), "CUT_NAME": name, "CUT_TURN": str(turn),
                    "CUT_SIZE": str(size)})
                if (self.dir / name).stat().st_size == len(whole):
                    break
                self.assertEqual(result.returncode, 1, result.stderr)
                self.assertRegex(result.stderr, f"{name}: cut short while it was being read")
            self.assertGreater(turn, 1, "the file was never mapped")


class FullDisk(Scenario):
    def on_a_tmpfs(self, script):
        """Run SCRIPT in a small file system of its own, which the command `fill` fills."""
        (self.dir / "small").mkdir()
        enter = ["unshare", "--mount", *["--map-root-user"] * (os.geteuid() != 0), "sh", "-ec"]
        mount = "mount -t tmpfs -o size=4m none small"
        if self.sh(*enter, mount, status=None).returncode:
            self.skipTest("needs the right to mount a tmpfs")
        return self.sh(*enter, f"{mount}; cd small; "
                       f"fill() {{ cat /dev/zero >filler 2>/dev/null || :; }}; {script}")

    def test_sparse_profile(self):
        self.cc("call_loop.c", *PROFILED, "-static")
        result = self.on_a_tmpfs(f"../app 1 1234; fill; stat -c '%b %s' gmon.out; "
                                 f"'{MTGPROF}' -b -p ../app")
        blocks, size = map(int, result.stdout.split()[:2])
        self.assertLess(blocks * 512, size / 2, "gmon.out has no holes")
        self.assertRegex(result.stdout, r" 1234 .* leaf\n")

    def test_executable_whose_symbols_have_holes(self):
        program = self.cc("call_loop.c")
        # Move the symbol table to the end of the file, and give it many more null symbols.
        code = bytearray(program.read_bytes())
        if code[4] != 2:
            self.skipTest("needs a 64-bit machine")
        word = lambda at, size=8: int.from_bytes(code[at:at + size], "little")
        [header] = [at for at in range(word(40), word(40) + 64 * word(60, 2), 64)
                    if word(at + 4, 4) == 2]
        table = code[word(header + 24):][:word(header + 32)] + bytes(24 * 4096)
        code[header + 24:header + 40] = b"".join(
            len(part).to_bytes(8, "little") for part in (code, table))
        program.write_bytes(code + table)
        result = self.on_a_tmpfs("cp --sparse=always ../app .; fill; "
                                 "MCOUNTMT_OUT=../gmon.out ./app 1 1234")
        self.assertEqual(result.stderr, "")
        self.assertCalls({"leaf": 1234})
