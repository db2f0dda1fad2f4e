"""The runtime's concurrent C code under ThreadSanitizer; see unit/races.c."""

import platform

from harness import SOURCE, TESTSUITE, Case
from toolchain import port_directory, sources

# The sanitizer brings its own versions of the wrappers and of <string.h>.
LEFT_OUT = ["runtime/wrap/", "runtime/process/copies.c", "runtime/base/string.c",
            "runtime/arch/x86_64/hooks.S", "gmonfmt/base/pages.c", "runtime/output/file_job.c",
            "runtime/arch/x86_64/syscall.S"]


class Races(Case):
    def test_no_data_race_and_no_lost_call(self):
        if platform.machine() != "x86_64":
            self.skipTest("needs x86-64")
        # Small caps bring folded threads, shortened stacks and thinning within reach.
        self.cc(TESTSUITE / "unit/races.c", "-O1", "-g", "-fsanitize=thread", "-pthread",
                "-DENDED_THREADS_SIZE=20000", "-DSTACK_TREE_MOST_NODES=12",
                "-DTIMELINE_MOST_SLOTS=32", "-DENDED_TIMELINES=32",
                f"-I{SOURCE}", f"-I{TESTSUITE}/unit/tsan_port", f"-I{port_directory()}",
                *sources("runtime/", "gmonfmt/", without=LEFT_OUT))
        # The sanitizer cannot place its shadow memory under some kernels' wide randomisation.
        run = ("env", "MCOUNTMT_SAMPLER=tick", "setarch", "-R", "./app")

        counted = self.sh(*run, "count")
        self.assertRegex(counted.stderr, r"^mcountmt: .*shortened.*\n$")
        report = self.report("--per-thread", "app")
        self.assertEqual(report.calls("callee"), int(counted.stdout))
        self.assertIn("(ended, short)", [thread.data["name"] for thread in report.threads])

        self.assertNotIn("ThreadSanitizer", self.sh(*run, "control").stderr)
        self.assertIn("data race", self.sh(*run, "broken", status=66).stderr)
