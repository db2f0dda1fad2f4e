"""The companion's bytes are those of mtgmon.out(5), from which encoders.py was written."""

from dataclasses import astuple
from itertools import accumulate

from encoders import (CUT, MS, OVERHEAD, WAITING, Arc, Node, Object, Process, Thread, companion,
                      encode, node_flags, place, places, record, record_of, sampling)
from gmonfmt_case import FormatCase

PROCESS = Process(2**32 - 1, 7, "höst", 1, 3, 15, 1000, *range(2**40, 2**40 + 5), tuple(range(18)))
LIBRARY = Object(65535, "/lib/a b.so", b"\xab\0\xcd", 2**64 - 1, 16, 4096, b"\x7fELF")
THREAD = Thread(9, 1, "fifteen letters", place(64), 2**63, 2, 3,
                [Node(0, CUT), Node(1, place=place(2**48 - 1, 65535), samples=2**33, ns=2**64 - 1),
                 Node(2, OVERHEAD, 0, 1, 2), Node(1, WAITING, 2**47, 3, 4)],
                [Arc(2**64 - 1, place(1), place(2)), Arc(1, 5, place(6), place(7), place(8, 2))])
LINES = [("process", *astuple(PROCESS)[:-1], *PROCESS.losses),
         ("object", 65535, "/lib/a b.so", "ab00cd", 2**64 - 1, 16, 4096, "7f454c46"),
         ("thread", *astuple(THREAD)[:-2]), *(("node", *astuple(node)) for node in THREAD.nodes),
         *(("arc", *astuple(arc)) for arc in THREAD.arcs)]
PARTS = [PROCESS, LIBRARY, THREAD]


class Bytes(FormatCase):
    def read(self, data, *gmon):
        return self.inspect("companion", self.put("file", data), *gmon)

    def refuse(self, data, *gmon):
        return self.refusal("companion", self.put("file", data), *gmon)

    def test_what_is_written_reads_back(self):
        self.assertEqual(len(self.drive("round_trip", "companion", 0, 2000).stdout.split()), 2000)

    def test_every_field_is_where_the_manual_says(self):
        self.assertEqual(self.read(companion(*PARTS)), LINES)

    def test_room_to_grow(self):
        news = record(300, b"unknown")
        longer = [record_of(part, extra=b"\xff more") for part in PARTS]
        self.assertEqual(self.read(companion(longer[0], news, *longer[1:], news)), LINES)
        for losses, known in ((4, 5), (4, 5, *[0] * 16)), (range(20), range(18)):
            (line,) = self.read(companion(Process(losses=tuple(losses))))
            self.assertEqual(line[-18:], tuple(known))

    def test_every_cut_is_refused(self):
        """The driver fails if a cut image passes.  It prints the cuts that the records' own
        lengths, without the header, would miss."""
        ends = accumulate((len(record_of(part)) for part in PARTS[:-1]), initial=48)
        self.assertEqual(self.damage("companion", self.put("file", companion(*PARTS))),
                         list(ends)[1:])

    def test_every_flipped_bit_is_noticed(self):
        self.assertEqual(self.damage("bits", self.put("file", companion(*PARTS))), [])

    def test_image_is_chosen_by_its_gmon_out(self):
        gmons = [bytes(64) + b"old", bytes(64) + b"new"]
        both = b"".join(companion(Process(pid), gmon=gmon) for pid, gmon in enumerate(gmons))
        for pid, gmon in enumerate(gmons):
            self.assertEqual(self.read(both, self.put("gmon", gmon))[0][1], pid)
        for other in b"\0" + gmons[0], gmons[0][:-1], b"\1" + gmons[0][1:]:
            self.assertEqual(self.refuse(both, self.put("gmon", other)),
                             "-1: written with another profile")

    def test_refusals_name_the_cause(self):
        def thread(rest):
            return record(3, encode(1, 1, "name") + places(0) + encode(0, 0, 0) + rest)

        whole = companion(*PARTS)
        for cause, *files in (
                ("not a companion file", b"gmon\1\0\0\0"),
                ("written in a newer version of the format", companion(PROCESS, version=2)),
                ("the file is cut short", b"", whole[:20], whole[:-1]),
                ("the checksum is wrong", whole[:-1] + b"x", companion(PROCESS, version=0)),
                ("there is no process record", companion(), companion(THREAD)),
                ("record is cut short", companion(PROCESS, record_of(THREAD)[:-1])),
                ("process record is damaged", companion(record(1, b"")), companion(Process(2**32)),
                 companion(Process(clock=2))),
                ("object record is damaged", companion(PROCESS, Object(0)),
                 companion(PROCESS, Object(65536)), companion(PROCESS, record(2, encode(1, "a", 9)))),
                ("thread record is damaged", companion(PROCESS, Thread(nodes=[Node(1)])),
                 companion(PROCESS, Thread(nodes=[Node(kind=4)])),
                 companion(PROCESS, THREAD, node_flags({0: 1})),
                 companion(PROCESS, THREAD, node_flags({5: 1})),
                 companion(PROCESS, THREAD, sampling()[:1] + bytes(8)),
                 companion(PROCESS, thread(encode(2**40))),
                 companion(PROCESS, thread(encode(1, 0, 0, 1, 2**48, 0, 0, 0))))):
            for number, data in enumerate(files):
                with self.subTest(cause, number=number):
                    self.assertEqual(self.refuse(data).split(": ", 1)[1], cause)


