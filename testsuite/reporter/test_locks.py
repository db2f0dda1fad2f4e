"""--locks: each contended lock, its waiters and its holders, against what the program measured."""

import csv
import io
import math
import os
import re

from harness import PROFILED
from ports import I386, MUSL, MUSL_STATIC
from scenario import PLAIN, STATIC, Scenario, each, variants
from toolchain import SOURCE, figures
from view_case import ViewCase, by

WALL = {"MCOUNTMT_CLOCK": "wall"}


def seconds_by_function(parties):
    return {party["function"]: party["seconds"] for party in parties}


class LockCase(Scenario, ViewCase):
    def contend(self, mode, *flags, source="locks.c"):
        """Build and run, and return the locks by name.  What the program printed is self.own."""
        self.cc(source, *(flags or PROFILED), "-g")
        self.own = self.figures(mode, env=WALL)
        self.report("app")  # for its period
        return self.locks()

    def locks(self, *arguments):
        locks = self.json("--locks", "--no-inline", *self.target.report_flags, *arguments,
                          "app")["locks"]
        for lock in locks:
            for parties, rest in (("waiters", 0), ("holders", lock["unknown_holder_seconds"])):
                self.assertAlmostEqual(sum(party["seconds"] for party in lock[parties]) + rest,
                                       lock["waiting_seconds"], places=6)
        return by("name", locks)

    def assertWaitedFor(self, seconds, expected, waits, queued):
        """Each of so many WAITS is off by three samples at most.  QUEUED is the workload's own measure
        of its time in line for a CPU, which may fall on either side of its stopwatch.  What came
        after a thread's last sample is missing, and must be shown as unsampled."""
        error = 3 * waits * self.run_fact("period_seconds") + queued
        self.assertLessEqual(seconds, expected + error)
        self.assertGreaterEqual(seconds + self.run_fact("unsampled_seconds"), expected - error)

    def assertParties(self, lock, waiter, holder):
        """WAITER did most of the waiting, and nobody but HOLDER is blamed.  A wait that ends just as
        it is looked at has no stack."""
        self.assertEqual(lock["waiters"][0]["function"], waiter)
        self.assertEqual(list(seconds_by_function(lock["holders"])), [holder] if holder else [])
        if holder:
            self.assertGreater(lock["holders"][0]["seconds"], lock["waiting_seconds"] / 2)

    def check(self, mode, name, kind, holder, *flags):
        locks = self.contend(mode, *flags)
        self.assertEqual(list(locks), [name])
        self.assertEqual(locks[name]["kind"], kind)
        self.assertWaitedFor(locks[name]["waiting_seconds"], self.own["waited"], 4,
                             self.own["queued"])
        self.assertParties(locks[name], "lookup", holder)
        return locks[name]


class Kinds(LockCase):
    """rebuild holds the lock while lookup waits.  audit holds it while nobody does, and tidy
    holds nothing."""

    @each("plain", "recursive", "checking", "robust", "inheriting", "timed")
    def test_mutex(self, mode):
        lock = self.check(mode, "table_lock", "mutex", "rebuild")
        self.assertEqual(int(lock["address"], 16), self.own["mutex"])

    @each("reader_waits", "writer_waits")
    def test_rwlock(self, mode):
        self.check(mode, "table_rwlock", "rwlock", "rebuild")

    def test_readers_are_an_unknown_holder(self):
        self.check("reader_holds", "table_rwlock", "rwlock", None)

    def test_static(self):
        self.check("plain", "table_lock", "mutex", "rebuild", *STATIC)

    def test_futex_has_waiters_only(self):
        self.check("futex", "table_futex", "futex", None)

    def test_lock_inside_libc(self):
        (lock,) = self.contend("stream").values()
        self.assertEqual(lock["kind"], "lock")
        self.assertParties(lock, "lookup", None)

    @variants({"dynamic": PROFILED, "static": STATIC})
    def test_conditions_barriers_and_joins_are_no_locks(self, *flags):
        self.assertEqual(self.contend("events", *flags), {})
        self.assertGreater(self.run_fact("waiting_seconds"), 0.3)
        self.assertIn("No thread was seen waiting for a lock.",
                      self.mtgprof("--locks", "app").stdout)

    def test_libc_without_its_debug_symbols(self):
        self.contend("plain")
        self.sh("sh", "-c", "ldd app | grep -o '/[^ ]*' | xargs cp --parents -t .")
        locks = self.locks("--sysroot=.")
        self.assertEqual(list(locks), ["table_lock"])
        self.assertParties(locks["table_lock"], "lookup", "rebuild")
        self.quietly("events", env=WALL)
        self.assertEqual(self.locks("--sysroot=."), {})

    @variants({"plain": ["-O0"], "optimised": ["-O2"]})
    def test_cxx(self, level):
        locks = self.contend("", level, "-std=c++17", "-pg", "-pthread", "-lmcountmt",
                             source="locks.cc")
        self.assertEqual(sorted(locks), ["store::index_lock", "store::table_lock"])
        for name, kind, waiter in (("table_lock", "mutex", "lookup()"),
                                   ("index_lock", "rwlock", "search()")):
            lock = locks["store::" + name]
            self.assertEqual(lock["kind"], kind)
            self.assertWaitedFor(lock["waiting_seconds"], self.own[name], 1,
                                 self.own[name + "_queued"])
            self.assertParties(lock, waiter, "rebuild()")

    def test_openmp_critical_section_but_not_its_barrier(self):
        self.cc("critical.c", *PROFILED, "-fopenmp")
        self.own = self.figures(env={**WALL, "OMP_WAIT_POLICY": "passive"})
        (lock,) = self.locks().values()
        self.assertEqual(lock["kind"], "lock")
        self.assertWaitedFor(lock["waiting_seconds"], self.own["waited"], 1, self.own["queued"])
        self.assertParties(lock, "insert", None)


