"""Made-up programs and profiles, whose every number a test can choose."""

import subprocess
from pathlib import Path

from encoders import GMON

BASE = 0x10000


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


def profile(path, addresses, samples, calls, rate=100, size=16):
    """Write a gmon.out for a program(): SAMPLES by name, and CALLS by pair of names."""
    bins = [samples.get(name, 0) for name in addresses]
    arcs = [GMON.arc(addresses[a] + 4, addresses[b] + 2, count)
            for (a, b), count in calls.items()]
    Path(path).write_bytes(
        GMON.header() + GMON.histogram(BASE, BASE + size * len(bins), bins, rate) + b"".join(arcs))