class Weights(FormatCase):
    """The period is a millisecond."""

    def assertWeighs(self, threads, *expected, unseen=0):
        """EXPECTED has, in milliseconds for each thread, its unsampled time and each node's."""
        cpu_ns = sum(getattr(thread, "cpu_ns", 0) for thread in threads) + unseen * MS
        self.assertEqual(
            self.inspect("weights", self.put("file", companion(Process(cpu_ns=cpu_ns), *threads))),
            [tuple(round(ms * MS) for ms in row) for row in ([unseen], *expected)])

    def test_samples_are_scaled_to_the_clock(self):
        thread = Thread(cpu_ns=14 * MS, handler_ns=4 * MS).sample(1, ms=75).sample(2, ms=25)
        self.assertWeighs([thread], [0, 82.5, 27.5], unseen=6)

    def test_long_gap_is_not_given_to_the_samples(self):
        self.assertWeighs([Thread(cpu_ns=920 * MS).sample(1, ms=80), Thread(cpu_ns=50 * MS)],
                          [907, 93], [50])

    def test_kernel_gets_what_events_leave(self):
        thread = Thread(cpu_ns=4 * MS).sample(1, ms=100).sample(2, ms=12).sample(3, ms=4)
        self.assertWeighs([thread, node_flags({2: 1, 3: 1}), sampling(event_samples=100)],
                          [0, 100, 15, 5])

    def test_kernel_gets_no_more_than_ticks_bear_out(self):
        thread = Thread(cpu_ns=100 * MS).sample(1, ms=320).sample(2, ms=4)
        self.assertWeighs([thread, node_flags({2: 1}), sampling(event_samples=320)], [78, 333, 13])

    def test_kernel_keeps_what_ticks_prove(self):
        thread = Thread(cpu_ns=-100 * MS).sample(1, ms=1000).sample(2, ms=100)
        self.assertWeighs([thread, node_flags({2: 1}), sampling(event_samples=1000)], [0, 930, 70])

    def test_time_with_the_signal_blocked_is_unsampled(self):
        thread = Thread(cpu_ns=10 * MS).sample(1, ms=100)
        self.assertWeighs([thread, sampling(blocked_ns=10 * MS)], [10, 100])

    def test_waiting_is_taken_as_it_is(self):
        thread = Thread(cpu_ns=2 * MS).sample(1, ms=20).sample(2, ms=500, kind=WAITING)
        self.assertWeighs([thread], [0, 22, 500])

    def test_short_threads_share_by_start_routine(self):
        hit, missed = Thread(start=1).sample(1, ms=1), Thread(start=1, cpu_ns=MS)
        self.assertWeighs([hit, missed, Thread(start=2, cpu_ns=MS), missed], [0, 3], [0], [1], [0])
