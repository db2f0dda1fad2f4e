"""Shared libraries, plugins, and the preloaded runtime."""

import re

from harness import PRELOAD, PROFILED
from scenario import PAIR, PLAIN, ROUNDING, Scenario, each, variants

PRELOADED = {"LD_PRELOAD": str(PRELOAD)}


class Plugins(Scenario):
    def plugin(self, colour, *flags):
        self.cc("plugin.c", "-O2", "-fPIC", "-shared", f"-DSTEP={colour}_step",
                f"-DBUSY={colour}_busy", *flags, output=f"lib{colour}.so")
        return f"./lib{colour}.so"

    def check(self, *colours, runs=2, busy=None):
        self.assertEqual(self.profiles(), PAIR)
        report = self.report("app")
        objects = {row["name"]: row["object"] for row in report.data["functions"]}
        for colour in colours:
            self.assertEqual(report.arc("plugin_main", f"{colour}_step"), 1000 * runs)
            self.assertEqual(objects[f"{colour}_step"], f"lib{colour}.so")
            self.assertBurned(report.self_seconds(busy or f"{colour}_busy"), 0.2 * runs,
                              stretches=runs)
        return report

    @variants({"kept": ["keep", "-pg"], "closed": ["close", "-pg"],
               "instrumented": ["close", "-finstrument-functions"],
               "with_a_runtime_of_its_own": ["close", "-pg", "-lmcountmt"]})
    def test_plugin(self, mode, *flags):
        self.cc("plugin_host.c")
        self.quietly(mode, self.plugin("red", *flags))
        self.check("red")
        self.assertBurned(self.gprof("app")["run_plugin"][0], 0.4, stretches=2, slack=ROUNDING)

    def test_plugins_at_the_same_address(self):
        self.cc("plugin_host.c")
        plugins = [self.plugin(colour, "-pg") for colour in ("red", "tan")]
        addresses = self.quietly("close", *plugins, *plugins).stdout.split()
        self.assertLess(len(set(addresses[1:])), 3, "no address was used again")
        self.check("red", "tan", runs=4)

    @each("keep", "close")
    def test_plugins_in_an_uninstrumented_host(self, mode):
        self.cc("plugin_host.c", *PLAIN)
        self.quietly(mode, *(self.plugin(c, "-pg", "-lmcountmt") for c in ("red", "tan")))
        self.check("red", "tan")

    @variants({"profiled_host": PROFILED, "plain_host": PLAIN})
    def test_linked_library_with_a_runtime_of_its_own(self, *flags):
        library = self.plugin("red", "-pg", "-lmcountmt")
        self.cc("plugin_host.c", *flags, "-Wl,--no-as-needed", library)
        self.quietly("keep", library)
        self.check("red")

    def test_library_that_comes_after_libc_and_calls_its_own_wrappers(self):
        shared = ["-fPIC", "-shared", "-Wl,-rpath,$ORIGIN", "-L."]
        self.cc("late_library.c", "-DPART=2", *shared, *PROFILED, "-Wl,-Bsymbolic",
                output="libinner.so")
        self.cc("late_library.c", "-DPART=1", *shared, "-linner", output="libouter.so")
        self.cc("late_library.c", "-DPART=0", *shared[2:], "-louter")
        self.quietly()
        self.assertEqual(self.report("app").calls("task"), 3)

    def test_stripped_library_blames_no_neighbour(self):
        self.cc("plugin_host.c")
        library = self.plugin("red", "-pg")
        address, = (int(line.split()[0], 16) for line in self.sh("nm", library).stdout.splitlines()
                    if line.endswith(" red_busy"))
        self.sh("strip", library)
        self.quietly("keep", library)
        report = self.check("red", busy=f"<libred.so+{address:#x}>")
        self.assertSampled(report.self_seconds("red_step"), 0)

    def test_separate_debug_file(self):
        self.cc("plugin_host.c")
        library = self.plugin("red", "-pg", "-g")
        self.sh("objcopy", "--only-keep-debug", library, "red.debug")
        self.sh("objcopy", "--strip-all", "--add-gnu-debuglink=red.debug", library)
        self.quietly("keep", library)
        self.check("red")


class Preload(Scenario):
    @variants({"pie": ["-pg"], "non_pie": ["-pg", "-fno-pie", "-no-pie"],
               "fentry": ["-pg", "-mfentry"], "instrumented": ["-finstrument-functions"]})
    def test_existing_binary(self, *flags):
        self.cc("call_loop.c", *PLAIN, *flags)
        self.quietly(8, 500_000, env=PRELOADED)
        self.assertEqual(self.profiles(), PAIR)
        self.assertEqual(self.assertCalls({"leaf": 4_000_000}).calls("worker"), 8)

    def test_registers_survive(self):
        self.cc("registers.c", *PLAIN, "-pg", "-lrt")
        self.assertCalls({"doubles": self.figures(env=PRELOADED)["calls"]})

    def test_binary_that_links_the_runtime_already(self):
        self.cc("call_loop.c")
        self.quietly(4, 1000, env=PRELOADED)
        self.assertEqual(self.profiles(), PAIR)
        self.assertCalls({"leaf": 4000, "worker": 4})

    @each("long", "masked")
    def test_uninstrumented_binary_is_sampled_in_threads(self, mode):
        self.cc("thread_times.c", *PLAIN)
        used = self.figures(mode, env=PRELOADED)
        self.assertCrunched(self.report("--per-thread", "app"), used)

    def test_run_reports_on_a_pg_binary(self):
        self.cc("call_loop.c", *PLAIN, "-pg")
        text = self.mtgprof("-b", "--run", "--", "./app", 4, 250_000).stdout
        self.assertRegex(text, re.compile(r" 1000000 .* leaf$", re.MULTILINE))

    def test_run_reports_on_an_uninstrumented_binary(self):
        self.cc("blame.c", *PLAIN)
        report = self.report("--run", "--", "./app", "shares")
        self.assertBurned(report.total_seconds("lavish"), 0.4)

    def test_run_leaves_nothing_where_descendants_work(self):
        self.mtgprof("--run", "--", "sh", "-c", "mkdir q; cd q; ls; cd ..; rmdir q")
        self.assertFalse((self.dir / "q").exists())

    def test_run_keeps_descendants_from_overwriting_the_profile(self):
        self.cc("children.c", *PLAIN, "-pg")
        report = self.report("--run", "--", "./app", "spawn")
        self.assertEqual([report.calls("before"), report.calls("after")], [10, 30])