class OtherLayouts(LockCase):
    def use(self, port):
        if (SOURCE / "config.status").exists():
            self.skipTest("needs a source tree that is not itself configured")
        self.need(*port.needs)
        self.target = port.target()

    def test_glibc_with_32_bits(self):
        self.use(I386)
        for mode in "plain", "recursive":
            self.check(mode, "table_lock", "mutex", "rebuild")
        for mode in "reader_waits", "writer_waits":
            self.check(mode, "table_rwlock", "rwlock", "rebuild")

    @variants({"dynamic": [MUSL], "static": [MUSL_STATIC]})
    def test_musl_records_the_owner_of_some_mutexes(self, port):
        self.use(port)
        self.check("plain", "table_lock", "mutex", None)
        self.check("recursive", "table_lock", "mutex", "rebuild")
        self.check("reader_waits", "table_rwlock", "rwlock", None)
        self.assertEqual(self.contend("events"), {})


class Holders(LockCase):
    def test_sections_of_microseconds(self):
        """Most of a holder's samples are in prepare, which holds nothing."""
        self.need_events()
        locks = self.contend("brief")
        self.assertEqual(list(locks), ["table_lock"])
        holders = set(seconds_by_function(locks["table_lock"]["holders"]))
        # main holds it for the few instructions between the two.
        self.assertEqual(holders - {"begin_update", "main"}, {"update"})
        self.assertEqual(locks["table_lock"]["waiters"][0]["function"], "lookup")

    @variants({"dynamic": PROFILED, "static": STATIC})
    def test_running_and_sleeping_holders_get_their_shares(self, *flags):
        lock = self.contend("two", *flags)["table_lock"]
        holders = seconds_by_function(lock["holders"])
        self.assertEqual(sorted(holders), ["flush", "rebuild"])
        queued = self.own["queued"] + self.own["holder_queued"]
        self.assertWaitedFor(holders["flush"], self.own["flush"], 4, queued)
        self.assertWaitedFor(holders["rebuild"], self.own["waited"] - self.own["flush"], 4, queued)

    def test_a_stretch_has_its_own_holders(self):
        self.contend("phases")
        between = self.own["between"]
        self.assertParties(self.locks(f"--to={between}")["table_lock"], "lookup", "flush")
        self.assertParties(self.locks(f"--from={between}")["table_lock"], "lookup", "rebuild")

    def test_holder_that_is_not_among_the_chosen_threads_is_unknown(self):
        self.contend("plain")
        waiter = self.report("--per-thread", "app").threads[1].data["tid"]
        self.assertParties(self.locks(f"--thread={waiter}")["table_lock"], "lookup", None)

    def test_memory_that_goes_away(self):
        (lock,) = self.contend("unmapped").values()
        self.assertEqual((lock["name"], int(lock["address"], 16)),
                         ("futex in wait_on_unmapped", self.own["address"]))
        self.assertWaitedFor(lock["waiting_seconds"], self.own["waited"], 1, self.own["queued"])
        self.assertParties(lock, "wait_on_unmapped", None)


