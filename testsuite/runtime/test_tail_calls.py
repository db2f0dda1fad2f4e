"""Calls and frames that tail calls hide are put back.  TailCalls runs on any target."""

import platform

from gprof_text import call_graph
from harness import PROFILED
from scenario import PLAIN, ROUNDING, STATIC, Scenario, variants

# Every call that the scene "counts" of tail_calls.c makes to a function with a hook.
COUNTS = {
    ("counts", "first"): 100, ("first", "second"): 100, ("second", "third"): 100,
    ("counts", "split"): 100, ("split", "left"): 30, ("split", "right"): 60,
    ("split", "joined"): 10, ("left", "joined"): 30, ("right", "joined"): 60,
    ("counts", "maybe_choose"): 100, ("maybe_choose", "choose"): 40, ("maybe_choose", "chosen"): 10,
    ("counts", "dispatch"): 100, ("dispatch", "red"): 75, ("dispatch", "green"): 25,
    ("counts", "method"): 65, ("counts", "plain_method"): 35, ("method", "behind_method"): 65,
    ("counts", "before_unprofiled"): 100, ("unprofiled", "behind_unprofiled"): 100,
    ("start", "start_again"): 2, ("start_again", "behind_start"): 2,
}


def counted(report, callees):
    return {(arc["caller"], arc["callee"]): arc["calls"] for arc in report.data["arcs"]
            if arc["calls"] and arc["callee"] in callees}


def marked(report):
    return {(arc["caller"], arc["callee"]) for arc in report.data["arcs"] if arc["ambiguous"]}


class TailCase(Scenario):
    def gnu_arcs(self, callees):
        self.need("gprof")
        entries = call_graph(self.sh("gprof", "-b", "-q", "app").stdout, closed=False)
        return {(caller, name): calls for name, entry in entries.items() if name in callees
                for caller, calls in entry.callers.items()}

    def check_counts(self):
        callees = {callee for _, callee in COUNTS}
        self.quietly("counts")
        report = self.report("app")
        self.assertEqual(counted(report, callees), COUNTS)
        self.assertEqual({arc for arc in marked(report) if arc[1] in callees}, set())
        self.assertEqual(self.gnu_arcs(callees), COUNTS)

    def check_states(self):
        self.quietly()
        report = self.report("app")
        doubted = {("main", "state_a"): 50, ("main", "state_b"): 50, ("main", "stored"): 10,
                   ("main", "listed"): 20, ("main", "method"): 30}
        expected = {**doubted, ("main", "relay"): 40, ("relay", "last"): 40, ("main", "direct"): 40}
        callees = {callee for _, callee in expected}
        self.assertEqual(counted(report, callees), expected)
        self.assertEqual(self.gnu_arcs(callees), expected)
        self.assertEqual(marked(report) & set(expected), set(doubted))

    def check_shares(self):
        report = self.report("app")
        for caller, callee, seconds in (("shares", "heavy", 0.3), ("heavy", "heavier", 0.3),
                                        ("heavier", "work", 0.3), ("light", "work", 0.1)):
            self.assertBurned(report.arc(caller, callee, "seconds"), seconds)
        self.assertEqual(report.arc("shares", "work", "seconds"), 0)


class TailCalls(TailCase):
    def test_arcs_and_frames(self):
        self.cc("tail_calls.c")
        self.check_counts()
        self.quietly("shares")
        self.check_shares()
        # As recorded, which also shows that the compiler did make jumps.
        self.quietly("counts", env={"MCOUNTMT_GMON": "raw"})
        self.assertEqual(self.gnu_arcs({"third"}), {("counts", "third"): 100})
        self.assertEqual(counted(self.report("app"), {"third"}), {("second", "third"): 100})

    def test_pointer_may_lead_back(self):
        for flags in ([], ["-fno-pie", "-no-pie"]):
            self.cc("states.c", *PROFILED, *flags)
            self.check_states()


