"""Every port, cross-built and run through the scenarios; runtime/arch/README has the table."""

import json
import os
import re

from harness import PROFILED, SOURCE, WORKLOADS, Report
from ports import AARCH64, ARMHF, ARMV5, ARMV6, I386, MUSL, MUSL_STATIC, PORTS, RISCV64
from runtime import (test_attribution, test_counts, test_past_libc, test_processes,
                     test_signal_stacks, test_tail_calls, test_unwind)
from scenario import PLAIN, Scenario, variants
from toolchain import DUKTAPE, compiled, port_directory

PAC = "-mbranch-protection=standard"
PAC_PROCESSOR = "-cpu max,pauth-impdef=on"
HOOKS = {"pg": ["-pg"], "instrumented": ["-finstrument-functions"]}


class OnPort(Scenario):
    port = None

    def setUp(self):
        super().setUp()
        if self.port:
            self.use(self.port)

    def use(self, port, compiler="", emulator_flags=""):
        if (SOURCE / "config.status").exists():
            self.skipTest("needs a source tree that is not itself configured")
        self.need(*port.needs, *compiler.split()[:1], "/usr/share/doc/binutils-multiarch")
        self.target = port.target(compiler, emulator_flags)

    def build_directory(self):
        return self.target.prefix.parent

    def assertBurned(self, seconds, expected, slack=0, **options):
        """An emulator slows the sample handler down, and the last pass of a workload's loop."""
        if "most" not in options:
            self.assertLess(self.run_fact("overhead_seconds"), expected / 2)
        super().assertBurned(seconds, expected, slack=slack + 0.018, handler=0.5, **options)

    def check_callers(self, *flags):
        self.cc("callers.c", *(flags or PROFILED))
        self.quietly()
        callees = ["given_an_address", "large_frame", "realigned", "variadic", "frameless"]
        report = self.assertCalls({**dict.fromkeys(callees, 800), "bare": 1600})
        self.assertEqual(report.calls("main"), 1)
        expected = {("main", "one"): 1, ("main", "other"): 1, ("frameless", "bare"): 800,
                    ("recursive", "recursive"): 1600}
        for callee in (*callees, "bare", "recursive"):
            expected.update({("one", callee): 300, ("other", callee): 500})
        self.assertEqual({(arc["caller"], arc["callee"]): arc["calls"]
                          for arc in report.data["arcs"]
                          if arc["calls"] and arc["callee"] != "main"}, expected)

    def check_registers(self, *flags):
        # Enough for a thread's first table to grow.
        self.cc("registers.c", *PROFILED, *flags, "-DMOST_FILLERS=80")
        calls = self.figures()["calls"]
        self.assertCalls({"doubles": calls, "vectors": calls, "realigned": calls})

    def check_carry(self, port, hook):
        # An emulator otherwise delivers signals only at branches.
        self.use(port, emulator_flags="-singlestep")
        self.sh("objcopy", "--redefine-sym=__mcountmt.hook_gate=hook_gate",
                "--globalize-symbol=hook_gate", self.target.prefix / "lib/libmcountmt.o", "open.o")
        self.cc("carry.c", *PLAIN, hook, f"-I{SOURCE}", f"-I{port_directory(port.build())}",
                "open.o")
        calls = self.figures()["calls"]
        self.assertGreater(calls, 2**32)
        self.assertEqual(self.assertCalls({"leaf": calls}).arc("step", "leaf"), calls)


class Port(OnPort):
    """What the shared scenarios leave out."""

    def test_duktape_on_four_threads(self):
        self.need(DUKTAPE)
        interpreter = compiled(DUKTAPE, "-Og", "-pg", compiler=self.target.cc)
        self.cc("duktape_threads.c", interpreter, f"-I{DUKTAPE.parent}", *PROFILED, "-lm",
                *["-DCALLBACKS_ONLY"] * bool(self.target.runner))
        self.quietly(4)
        report = self.assertCalls({test_counts.BYTECODE: 4 * 80_002}, "gmon.out", "--per-thread")
        self.assertEqual(sorted(thread.calls(test_counts.BYTECODE) for thread in report.threads),
                         [0] + [80_002] * 4)

    @variants(HOOKS)
    def test_count_passes_32_bits_under_signals(self, hook):
        self.check_carry(self.port, hook)

    @variants({"O0": [*PROFILED, "-O0"], "static": [*PROFILED, "-static"]})
    def test_callers(self, *flags):
        self.check_callers(*flags)

    @variants(test_past_libc.LINKS)
    def test_child_on_a_new_stack(self, *flags):
        test_past_libc.check_child_on_a_new_stack(self, *flags)

    def test_runtime_needs_only_libc(self):
        library = self.target.prefix / "lib/libmcountmt-preload.so"
        for path in (self.cc("call_loop.c"), library):
            needed = re.findall(r"NEEDED.*\[(.*)\]", self.sh("readelf", "-d", path).stdout)
            self.assertEqual([name for name in needed if not re.match(r"libc\.|ld-", name)], [])
        self.assertNotRegex(self.sh("nm", "-u", library).stdout, r"__atomic|__sync|__aeabi| mem...\b")