class ShortSections(LockCase):
    """Four threads crowd the CPUs, and most of their waits begin and end between two looks."""

    def need_log(self):
        self.need_events()
        if tuple(map(int, re.findall(r"\d+", os.uname().release)[:2])) < (5, 13):
            self.skipTest("needs Linux 5.13 for a log of context switches")

    def crowd(self, *arguments, threads=4, logged=True):
        if logged:
            self.need_log()
        self.cc("short_locks.c", *PROFILED, "-g")
        self.own = self.figures(threads, *arguments,
                                env=WALL if logged else {**WALL, "MCOUNTMT_SAMPLER": "tick"})
        self.whole = self.report("app")
        return self.locks()["table_lock"]

    @variants({"20_us": [20, 20], "300_us": [300, 300]})
    def test_waiting_is_the_programs_own_measure(self, inside, outside):
        lock = self.crowd(inside, outside)
        slack = self.run_fact("unsampled_seconds") + self.ready_error(self.whole, 0)
        self.assertAlmostEqual(lock["waiting_seconds"], self.own["waited"],
                               delta=0.15 * self.own["waited"] + slack)

    def assertDrawn(self, seconds, expected, guessed=0):
        """Within 15%, or five standard errors where those are more, but for what was GUESSED.
        Samples' weights vary about as much as they are large, so two are worth one.  A wait that was
        never seen is missing, and must be shown as unsampled."""
        period = self.run_fact("period_seconds")
        error = max(0.15 * expected, 5 * math.sqrt(2 * expected * period)) + 3 * period + guessed
        self.assertLessEqual(seconds, expected + error)
        self.assertGreaterEqual(seconds + self.run_fact("unsampled_seconds"), expected - error)

    @variants({"after_every_turn": [8, 100, 100, 300, 1], "now_and_then": [4, 20, 20, 300, 20]})
    def test_sleeps_of_like_length_are_not_the_locks(self, threads, *arguments):
        lock = self.crowd(*arguments, threads=threads)
        self.assertDrawn(lock["waiting_seconds"], self.own["waited"])
        self.assertDrawn(self.whole.total_seconds("nap"), self.own["napped"])

    def test_the_report_says_when_waits_are_too_short_to_observe(self):
        """Whether they are depends on the machine, but the figure is right or else has its note."""
        lock = self.crowd(100, 30, 100, 2, 2, threads=2)
        seconds = self.whole.data["losses"]["unmet_us"] / 1e6
        text = self.mtgprof("--locks", "app").stdout
        if seconds > max(0.05, lock["waiting_seconds"] / 5):
            self.assertIn(f"may be off by about {seconds:.2f} s: that went on waits too short", text)
        elif seconds < 0.05:
            self.assertNotIn("too short", text)
        self.assertDrawn(lock["waiting_seconds"], self.own["waited"], guessed=seconds)

    def test_without_a_log_of_context_switches(self):
        lock = self.crowd(20, 20, 0, 0, 2, logged=False)
        self.assertDrawn(lock["waiting_seconds"], self.own["waited"])

    def test_the_report_says_when_it_estimates_much(self):
        """Sixteen threads share two CPUs at most."""
        self.cc("short_locks.c", *PROFILED, "-g")
        cpus = ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))
        self.sh("taskset", "-c", cpus, "./app", 16, 20, 200, 100, 2,
                env={**WALL, "MCOUNTMT_SAMPLER": "tick"})
        seconds = self.report("app").data["losses"]["unlogged_us"] / 1e6
        self.assertRegex(self.mtgprof("--locks", "app").stdout,
                         rf"\nNote: +waiting times may be off: .* for {seconds:.2f} s,")
        self.assertNotIn("may be off", self.mtgprof("app").stdout)

    def test_switches_that_overrun_the_log_are_counted_and_their_time_is_kept(self):
        self.need_log()
        self.cc("ping_pong.c")
        own = self.figures(100_000, env={**WALL, "MCOUNTMT_RATE": "50"})
        report = self.report("--per-thread", "app")
        lost = report.data["losses"]["switches"]
        self.assertRegex("".join(report.data["notes"]), f"too fast for the kernel's log.*: {lost}")
        # A switch away and back counts twice.  A log holds 512, and each of the two is read at most
        # four times in half a period.
        looks = 2 * own["rally"] / report.data["period_seconds"] + 2
        self.assertGreater(lost, max(0, 2 * own["fast_switches"] - 2 * 4 * 512 * looks))
        self.assertLessEqual(lost, 2 * own["all_switches"])
        self.assertDrawn(report.threads[1].total_seconds("rally"), own["rally"])

    def test_holders_come_with_their_error(self):
        lock = self.crowd(300, 300)
        known = lock["waiting_seconds"] - lock["unknown_holder_seconds"]
        # The error is two standard errors.
        self.assertAlmostEqual(seconds_by_function(lock["holders"])["large"], 0.75 * known,
                               delta=2.5 * lock["holder_error_seconds"])
        self.assertLess(lock["holder_error_seconds"], known / 3)
        points = 100 * lock["holder_error_seconds"] / lock["waiting_seconds"]
        self.assertIn(f"(within {points:.0f} points, from {lock['holder_samples']} samples of",
                      self.mtgprof("--locks", "--no-inline", "app").stdout)


