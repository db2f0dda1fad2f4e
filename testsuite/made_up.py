"""Made-up programs and profiles, whose every number a test can choose."""

import struct
import subprocess
from pathlib import Path

BASE = 0x10000
BSD44_VERSION = 0x00051879


def function(name, size=16, binding="globl", typed=True, place=None):
    """The assembly of SIZE bytes called NAME.  PLACE is a file's number and a line."""
    lines = [f'.{binding} "{name}"'] + [f'.type "{name}",%function'] * typed + [f'"{name}":']
    if place and size >= 4:
        lines += [f".loc {place[0]} {place[1]}", "nop"]
    return lines + [f'.org "{name}"+{size}'] + [f'.size "{name}",{size}'] * typed


def link(path, lines):
    """Make an executable whose text, from LINES of assembly, starts at BASE."""
    text = "\n".join([".text", *lines, ""])
    subprocess.run(["as", "-o", f"{path}.o"], input=text, encoding="utf-8", check=True)
    subprocess.run(["ld", "-e0", f"-Ttext={BASE:#x}", f"{path}.o", "-o", path], check=True)


def program(path, names, size=16):
    """Link global functions of one SIZE, and return the address of each."""
    link(path, [line for name in [*names, "the_end"] for line in function(name, size)])
    return {name: BASE + size * i for i, name in enumerate(names)}


def header():
    return b"gmon" + struct.pack("=I12x", 1)


def pack_bins(bins):
    return struct.pack(f"={len(bins)}H", *bins)


def histogram(low, high, bins, rate=100, dimension=b"seconds", abbreviation=b"s"):
    fields = struct.pack("PPII15sc", low, high, len(bins), rate, dimension, abbreviation)
    return b"\0" + fields + pack_bins(bins)


def arc(caller, callee, count):
    return b"\1" + struct.pack("PPI", caller, callee, count)


def bsd(low, high, bins, arcs, rate=None):
    """A whole file in the layout of 4.4BSD or, without a RATE, in the older one."""
    rest = struct.pack("=II12x", BSD44_VERSION, rate) if rate else b""
    size = struct.calcsize("PPI") + len(rest) + 2 * len(bins)
    return (struct.pack("PPI", low, high, size) + rest + pack_bins(bins) +
            b"".join(struct.pack("PPP", *fields) for fields in arcs))


def profile(path, addresses, samples, calls, rate=100, size=16):
    """Write a gmon.out for a program(): SAMPLES by name, and CALLS by pair of names."""
    bins = [samples.get(name, 0) for name in addresses]
    arcs = [arc(addresses[a] + 4, addresses[b] + 2, count) for (a, b), count in calls.items()]
    Path(path).write_bytes(
        header() + histogram(BASE, BASE + size * len(bins), bins, rate) + b"".join(arcs))