class Libraries(OnPort):
    @variants(HOOKS)
    def test_plugin_forwards_to_the_program(self, hook):
        self.cc("plugin_host.c")
        self.cc("plugin.c", "-O2", "-fPIC", "-shared", hook, "-lmcountmt", output="libred.so")
        self.quietly("close", "./libred.so")
        self.assertEqual(self.report("app").arc("plugin_main", "red_step"), 2000)

    def test_time_in_libc_has_names(self):
        self.cc("blame.c", *PROFILED, "-fno-builtin")
        self.quietly("library")
        report = self.report("app")
        self.assertBurned(report.total_seconds("sorts"), 0.3)
        self.assertBurned(report.total_seconds("qsort_r"), 0.3)


class Registers(OnPort):
    @variants({"O0": ["-O0"], "O2": ["-O2"]})
    def test_survive(self, level):
        self.check_registers(level)


class Signals(test_counts.Signals):
    threads = 4
    # These need a second build of the grid; Port interrupts that hook at every instruction.
    test_storm_while_tables_grow_instrumented = None
    test_handler_jumps_out_of_the_hook_instrumented = None


class Stacks(test_attribution.Stacks):
    def test_deep_stack_keeps_its_outer_frames(self):
        report = self.run_blame("deep")
        self.assertBurned(report.total_seconds("shared"), 0.3)
        self.assertBurned(report.total_seconds("main"), 0.3)
        self.assertSampled(report.total_seconds("<cut>"), 0)


class Unwinding(test_unwind.Unwinding):
    def setUp(self):
        super().setUp()
        if self.port is ARMHF:
            # backtrace has only .ARM.exidx, which is wrong in prologues and epilogues.
            self.most_contradicted = 0.05
            self.least_whole = 0.98  # printf: see the limits in runtime/unwind/README
        elif self.port is I386:
            # Some of glibc's assembly has wrong tables, which only backtrace believes.
            self.most_contradicted = 0.03


SCENARIOS = [test_counts.Counts, test_tail_calls.TailCalls, Registers, Signals, test_processes.Fork,
             test_attribution.OpenMP, Stacks, Unwinding, Port, Libraries,
             test_signal_stacks.Handlers]
del Registers, Signals, Stacks, Unwinding, Port, Libraries


def add_port(name, port, without=()):
    for scenario in SCENARIOS:
        if scenario.__name__ not in without:
            bases = (scenario,) if issubclass(scenario, OnPort) else (OnPort, scenario)
            title = f"{name}_{scenario.__name__}"
            globals()[title] = type(title, bases, {"port": port})


for row in PORTS.items():
    add_port(*row)
add_port("musl", MUSL, without=["Libraries", "OpenMP"])
add_port("musl_static", MUSL_STATIC, without=["Libraries"])


class MuslLibraries(OnPort):
    port = MUSL

    def plugin(self, *flags):
        return self.cc("plugin.c", "-O2", "-fPIC", "-shared", "-pg", *flags, output="libred.so")

    def test_plugin_calls_the_hook_that_the_program_exports(self):
        self.cc("plugin_host.c", *PROFILED, "-rdynamic")
        self.quietly("close", self.plugin())
        self.assertEqual(self.report("app").arc("plugin_main", "red_step"), 2000)

    def test_plugin_with_a_runtime_of_its_own(self):
        self.cc("plugin_host.c")
        self.quietly("close", self.plugin("-lmcountmt"))
        report = self.report("app")
        self.assertEqual(report.arc("plugin_main", "red_step"), 2000)
        self.assertBurned(report.self_seconds("red_busy"), 0.4, stretches=2)

    def test_plugin_in_an_unprofiled_host_is_counted(self):
        self.cc("plugin_host.c", *PLAIN)
        self.assertOneLine(self.app("close", self.plugin("-lmcountmt")).stderr, "nothing is timed")
        self.assertEqual(self.report("app").arc("plugin_main", "red_step"), 2000)

    def test_library_of_a_library_is_sampled(self):
        self.cc("/dev/null", "-fPIC", "-shared", "-Wl,--no-as-needed", self.plugin("-lmcountmt"),
                output="libouter.so")
        self.cc("plugin_host.c", *PLAIN, "-Wl,--no-as-needed", self.dir / "libouter.so")
        self.quietly("keep", self.dir / "libred.so")
        self.assertBurned(self.report("app").self_seconds("red_busy"), 0.4, stretches=2)

    def test_preload(self):
        self.cc("blame.c", *PLAIN)
        self.quietly("cycle", env={"LD_PRELOAD": f"{self.target.prefix}/lib/libmcountmt-preload.so"})
        self.assertBurned(self.report("app").total_seconds("ping"), 0.3)


