"""`mtgprof --gnu -b` against GNU gprof, on seeded random programs, profiles and options."""

import os
import random

import made_up
from encoders import GMON
from gprof_text import Differential

PROGRAMS = int(os.environ.get("GNU_PROGRAMS", 10))
GRAPHS_PER_PROGRAM = 10
RUNS_PER_GRAPH = 5

FILES = ["one.c", "lib/two.c", "/src/three"]
SHAPES = ["f{}", "f{}", "g{}", "_u{}", "__v{}", "Z{}", "_Z3c{:02}i", "_ZN2ns3m{:02}EPKcRd",
          "a_name_that_is_wider_than_any_column_{}", "p{}.part.0", "d${}"]
HIDDEN = ["mcount", "_mcount", "__mcount_internal", "_mcleanup"]


class Program:
    """Functions of odd sizes and all bindings, with aliases, labels and perhaps debug info."""

    def __init__(self, rng, path):
        count = rng.choice([3, 6, 12, 25, 60])
        self.names = [rng.choice(SHAPES).format(i) for i in range(count)]
        self.names += rng.sample(HIDDEN, rng.randrange(2))
        rng.shuffle(self.names)
        self.starts, self.end = [], made_up.BASE
        debug = rng.random() < 0.6
        sizes = rng.choice([[16], [8, 16, 48], range(5, 40)])
        lines = [f'.file {i + 1} "{name}"' for i, name in enumerate(FILES) if debug]
        for name in self.names:
            size = rng.choice(sizes) * (rng.random() < 0.9)
            place = (rng.randint(1, len(FILES)), rng.randint(1, 9)) if debug else None
            binding = rng.choice(["globl", "globl", "local", "weak"])
            lines += made_up.function(name, size, binding, rng.random() < 0.9, place)
            self.starts.append(self.end)
            self.end += size
        made_up.link(path, lines + made_up.function("last"))
        self.end += 16


def random_arcs(rng, program):
    """Few distinct counts, so that ties abound.  Most arcs lead one way; the rest make cycles."""
    starts = rng.sample(program.starts, len(program.starts))
    counts = rng.choice([[1], [1, 2], [0, 1, 3, 7], range(1, 1000), [5, 10**7, 2**32 - 1]])
    backward = rng.choice([0, 0.05, 0.2, 0.5])
    arcs = []
    for _ in range(rng.randint(1, 3 * len(starts))):
        ends = sorted(rng.choices(range(len(starts)), k=2), reverse=rng.random() < backward)
        caller, callee = (starts[i] + rng.randrange(5) for i in ends)
        arcs.append((caller if rng.random() < 0.97 else 0, callee, rng.choice(counts)))
    return arcs


def random_profile(rng, program, unit_of_range):
    width = rng.choice([2, 4, 4, 16, 3.993, 7.3])
    low = made_up.BASE - rng.choice([0, 0, 32])
    count = int((program.end - low) / width) + rng.choice([0, 9])
    high = low + int(count * width) // unit_of_range * unit_of_range
    rate = rng.choice([100, 100, 60, 1000, 10**6])
    density, values = rng.choice([0, 0.05, 0.3, 1]), rng.choice([[1], [1, 2, 3], range(65536)])

    def bins():
        return [rng.choice(values) * (rng.random() < density) for _ in range(count)]

    arcs = random_arcs(rng, program)
    if rng.random() < 0.1:
        return GMON.bsd(low, high, bins(), arcs, rng.choice([None, rate]))
    unit = (b"cycles", b"c") if rng.random() < 0.05 else ()
    ranges = rng.choice([[(low, high)], [(low, high)] * 2, [(high, 2 * high - low), (low, high)]])
    records = [GMON.histogram(*bounds, bins(), rate, *unit) for bounds in ranges]
    records += [GMON.arc(*fields) for fields in arcs]
    rng.shuffle(records)
    return GMON.header() + b"".join(records)


def random_options(rng, program):
    """The same options and names often come twice, since symspecs affect one another."""
    names = rng.choices(program.names, k=rng.choice([3, 50]))

    def spec():
        name, file = rng.choice(names), os.path.basename(rng.choice(FILES))
        line = rng.randint(1, 9)
        return rng.choice([name] * 8 + [f":{name}", f"{file}:{name}", file, f"{file}:",
                                        f"{file}:{line}", str(line), "absent"])

    makers = [
        lambda: [rng.choice(["-p", "-q", "-P", "-Q", "-C", "-Z", "-B"])],
        lambda: [rng.choice(["-z", "-z", "-a", "-D", "-T", "-L", "-i", "--no-demangle",
                             "--inline-file-names"])],
        lambda: [rng.choice(["-p", "-q", "-P", "-Q", "-C", "-Z"]) + spec()],
        lambda: [rng.choice(["-n", "-N", "-e", "-E", "-f", "-F"]), spec()],
        lambda: [rng.choice(["-k", "-k", "-q", "-Q"]) + f"{spec()}/{spec()}"],
        lambda: rng.choice([["-w", rng.choice([1, 20, 79, 132])], ["-S", "symbols"]]),
    ]
    makers = rng.choices(makers, k=rng.choice([1, 9]))
    return [word for _ in range(rng.randint(1, 5)) for word in rng.choice(makers)()]


class RandomGraphs(Differential):
    def unit_of_range(self):
        """No runtime writes a histogram over an odd number of bytes.  GNU gprof 2.40 and --gnu
        drop the odd byte; release 2.47 spreads samples over it, and so gets even ranges only."""
        made_up.program(self.dir / "a.out", ["f"])
        self.put("gmon.out", GMON.header(), GMON.histogram(made_up.BASE, made_up.BASE + 3, [3], 1))
        return {3: 1, 2: 2}[self.gprof("a.out")["f"][0]]

    def compare(self, first_seed):
        self.need("as", "ld", "nm")
        reports, unit_of_range = [], self.unit_of_range()
        for seed in range(first_seed, first_seed + 4 * PROGRAMS, 4):
            rng = random.Random(seed)
            program = Program(rng, self.dir / "a.out")
            (self.dir / "symbols").write_text(self.sh("nm", "a.out").stdout)
            for graph in range(GRAPHS_PER_PROGRAM):
                self.put("gmon.out", random_profile(rng, program, unit_of_range))
                runs = [[]] + [random_options(rng, program) for _ in range(RUNS_PER_GRAPH - 1)]
                for options in runs:
                    with self.subTest(seed=seed, graph=graph):
                        reports.append(self.assertAsGnu(*options))
        # The generator must go on making what is hard to get right.
        for mark in "<cycle 2 as a whole>", "(one.c)", "ns::m", "executions", "no time":
            self.assertTrue(any(mark in report for report in reports), mark)

    def test_first_hundred(self):
        self.compare(0)

    def test_second_hundred(self):
        self.compare(1)

    def test_third_hundred(self):
        self.compare(2)

    def test_fourth_hundred(self):
        self.compare(3)
