"""gmon.out and its companion, written from their descriptions and with none of gmonfmt's code."""

import struct
import sys
from dataclasses import astuple, dataclass, field

CODE, WAITING, OVERHEAD, CUT = range(4)
MS = 10**6
MASK = 2**64 - 1


@dataclass(frozen=True)
class Gmon:
    """Each method gives the bytes of one part of a gmon.out."""

    pointer_size: int = 8
    big_endian: bool = False

    def pack(self, layout, *values):
        layout = layout.replace("P", {4: "I", 8: "Q"}[self.pointer_size])
        return struct.pack((">" if self.big_endian else "<") + layout, *values)

    def header(self, version=1):
        return self.pack("4sI12x", b"gmon", version)

    def histogram(self, low, high, bins, rate=100, dimension=b"seconds", abbreviation=b"s"):
        return self.pack(f"BPPII15sc{len(bins)}H", 0, low, high, len(bins), rate, dimension,
                         abbreviation, *bins)

    def arc(self, caller, callee, count):
        return self.pack("BPPI", 1, caller, callee, count)

    def blocks(self, *pairs):
        return self.pack("BI", 2, len(pairs)) + b"".join(self.pack("PP", *pair) for pair in pairs)

    def bsd_histogram(self, low, high, bins, rate=None):
        """In the layout of 4.4BSD if there is a RATE."""
        rest = (self.pack("II12x", 0x51879, rate) if rate else b"") + self.pack(f"{len(bins)}H", *bins)
        return self.pack("PPI", low, high, 2 * self.pointer_size + 4 + len(rest)) + rest

    def bsd_arc(self, caller, callee, count):
        return self.pack("PPP", caller, callee, count)

    def bsd(self, low, high, bins, arcs, rate=None):
        """A whole file."""
        return self.bsd_histogram(low, high, bins, rate) + b"".join(self.bsd_arc(*a) for a in arcs)


GMON = Gmon(struct.calcsize("P"), sys.byteorder == "big")  # this machine's


def place(address, object_number=1):
    return object_number << 48 | address


@dataclass
class Node:
    parent: int = 0
    kind: int = CODE
    place: int = 0
    samples: int = 0
    ns: int = 0


@dataclass
class Arc:
    count: int
    caller: int
    callee: int
    site: int = 0
    context: int = 0


@dataclass
class Thread:
    tid: int = 1
    threads: int = 1
    name: str = "app"
    start: int = 0
    cpu_ns: int = 0
    handler_ns: int = 0
    elapsed_ns: int = 0
    nodes: list = field(default_factory=list)
    arcs: list = field(default_factory=list)

    def sample(self, *stack, ms, kind=CODE, samples=None):
        """Add MS to a new stack of places, outermost first, whose last node is of KIND."""
        for depth, where in enumerate(stack):
            self.nodes.append(Node(len(self.nodes) if depth else 0, CODE, where))
        leaf = self.nodes[-1]
        leaf.kind, leaf.samples, leaf.ns = kind, ms if samples is None else samples, ms * MS
        self.cpu_ns += 0 if kind == WAITING else leaf.ns
        return self


@dataclass
class Object:
    number: int = 1
    path: str = "app"
    build_id: bytes = b""
    load_bias: int = 0
    low: int = 0
    high: int = 0
    image: bytes = b""


@dataclass
class Process:
    pid: int = 1
    rank: int = -1
    host: str = "host"
    clock: int = 0
    ending: int = 0
    signal: int = 0
    requested_hz: int = 0
    period_ns: int = MS
    cpu_ns: int = 0
    runtime_ns: int = 0
    startup_ns: int = 0
    elapsed_ns: int = 0
    losses: tuple = (0,) * 18


@dataclass
class ProcessInRun(Process):
    """With the fields that release 1.0 leaves out."""
    job_size: int = 0
    run: int = 1
    parent_pid: int = 0
    start_ns: int = 0
    birth: int = 0


