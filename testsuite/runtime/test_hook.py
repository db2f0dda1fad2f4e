"""The hooks' tables: keys are exact, the fast path is short, and counts outlive each table."""

import platform

from harness import PROFILED
from scenario import Scenario, variants

HOOKS = {"pg": ["mcount"], "fentry": ["__fentry__", "-mfentry"]}


class Tables(Scenario):
    def test_counts_across_dump_reset_exit_and_restart(self):
        self.cc_with_grid("turnover.c")
        self.quietly()
        for profile, rounds in {"once.out": 1, "ended.out": 2, "after.out": 2,
                                "gmon.out": 3}.items():
            flat = self.gprof("app", profile)
            self.assertEqual([flat[f"callee_{n:03}"][1] for n in range(1000)],
                             [rounds * 4_000_040] + [rounds * 40] * 999, profile)
            self.assertEqual([flat[f"caller_{n:03}"][1] for n in range(1000)],
                             [rounds * 4001] * 40 + [rounds * 4000] * 960, profile)

    def test_child_of_a_large_table_starts_small(self):
        self.cc_with_grid("large_fork.c")
        # The parent's table has 16 MiB.  A huge page may come with each of a few first touches.
        self.assertLess(self.figures()["added_kib"], 8192)
        child, = (name for name in self.profiles() if name.startswith("gmon.out."))
        self.assertCalls({"callee_000": 3, "callee_999": 3}, child)
        self.assertCalls({"callee_000": 200, "callee_999": 200})


class X86(Scenario):
    def setUp(self):
        super().setUp()
        if platform.machine() != "x86_64":
            self.skipTest("needs an x86-64 machine")

    @variants({"pg": ["-pg"], "fentry": ["-pg", "-mfentry"],
               "instrumented": ["-finstrument-functions"]})
    def test_addresses_that_share_their_low_32_bits(self, *hook):
        def placed_at(address):
            return ["-O2", "-fPIC", "-fno-toplevel-reorder", *hook,
                    f"-Wl,-Ttext-segment={address:#x},--section-start=twins={address + 2**24:#x}"]

        self.cc("twins.c", *placed_at(2**28 + 2**32), "-DPLUGIN", "-shared", output="far.so")
        self.cc("twins.c", *placed_at(2**28), "-no-pie", "-Wl,--no-relax", "-rdynamic", "-pthread",
                "-lmcountmt")
        made = self.figures("./far.so")
        rounds = made["rounds"]
        report = self.report("app")
        self.assertEqual([report.arc(f"{caller}_caller", f"{callee}_callee")
                          for caller in ("near", "far") for callee in ("near", "far")],
                         [made["early_calls"] + rounds, 2 * rounds, 3 * rounds, 4 * rounds])
        # Generated code made the rest.
        self.assertEqual(report.calls("near_callee"), made["early_calls"] + 5 * rounds)

    @variants(HOOKS)
    def test_instructions_and_registers(self, hook, *flags):
        self.cc("hook_steps.c", *PROFILED, *flags, f"-DHOOK={hook}", "-mno-red-zone")
        steps = self.figures()
        # A runtime built with -fcf-protection starts each hook with a landing pad.
        pad = "endbr64" in self.sh("objdump", f"--disassemble={hook}", "app").stdout
        self.assertEqual((steps["hot"] - pad, steps["second"] - pad), (15, 28))
        self.assertGreater(steps["new"], steps["second"])
        self.assertCalls({"first": 1002, "second": 2})
