"""The bytes of gmon.out: read as they were written, refused when damaged, and whole in GNU gprof."""

import random
from itertools import accumulate

from encoders import Arc, Gmon, Thread, place
from gmonfmt_case import FormatCase, exported, function, on_each_machine
from scenario import variants

FORMS = {f"{8 * size}_{order}": [Gmon(size, order == "big")]
         for size in (4, 8) for order in ("little", "big")}
GNU, BSD, BSD44 = range(3)


def random_file(form, layout, dice):
    """The parts of a file, and the lines that inspect must print for it."""

    def number(bits=8 * form.pointer_size):
        return dice.getrandbits(dice.randint(1, bits))

    def histogram(write, rate):
        low, high = sorted([number(), number()])
        bins = [number(16) for _ in range(dice.randrange(3, 30))]
        return write(low, high, bins, rate), [
            ("histogram", low, high, len(bins), rate),
            *(("bin", index, count) for index, count in enumerate(bins) if count)]

    def arc(write, *count_bits):
        fields = number(), number(), number(*count_bits)
        return write(*fields), [("arc", *fields)]

    def blocks():
        pairs = [(number(), number()) for _ in range(dice.randrange(4))]
        return form.blocks(*pairs), [("block", *pair) for pair in pairs]

    if layout == GNU:
        makers = [lambda: histogram(form.histogram, number(32)), lambda: arc(form.arc, 32), blocks]
        parts = [(form.header(), []), *(dice.choice(makers)() for _ in range(12))]
    else:
        parts = [histogram(form.bsd_histogram, 1 + number(31) if layout == BSD44 else 0),
                 *(arc(form.bsd_arc) for _ in range(dice.randrange(8)))]
    return ([data for data, _ in parts],
            [("layout", layout), *(line for _, lines in parts for line in lines)])


def words_for(form):
    return form.pointer_size, int(form.big_endian)


class Bytes(FormatCase):
    def test_what_is_written_reads_back(self):
        """Each seed picks a word size and a byte order."""
        self.assertEqual(len(self.drive("round_trip", "gmon", 0, 1000).stdout.split()), 1000)

    def test_sort_is_stable(self):
        self.assertEqual(len(self.drive("round_trip", "sort", 0, 1000).stdout.split()), 1000)

    @variants(FORMS)
    def test_every_layout_reads_as_described(self, form):
        for seed in range(15):
            with self.subTest(seed=seed):
                parts, lines = random_file(form, seed % 3, random.Random(seed))
                self.assertEqual(self.inspect("gmon", self.put("file", *parts), *words_for(form)),
                                 lines)

    @variants(FORMS)
    def test_cut_within_a_record_is_refused(self, form):
        """A cut between records leaves a sound file, which only the companion can tell."""
        for layout in GNU, BSD, BSD44:
            parts, _ = random_file(form, layout, random.Random(layout))
            self.assertEqual(self.damage("gmon", self.put("file", *parts), *words_for(form)),
                             list(accumulate(map(len, parts[:-1]))))

    def test_refusals_name_place_and_cause(self):
        form = Gmon()
        header, histogram = form.header(), form.histogram(0, 4, [1, 2])
        for data, said in (
                (b"", "-1: the file is empty"),
                (b"gm", "0: header is cut short"),
                (header[:-1], "0: header is cut short"),
                (form.header(2), "4: unknown version of the gmon.out format"),
                (Gmon(8, True).header(), "-1: the byte order is not that of the executable"),
                (header + histogram[:-1], "20: histogram is cut short"),
                (header + form.histogram(4, 0, [1]), "20: histogram ends before it begins"),
                (header + histogram + form.arc(1, 2, 3)[:-1], "65: call arc is cut short"),
                (header + form.blocks((1, 2))[:-1], "20: basic blocks are cut short"),
                (form.header(0) + form.blocks(), "20: basic blocks of version 0 are not supported"),
                (header * 2, "20: unknown kind of record"),
                (form.bsd_histogram(0, 4, [1, 2], 100)[:-1], "0: histogram is cut short"),
                (form.bsd_histogram(0, 4, [1, 2]) + b"\1", "24: call arc is cut short"),
                (b"Flat profile:\n\nEach sample counts as 0.01 seconds.\n",
                 "-1: not a gmon.out file")):
            with self.subTest(said):
                self.assertEqual(self.refusal("gmon", self.put("file", data)), said)


class LargeCounts(FormatCase):
    def histograms(self):
        lines = self.inspect("gmon", "gmon.out", self.machine.pointer_size,
                             int(self.machine.big_endian))
        return [line[1:] for line in lines if line[0] == "histogram"]

    def run_for(self, ms, calls=1):
        """`hot` gets MS at one address, and CALLS from `cool`, which gets a second."""
        hot, cool = place(self.at["hot"] + 8), place(self.at["cool"] + 8)
        self.to_gmon(Thread(arcs=[Arc(calls, cool, hot)]).sample(hot, ms=ms).sample(cool, ms=1000))
        self.assertEqual(self.flat(), {"hot": (round(ms / 1000, 2), calls), "cool": (1, 0)})

    @on_each_machine()
    def test_gnu_gprof_gets_them_whole(self, machine):
        self.machine = machine
        self.assemble(exported("hot", "cool"))
        for ms, calls, records in ((65_530, 2**32 - 1, 1), (65_540, 2**32, 2),
                                   (20 * 65_535, 3 * (2**32 - 1), 20), (10**8, 2**42 + 1, 1526)):
            with self.subTest(ms=ms, calls=calls):
                self.run_for(ms, calls)
                self.assertEqual(len(self.histograms()), records)

    def test_hot_spot_in_a_large_program_is_not_repeated_whole(self):
        self.assemble(exported("hot"), function("bulk", size=4 << 20), exported("cool"))
        self.run_for(10**7)
        self.assertLess((self.dir / "gmon.out").stat().st_size, 100_000)

    def test_months_of_time_fit_the_sum_of_32_bits(self):
        self.assemble(exported("hot", "cool"))
        hot = place(self.at["hot"])
        self.to_gmon(Thread().sample(hot, ms=10**10))
        self.assertAlmostEqual(self.flat()["hot"][0], 10**7, delta=10)

    def test_count_that_no_run_reaches_is_refused(self):
        self.assemble(exported("hot", "cool"))
        hot = place(self.at["hot"] + 8)
        with self.assertRaisesRegex(AssertionError, "not converted"):
            self.to_gmon(Thread(arcs=[Arc(2**63, hot, hot)]))
