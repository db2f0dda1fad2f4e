"""Made-up runs whose samples have times."""

import made_up
from encoders import CODE, GMON, MS, WAITING, Object, ProcessInRun, companion, timeline
from made_up_run import RunCase

EPOCH_NS = 1_700_000_000 * 1000 * MS


class TimedCase(RunCase):
    def timed(self, *phases, life=None, **fields):
        """A thread and its timeline.  Each phase is a stack and the milliseconds from and to which
        it runs, with a sample for each; or waits, if WAITING follows."""
        thread, entries = self.thread({}, **fields), []
        for stack, start, end, *kind in phases:
            thread.sample(*map(self.place, stack.split()), ms=end - start, kind=(*kind, CODE)[0])
            step = end - start if kind == [WAITING] else 1
            entries += [(len(thread.nodes), ms * 1000, (ms + step) * 1000, step, step * MS)
                        for ms in range(start, end, step)]
        start, end = life or (phases[0][1], phases[-1][2])
        thread.elapsed_ns = (end - start) * MS
        return thread, timeline(start * 1000, end * 1000, entries[::-1])

    def write_timed(self, *threads, ms, start_ms=0, name="gmon.out", **fields):
        """Write the profile of a process that lives for MS, from START_MS after some moment."""
        gmon = GMON.header() + GMON.arc(made_up.BASE, made_up.BASE, fields.get("pid", 1))
        process = ProcessInRun(cpu_ns=sum(thread.cpu_ns for thread, _ in threads),
                               elapsed_ns=ms * MS, start_ns=EPOCH_NS + start_ms * MS, **fields)
        life = timeline(0, ms * 1000, [(1, 0, ms * 1000, 0, ms * MS)])
        self.put(name, gmon)
        self.put(f"mt{name}", companion(process, life, Object(path="a.out"),
                                        *(part for pair in threads for part in pair), gmon=gmon))

    def spike(self):
        """For 2 s, serve runs but for 1.0 s to 1.2 s.  A second thread runs from 1.5 s to 1.8 s."""
        self.program("main", "serve", "compact", "help", "doze")
        self.write_timed(
            self.timed(("main serve", 0, 1000), ("main compact", 1000, 1200),
                       ("main serve", 1200, 2000), calls={"main serve": 9, "main compact": 1}),
            self.timed(("help", 1500, 1800), life=(1400, 1900), tid=2, name="helper"), ms=2000)
