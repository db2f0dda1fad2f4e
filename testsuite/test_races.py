"""The runtime's concurrent C code under ThreadSanitizer; see unit/races.c."""

import platform
import re

from harness import SOURCE, TESTSUITE, Case

# The sanitizer brings its own versions of the wrappers and of <string.h>.
LEFT_OUT = {"api.c", "copies.c", "string.c", "wrap_process.c", "wrap_threads.c", "pages.c"}


class Races(Case):
    def test_no_data_race_and_no_lost_call(self):
        if platform.machine() != "x86_64":
            self.skipTest("needs x86-64")
        port = SOURCE / "runtime/arch/x86_64"
        unwinder = re.findall(r"runtime/unwind/\w+\.c", (SOURCE / "runtime/unwind/local.mk").read_text())
        sources = [*SOURCE.glob("runtime/*.c"), *SOURCE.glob("gmonfmt/*.c"), port / "calls.S",
                   *port.glob("*.c"),
                   *(SOURCE / name for name in set(unwinder))]
        # Small caps bring folded threads and shortened stacks within reach.
        self.cc(TESTSUITE / "unit/races.c", "-O1", "-g", "-fsanitize=thread", "-pthread",
                "-DRESULTS_ARCHIVE_SIZE=20000", "-DTREE_MOST_NODES=12",
                *(f"-D{name}=wrapped_{name}" for name in ("sigaction", "signal", "sigaltstack")),
                f"-I{SOURCE}", f"-I{TESTSUITE}/unit/tsan_port", f"-I{port}",
                *(path for path in sources if path.name not in LEFT_OUT))
        # The sanitizer cannot place its shadow memory under some kernels' wide randomisation.
        run = ("setarch", "-R", "./app")

        counted = self.sh(*run, "count")
        self.assertRegex(counted.stderr, r"^mcountmt: .*shortened.*\n$")
        report = self.report("--per-thread", "app")
        self.assertEqual(report.calls("callee"), int(counted.stdout))
        self.assertIn("(ended, short)", [thread.data["name"] for thread in report.threads])

        self.assertNotIn("ThreadSanitizer", self.sh(*run, "control").stderr)
        self.assertIn("data race", self.sh(*run, "broken", status=66).stderr)
