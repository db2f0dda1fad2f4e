"""Time is right from both sources of samples, perf events and the kernel's tick, or the report says
that it is not.  And no program notices either."""

import errno
import platform
import signal

from harness import PROFILED
from scenario import PLAIN, STATIC, Scenario, each, variants
from toolchain import tool

SOURCES = {"perf_event": {}, "tick": {"MCOUNTMT_SAMPLER": "tick"}}
IN_STEP = {"1_ms_loop": ["sleep", 1000, 1500], "2_ms_loop": ["sleep", 2000, 800],
           "4_ms_loop": ["sleep", 4000, 600], "event_loop": ["timerfd", 2000, 800],
           "spin_barrier": ["spin", 80]}
WELL_BEHAVED = {"bursts": ["bursts", 40], "random_naps": ["random", 1000], "crowd": ["crowd", 300]}


class Sources(Scenario):
    def sample(self, source, *arguments):
        """Run the app with one source.  Gives what it printed, and the report."""
        if source == "perf_event":
            self.need_events()
        printed = self.figures(*arguments, env=SOURCES[source])
        report = self.report("app")
        self.assertEqual(report.data["sampler"], source)
        return printed, report


class Rhythms(Sources):
    def divide(self, source, *arguments):
        self.cc("rhythms.c")
        self.printed, report = self.sample(source, *arguments)
        return report

    def assertRight(self, report):
        first = report.total_seconds("first")
        both = first + report.total_seconds("second")
        self.assertSampled(first, self.printed["share"] * both, total=both)
        self.assertGreater(both, report.seconds / 2)

    def assertTrusted(self, report):
        self.assertEqual((report.data["unreliable_seconds"], report.data["notes"]), (0, []))
        self.assertRight(report)

    def test_short_system_calls_have_their_share(self):
        self.assertRight(self.divide("perf_event", "kernel", 3000))

    @variants({**IN_STEP, **WELL_BEHAVED})
    def test_events_are_right(self, *arguments):
        self.assertTrusted(self.divide("perf_event", *arguments))

    def assertRightOrUnreliable(self, report):
        if report.data["unreliable_seconds"]:
            self.assertRegex("".join(report.data["notes"]), "unreliable.*unset MCOUNTMT_SAMPLER")
        else:
            self.assertRight(report)

    @variants(WELL_BEHAVED)
    def test_tick_is_right(self, mode, *arguments):
        """On a busy machine any thread that sleeps is brought into step with the tick."""
        report = self.divide("tick", mode, *arguments)
        if mode == "crowd" or self.printed["preemptions"] < report.data["samples"] / 16:
            self.assertTrusted(report)
        else:
            self.assertRightOrUnreliable(report)

    def test_spinning_on_too_few_cpus_is_recognised(self):
        """The workload crowds its CPUs by itself, whatever else runs."""
        if platform.machine() != "x86_64":
            self.skipTest("needs x86-64")
        self.assertIn("unreliable", "".join(self.divide("tick", "spin", 80).data["notes"]))

    @variants(IN_STEP)
    def test_tick_is_right_or_called_unreliable(self, *arguments):
        self.assertRightOrUnreliable(self.divide("tick", *arguments))


class LibcThreads(Sources):
    @variants({f"{mode}_{source}": [mode, source, *flags] for mode, source, flags in (
        ("timer", "perf_event", PROFILED), ("timer", "tick", STATIC), ("aio", "perf_event", STATIC),
        ("aio", "tick", PROFILED), ("queue", "perf_event", PROFILED),
        ("cancel", "perf_event", PROFILED), ("cancel", "tick", PROFILED))})
    def test_sampling_goes_on(self, mode, source, *flags):
        self.cc("wary.c", *flags, "-lrt")
        _, report = self.sample(source, mode)
        self.assertBurned(report.total_seconds("work"), 0.3)
        self.assertBurned(report.total_seconds("afterwards"), 0.1)


class Harmless(Sources):
    def setUp(self):
        super().setUp()
        self.need_events()
        self.cc("wary.c", *PROFILED, "-lrt")

    def samplers(self, *launcher, mode="plain"):
        """The source of the first and last thread's samples, which must have found their work."""
        self.assertEqual(self.sh(*launcher, "./app", mode).stderr, "")
        report = self.report("--per-thread", "app")
        self.assertBurned(report.total_seconds("work"), 0.3)
        self.assertBurned(report.total_seconds("afterwards"), 0.1)
        return [report.threads[index].data["sampler"] for index in (0, -1)]

    @each("descriptors", "alone", "failed_exec")
    def test_events_are_not_noticed(self, mode):
        self.assertEqual(set(self.samplers(mode=mode)), {"perf_event"})

    @variants({"kills": ["kill"], "kills_the_thread": ["kill_thread"], "traps": ["trap"],
               "refuses": [errno.EPERM], "lacks_them": [errno.ENOSYS]})
    def test_tick_serves_under_a_filter_that(self, answer):
        self.assertEqual(self.samplers(tool("refuse_events"), answer), ["tick", "tick"])

    @each("alone", "cancel")
    def test_events_serve_under_a_filter_that_allows_them(self, mode):
        self.assertEqual(self.samplers(tool("refuse_events"), "allow", mode=mode),
                         ["perf_event", "perf_event"])

    @variants({"first": [], "second": ["allow"]})
    def test_program_may_add_a_deadly_filter_as_its(self, *earlier):
        launcher = [tool("refuse_events"), *earlier] if earlier else []
        self.assertEqual(self.samplers(*launcher, mode="confined")[1], "tick")

    def test_few_pending_signals_allowed(self):
        self.assertEqual(self.samplers("prlimit", "--sigpending=1000"), ["tick", "tick"])

    def test_queue_of_signals_fills_up(self):
        self.app("full_queue")
        self.assertEqual(self.report("app").calls("work"), 1)

    def test_real_sigio_still_kills(self):
        self.app("input", status=-signal.SIGIO)

    def test_no_sample_outlives_an_exec(self):
        self.quietly("exec", self.cc("wary.c", *PLAIN, "-lrt", output="plain"))