class Names(LockCase):
    @variants({"gcc": [None, "-gdwarf-5"], "dwarf_4": [None, "-gdwarf-4"],
               "clang": ["clang", "-gdwarf-5"]})
    def test_inside_a_variable(self, compiler, version):
        self.cc("locks.c", *PROFILED, version, compiler=compiler)
        self.quietly("member", env=WALL)
        self.assertEqual(list(self.locks()), ["cache.shards[2].mutex"])

    def test_inside_a_variable_without_debug_info(self):
        self.cc("locks.c", *PROFILED, "-g0")
        offset = int(self.figures("member", env=WALL)["offset"])
        self.assertEqual(list(self.locks()), [f"cache+{offset:#x}"])

    def test_on_the_heap(self):
        lock = self.check("heap", "mutex in lookup", "mutex", "rebuild")
        self.assertEqual(int(lock["address"], 16), self.own["mutex"])

    @variants({"array": ["array", "buckets"], "scattered": ["scattered", "mutex in lookup"]})
    def test_a_million_locks_are_one_entry_and_crowd_out_no_other(self, mode, name):
        locks = self.contend(mode)
        self.assertEqual(sorted(locks), [name, "table_lock"])
        self.assertNotIn("address", locks[name])
        self.assertEqual(locks[name]["holders"][0]["function"], "flush")
        self.assertParties(locks["table_lock"], "find_late", "hold_late")
        # One stack has 64 locks of its own at most, and one entry for the rest.
        companion = (self.dir / "mtgmon.out").read_bytes()
        self.assertLessEqual(lock_count(companion), 64 + 8)


def lock_count(companion):
    """The number of entries in a companion's table of locks, by mtgmon.out(5)."""
    at = 48
    while companion[at] != 8:
        at += 9 + int.from_bytes(companion[at + 1:at + 9], "little")
    return companion[at + 9]


class Command(LockCase):
    def test_text_and_csv(self):
        self.contend("plain")
        text = self.mtgprof("--locks", "--no-inline", "app").stdout
        self.assertRegex(text, r"\ntable_lock: \d+\.\d\d s of waiting \(mutex\)\n"
                               r"  held by +\S+ s +\S+%  rebuild at locks.c:\d+, from main\n")
        self.assertRegex(text, r"\n  waiting +\S+ s +\S+%  lookup at locks.c:\d+, from look_up_")
        table = self.mtgprof("--locks", "--no-inline", "--format=csv", "app").stdout
        rows = {(row["lock"], row["role"], row["function"]) for row in csv.DictReader(io.StringIO(table))}
        self.assertLessEqual({("table_lock", "waiter", "lookup"), ("table_lock", "holder", "rebuild")},
                             rows)
        self.assertEqual(self.locks("--threshold=100"), {})

    def test_run_chooses_the_wall_clock(self):
        self.cc("locks.c", *PLAIN)
        result = self.mtgprof("--locks", "--output=report", "--run", "--", "./app", "plain")
        self.assertGreater(figures(result.stdout)["waited"], 0)
        self.assertRegex((self.dir / "report").read_text(), r"\ntable_lock: .*\n  held by .* rebuild")

    def test_cpu_clock_is_refused(self):
        self.cc("locks.c")
        self.quietly("events")
        result = self.mtgprof("--locks", "app", status=1)
        self.assertEqual(result.stdout, "")
        self.assertRegex(result.stderr, "gmon.out: holds CPU time only.*MCOUNTMT_CLOCK=wall")