def encode(*values):
    """Numbers, strings and runs of bytes."""
    out = bytearray()
    for value in values:
        if isinstance(value, str):
            out += value.encode() + b"\0"
        elif isinstance(value, bytes):
            out += encode(len(value)) + value
        else:
            while value > 127:
                out.append(value & 127 | 128)
                value >>= 7
            out.append(value)
    return bytes(out)


def node_flags(flags):
    """The record that gives the last thread's nodes FLAGS: a node's number -> their sum."""
    return record(4, encode(len(flags), *(value for pair in flags.items() for value in pair)))


def sampling(refusal=0, tick_ns=MS, **counts):
    """The record of how the last thread was sampled."""
    names = ("event_samples", "tick_samples", "blocked_ns", "ticked_ns", "unticked_ns", "ticks",
             "woken", "in_cadence", "preempted", "stalled")
    assert set(counts) <= set(names)
    return record(5, encode(tick_ns, refusal, len(names), *(counts.get(name, 0) for name in names)))


def signed(value):
    """A signed LEB128 number."""
    low, rest = value & 127, value >> 7
    return bytes([low]) if rest == -(low >> 6) else bytes([low | 128]) + signed(rest)


def timeline(start_us, end_us, entries=(), grid_us=0, thinned_us=0):
    """The timeline of the last thread, or of the process.  An entry is a node's number, its start
    and end in microseconds, samples and nanoseconds."""
    pieces, last = [encode(start_us, end_us, grid_us, thinned_us)], end_us
    for node, start, end, samples, ns in entries:
        pieces += [encode(node), signed(last - end), encode(end - start, samples, ns)]
        last = end
    return record(6, b"".join(pieces) + encode(0))


def places(*values):
    return b"".join(encode(*divmod(value, 1 << 48)) for value in values)


def record(tag, contents):
    return encode(tag) + struct.pack("<Q", len(contents)) + contents


def record_of(part, extra=b""):
    """The record for a Process, an Object or a Thread, with EXTRA after its last field."""
    if isinstance(part, ProcessInRun):
        *older, job_size, run, parent_pid, start_ns, birth = astuple(part)
        return record_of(Process(*older), encode(job_size, run, parent_pid, start_ns, birth) + extra)
    if isinstance(part, Process):
        pid, rank, *rest, losses = astuple(part)
        return record(1, encode(pid, rank + 1, *rest, len(losses), *losses) + extra)
    if isinstance(part, Object):
        return record(2, encode(*astuple(part)) + extra)
    pieces = [encode(part.tid, part.threads, part.name), places(part.start),
              encode(part.cpu_ns, part.handler_ns, part.elapsed_ns, len(part.nodes))]
    for node in part.nodes:
        pieces += [encode(node.parent, node.kind), places(node.place), encode(node.samples, node.ns)]
    pieces.append(encode(len(part.arcs)))
    for arc in part.arcs:
        pieces += [encode(arc.count), places(arc.caller, arc.callee, arc.site),
                   places(arc.context) if arc.site else b""]
    return record(3, b"".join(pieces) + extra)


def checksum(data):
    def mix(total, word):
        total = (total ^ word) * 0x9e3779b97f4a7c15 & MASK
        return total ^ total >> 32

    total, whole = len(data), len(data) // 8 * 8
    for index, (word,) in enumerate(struct.iter_unpack("<Q", data[:whole])):
        if word:
            total = mix(total + 8 * index & MASK, word)
    return mix(total, int.from_bytes(data[whole:], "little"))


def companion(*parts, gmon=b"", version=1):
    """An image of PARTS, each the bytes of a record or something that record_of takes."""
    records = b"".join(part if isinstance(part, bytes) else record_of(part) for part in parts)
    summed = struct.pack("<QQQ", 48 + len(records), len(gmon), checksum(gmon)) + records
    return b"\x7fmtgmon\n" + struct.pack("<QQ", version, checksum(summed)) + summed