class MuslStart(OnPort):
    port = MUSL

    def test_stack_is_whole_where_start_calls_the_next_instruction(self):
        blame = self.cc("blame.c", "-O2", "-pg", "-c", output="blame.o")
        for size in range(1, 17):
            self.put("pad.s", b".section .text.startup\n.skip %d\n.section .note.GNU-stack\n" % size)
            self.cc(blame, "pad.s", *PROFILED)
            if re.search(r"\te8 00 00 00 00 .*<_start_c>", self.sh("objdump", "-d", "--disassemble=_start",
                                                                  "app").stdout):
                break
        else:
            self.fail("no padding puts _start_c straight after the call")
        self.quietly("cycle")
        report = self.report("app")
        self.assertBurned(report.total_seconds("main"), 0.3)
        self.assertSampled(report.total_seconds("<cut>"), 0)


class Conventions(OnPort):
    """The ways to call a hook other than that of each port's gcc by default."""

    @variants({
        "aarch64_clang": [AARCH64, "clang"],
        "aarch64_signed": [AARCH64, f"gcc {PAC}", PAC_PROCESSOR],
        "aarch64_signed_clang": [AARCH64, f"clang {PAC}", PAC_PROCESSOR],
        "aarch64_16k_pages": [AARCH64, "gcc", "-p 16384"],
        "aarch64_64k_pages": [AARCH64, "gcc", "-p 65536"],
        "arm": [ARMHF, "gcc -marm"],
        "arm_clang": [ARMHF, "clang"],
        "arm_clang_gnu": [ARMHF, "clang -meabi gnu"],
        "thumb_clang": [ARMHF, "clang -mthumb"],
        "thumb_clang_gnu": [ARMHF, "clang -mthumb -meabi gnu"],
        "armv6": [ARMV6],
        "riscv64_clang": [RISCV64, "clang"],
        "riscv64_clang_uncompressed": [RISCV64, "clang -march=rv64g"],
        "riscv64_clang_save_restore": [RISCV64, "clang -msave-restore"],
        "riscv64_uncompressed": [RISCV64, "gcc -march=rv64g"],
        "riscv64_save_restore": [RISCV64, "gcc -msave-restore"],
        "i386_clang": [I386, "clang"],
        "i386_clang_fentry": [I386, "clang -mfentry"],
        "i386_fentry": [I386, "gcc -mfentry -fno-pie -no-pie"],
        "i386_sse": [I386, "gcc -msse2"]})
    def test(self, *how):
        self.use(*how)
        self.check_callers()
        self.check_callers(*PROFILED, "-O0")
        self.check_registers()
        self.cc("blame.c")
        self.quietly("cycle")
        self.assertBurned(self.report("app").total_seconds("main"), 0.3)

    def test_armv6_count_passes_32_bits_under_signals(self):
        self.check_carry(ARMV6, "-pg")

    def test_aarch64_branch_targets(self):
        self.use(AARCH64, f"gcc {PAC}", PAC_PROCESSOR)
        runtime = self.target.prefix / "lib/libmcountmt.o"
        self.assertIn("BTI, PAC", self.sh("readelf", "-n", runtime).stdout)
        # Debian's start files have no landing pads, so only a library can have BTI enforced.
        library = self.cc("libc_nonshared.c", runtime, "-fPIC", "-shared", "-nostartfiles",
                          "-Wl,--defsym=__dso_handle=0", output="libguarded.so")
        self.assertIn("BTI", self.sh("readelf", "-n", library).stdout)
        for [hook] in HOOKS.values():
            self.check_callers(*PLAIN, hook, library)


class NoPort(OnPort):
    def test_only_the_reporter_is_built(self):
        self.use(ARMV5)
        self.assertRegex((ARMV5.build() / "log").read_text(),
                         r"(?s)no port to arm.*runtime/arch/README")
        self.assertEqual(sorted(os.listdir(self.target.prefix)), ["bin", "share"])
        reporter = [*self.target.runner, self.target.prefix / "bin/mtgprof"]

        self.target = Scenario.target
        self.cc(WORKLOADS / "call_loop.c")
        self.quietly(3, 1000)
        report = Report(json.loads(self.sh(*reporter, "--format=json", "app").stdout))
        self.assertEqual(report.arc("worker", "leaf"), 3000)