class Native(TailCase):
    def test_pointer_may_lead_back_with_clang(self):
        self.cc("states.c", compiler="clang")
        self.check_states()

    @variants({"clang": ["clang", *PROFILED], "static": ["gcc", *STATIC],
               "fixed_address": ["gcc", *PROFILED, "-fno-pie", "-no-pie"],
               "small": ["gcc", *PROFILED, "-Os", "-g"]})
    def test_counts(self, compiler, *flags):
        self.cc("tail_calls.c", *flags, compiler=compiler)
        self.check_counts()

    def test_frames_need_no_counts(self):
        self.cc("tail_calls.c", *PLAIN, "-lmcountmt")
        self.quietly("shares")
        self.check_shares()

    def test_ambiguous_calls_are_left_and_marked(self):
        self.cc("tail_calls.c")
        self.quietly("ambiguous")
        report = self.report("app")
        callees = {"one_side", "other_side", "disputed"}
        expected = {("either_side", "one_side"): 50, ("either_side", "other_side"): 50,
                    ("ambiguous", "disputed"): 50}
        self.assertEqual(counted(report, callees), expected)
        self.assertEqual(self.gnu_arcs(callees), expected)
        self.assertEqual({arc for arc in marked(report) if arc[1] in callees},
                         {("ambiguous", "disputed")})
        self.assertBurned(report.arc("either_side", "<tail calls>", "seconds"), 0.1, stretches=2)
        self.assertBurned(report.arc("<tail calls>", "disputed", "seconds"), 0.1, stretches=2)
        text = self.mtgprof("-b", "app").stdout
        self.assertRegex(text, r"(?s)\nAmbiguous arcs.* 50  ambiguous -> disputed\n")
        self.assertEqual(call_graph(text)["disputed"].callers, {"ambiguous": 50, "<tail calls>": 0})

    @variants({"plt": [], "no_plt": ["-fno-plt"], "static": ["-static"]})
    def test_time_in_libc_goes_to_the_function_that_jumped(self, *flags):
        self.cc("tail_calls.c", *PROFILED, *flags)
        self.quietly("library")
        self.assertBurned(self.report("app").total_seconds("measure"), 0.2)
        if "-static" not in flags:
            self.assertBurned(self.gprof("app")["measure"][0], 0.2, slack=ROUNDING)

    @variants({"plt": [], "no_plt": ["-fno-plt"]})
    def test_chain_through_a_library(self, *flags):
        library = self.cc("tail_library.c", "-O2", "-pg", "-DLIBRARY", "-fPIC", "-shared", *flags,
                          output="libtail.so")
        self.cc("tail_library.c", library, *PROFILED, *flags)
        self.quietly()
        report = self.report("app")
        self.assertEqual(counted(report, {"outer", "inner", "callback"}),
                         {("wrapper", "outer"): 3, ("main", "outer"): 1, ("outer", "inner"): 4,
                          ("apply", "callback"): 3})
        self.assertBurned(report.total_seconds("wrapper"), 0.15)
        self.assertBurned(report.total_seconds("outer"), 0.2)
        self.assertEqual(self.gnu_arcs({"callback"}), {("__mcountmt_outside", "callback"): 3})
        self.assertBurned(self.gprof("app")["wrapper"][0], 0.15, slack=ROUNDING)

    @variants({"dwarf_4": ["-gdwarf-4"], "dwarf_5": ["-gdwarf-5"]})
    def test_debug_info_names_the_callees_of_registers(self, version):
        if platform.machine() != "x86_64":
            self.skipTest("needs x86-64")
        self.cc("tail_calls.c", *PLAIN, "-lmcountmt", "-mcmodel=large", version)
        code = self.sh("objdump", "-d", "--disassemble=heavy", "app").stdout
        self.assertRegex(code, r"jmp +\*%r")
        self.quietly("shares")
        self.check_shares()
