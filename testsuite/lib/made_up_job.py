"""Made-up runs of several processes and programs."""

import made_up
from encoders import GMON, MS, Object, ProcessInRun, companion, place
from made_up_run import RunCase

FUNCTIONS = ("main", "leaf")
SECOND = 1000 * MS


class JobCase(RunCase):
    """Every program has main and leaf at the same addresses, and libc.so.6 has memcpy."""

    def setUp(self):
        super().setUp()
        self.need("as", "ld")
        self.builds = {}
        self.at = {name: made_up.BASE + 16 * i for i, name in enumerate(FUNCTIONS)}
        self.build("libc.so.6", ["memcpy"])

    def build(self, name, functions=FUNCTIONS):
        """Link NAME with a build ID that no other has had."""
        path = self.dir / name
        path.parent.mkdir(exist_ok=True)
        made_up.program(path, functions)
        self.builds[name] = (int.from_bytes(max(self.builds.values(), default=b""), "big") +
                             1).to_bytes(8, "big")
        self.sh("ld", "-e0", f"-Ttext={made_up.BASE:#x}", f"--build-id=0x{self.builds[name].hex()}",
                f"{path}.o", "-o", path)

    def place(self, name):
        return place(made_up.BASE + 4, 2) if name == "memcpy" else super().place(name)

    def process(self, program, pid, stacks, calls=0, parent=0, start=None, **fields):
        """The records of a process that calls leaf CALLS times.  START is in seconds."""
        if program not in self.builds:
            self.build(program)
        thread = self.thread(stacks, {"main leaf": calls} if calls else {}, tid=pid,
                             name=program[-15:])
        fields = {"birth": pid, "elapsed_ns": SECOND, **fields}
        return [ProcessInRun(pid=pid, parent_pid=parent, cpu_ns=thread.cpu_ns,
                             start_ns=(pid if start is None else start) * SECOND, **fields),
                *(Object(number, str(self.dir / name), self.builds[name])
                  for number, name in enumerate([program, "libc.so.6"], 1)), thread]

    def save(self, *processes, name="gmon.out"):
        """Write one profile, whose companion holds all the PROCESSES."""
        gmon = GMON.header() + GMON.arc(made_up.BASE, made_up.BASE, processes[0][0].pid)
        self.put(name, gmon)
        self.put(f"mt{name}", *(companion(*records, gmon=gmon) for records in processes))

    def save_pipeline(self, scale=1, **options):
        """sh starts cc, which starts as; and then another cc."""
        self.save(self.process("sh", 10, {"main": 100}, parent=9),
                  self.process("cc", 11, {"main": 200 * scale, "main leaf memcpy": 300}, 5, parent=10),
                  self.process("cc", 13, {"main": 400}, 6, parent=10),
                  self.process("as", 12, {"main leaf": 150, "main memcpy": 850}, 70, parent=11),
                  **options)
