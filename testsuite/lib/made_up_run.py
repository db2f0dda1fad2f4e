"""Made-up runs: profiles with a companion, whose threads, stacks and calls a test chooses."""

import made_up
from encoders import GMON, MS, Arc, Object, Process, Thread, companion, place
from harness import Case


def words(lines):
    return [" ".join(line.split()) for line in lines]


class RunCase(Case):
    """Stacks and arcs are written as names with blanks between, the outermost first."""

    def program(self, *names):
        """Link a.out.  A name with a dot is a compiler's fragment, and so is local."""
        self.need("as", "ld")
        made_up.link(self.dir / "a.out", [
            line for name in [*names, "the_end"]
            for line in made_up.function(name, binding="local" if "." in name else "globl")])
        self.at = {name: made_up.BASE + 16 * i for i, name in enumerate(names)}

    def place(self, name):
        """The middle of a function, or NAME itself if that is a place already."""
        return place(self.at[name] + 4) if isinstance(name, str) else name

    def thread(self, stacks, calls=None, start=None, **fields):
        """STACKS gives milliseconds, each one sample, and CALLS gives counts."""
        thread = Thread(start=place(self.at[start]) if start else 0, **fields)
        for stack, ms in stacks.items():
            names = stack.split() if isinstance(stack, str) else stack
            thread.sample(*map(self.place, names), ms=ms)
        for arc, count in (calls or {}).items():
            thread.arcs.append(Arc(count, *map(self.place, arc.split())))
        return thread

    def write(self, *threads, name="gmon.out", objects=(), **fields):
        """Write a profile of one process, and its companion."""
        gmon = GMON.header() + GMON.arc(made_up.BASE, made_up.BASE, fields.get("pid", 1))
        process = Process(cpu_ns=sum(thread.cpu_ns for thread in threads), elapsed_ns=1500 * MS,
                          **fields)
        (self.dir / name).write_bytes(gmon)
        (self.dir / f"mt{name}").write_bytes(
            companion(process, Object(), *objects, *threads, gmon=gmon))

    def text(self, *arguments, **options):
        """A report about which mtgprof has nothing to say."""
        result = self.mtgprof(*arguments, **options)
        self.assertEqual(result.stderr, "")
        return result.stdout

    def table(self, *arguments, title):
        """The lines of the table below TITLE, without its column headings."""
        text = self.text("-b", *arguments)
        self.assertIn(title, text)
        rest = text.partition(title)[2].replace("\f", "")
        return rest.split("\n\n")[1].splitlines()[1:]
