"""Inputs for the fuzzers to start from, the same on every run.  Each function is given a scratch
directory and yields bytes."""

import lzma
import re
import shutil
import struct
import subprocess
from pathlib import Path

from encoders import (CUT, MS, OVERHEAD, WAITING, Arc, Gmon, Object, ProcessInRun, Thread,
                      companion, node_flags, place, sampling, timeline)
from toolchain import TESTSUITE, WORKLOADS

# Without libc and padding, nearly every byte of a seed is one that the parser reads.
BARE = ["-O2", "-shared", "-fPIC", "-nostdlib", "-Wl,-z,noseparate-code,-z,norelro",
        "-Wl,-z,max-page-size=16,-z,common-page-size=16"]


def run(directory, *command):
    subprocess.run(command, cwd=directory, check=True, stdout=subprocess.DEVNULL)


def build(directory, compiler, source, *flags):
    run(directory, compiler, "-D_GNU_SOURCE", WORKLOADS / source, *flags, "-o", "object")
    return (directory / "object").read_bytes()


def build_openmp(directory, compiler, source, *flags):
    """Linked with no OpenMP library, which few targets have."""
    build(directory, compiler, source, *BARE, *flags, "-fopenmp", "-c", "-w")
    run(directory, compiler, *BARE, *flags, "object", "-o", "app")
    return (directory / "app").read_bytes()


def gmon_files(_directory):
    bins = [0, 1, 65535, 7]
    for form in (Gmon(size, big_endian) for size in (4, 8) for big_endian in (False, True)):
        yield (form.header() + form.histogram(64, 72, bins) * 2 + form.arc(66, 70, 2**32 - 1) +
               form.blocks((64, 1), (68, 2)))
        for rate in None, 100:
            yield form.bsd_histogram(64, 72, bins, rate) + form.bsd_arc(66, 70, 3)


def objects(directory):
    """Fragments, nameless regions and PLT stubs, for each machine that has a compiler here."""
    yield build(directory, "gcc", "fragments.c", *BARE, "-s")
    run(directory, "objcopy", "--add-gnu-debuglink=object", "object", "linked")
    yield (directory / "linked").read_bytes()
    yield build(directory, "gcc", "fragments.c", *BARE, "-fcf-protection", "-Wl,-z,ibtplt")
    yield build(directory, "g++", "exceptions.cc", *BARE, "-fno-use-cxa-atexit")
    yield build(directory, "gcc", "guarded.c", *BARE)
    for compiler in ("gcc", "i686-linux-gnu-gcc", "arm-linux-gnueabihf-gcc",
                     "arm-linux-gnueabihf-gcc -marm -mbig-endian", "aarch64-linux-gnu-gcc",
                     "riscv64-linux-gnu-gcc"):
        program, *flags = compiler.split()
        if shutil.which(program):
            yield build_openmp(directory, program, "regions.c", *flags)
            run(directory, program.replace("gcc", "objcopy"), "app", "object",
                "--redefine-sym=relax._omp_fn.0=.omp_outlined.")
            yield (directory / "object").read_bytes()


def companions(directory):
    """The samples, which hold every kind of record.  Then runs that are small enough to convert,
    in which each function calls the next, each followed by its executable."""
    yield from map(Path.read_bytes, sorted(TESTSUITE.glob("samples/*/mtgmon.out")))
    buckets = ["-Dnever_runs=__mcountmt_outside", "-Dnever_runs_either=__mcountmt_unnamed",
               "-Dcomplain=__mcountmt_overhead"]
    for compiler, source in ("gcc", "fragments.c"), ("gcc", "regions.c"), ("clang", "regions.c"):
        executable = build_openmp(directory, compiler, source, *buckets)
        listing = subprocess.run(["nm", "-n", "--defined-only", "app"], cwd=directory,
                                 capture_output=True, text=True, check=True).stdout
        starts = [int(address, 16) for address, kind, _ in map(str.split, listing.splitlines())
                  if kind in "tT"]
        code, library = [place(address) for address in starts], place(64, 2)
        busy = Thread(handler_ns=MS).sample(*code, ms=50).sample(code[0], library, ms=9)
        busy.sample(code[1], 0, ms=2, kind=OVERHEAD).sample(code[0], library, ms=5, kind=WAITING)
        busy.sample(0, ms=0, kind=CUT)
        for caller, callee in zip([library, *code], code):
            busy.arcs += [Arc(3, caller + 1, callee + 1), Arc(2, caller + 1, callee, callee + 1),
                          Arc(1, caller + 1, code[0], callee + 2, callee + 1)]
        brief = [Thread(tid, start=code[0]).sample(code[-1], ms=1) for tid in (2, 3)]
        life = timeline(0, 90_000, [(1, 0, 90_000, 0, 90 * MS)], 1024, 50_000)
        times = timeline(0, 90_000, [(len(code), 0, 50_000, 50, 50 * MS), (1, 60_000, 65_000, 1, MS)])
        flags = node_flags({len(code): 1 | 2, len(code) + 6: 4 | 8})
        image = companion(ProcessInRun(cpu_ns=80 * MS), life,
                          Object(low=starts[0], high=starts[-1] + 64),
                          Object(2, "library", b"id", 4096, 0, 128, b"image"), busy, flags,
                          sampling(event_samples=9, tick_samples=50, ticks=59), times, *brief)
        yield image + executable
    yield image * 2


def debug_info(directory):
    source = "fragments.c"
    for flags in (["-gdwarf-2"], ["-gdwarf-3"], ["-gdwarf-4"], ["-gdwarf-5"], ["-g", "-gdwarf64"],
                  ["-g", "-gz"], ["-g", "-gz=zlib-gnu"], ["-g", "-flto"]):
        yield build(directory, "gcc", source, *BARE, *flags)
    (directory / "mini").write_bytes(lzma.compress(build(directory, "gcc", source, *BARE)))
    run(directory, "objcopy", "--strip-all", "--add-section=.gnu_debugdata=mini", "object")
    yield (directory / "object").read_bytes()
    yield build(directory, "g++", "exceptions.cc", *BARE, "-g1", "-fno-use-cxa-atexit")
    for version in ("-gdwarf-4", "-gdwarf-5"):
        yield build(directory, "clang", source, *BARE, version, "-ffunction-sections")
        # The target takes its input for its own package of split units too.
        yield build(directory, "clang", source, *BARE, version, "-gsplit-dwarf")
        if shutil.which("llvm-dwp"):
            run(directory, "llvm-dwp", "-e", "object", "-o", "package")
            yield with_sections_of_package(directory)


def with_sections_of_package(directory):
    listing = subprocess.run(["objdump", "-h", "package"], cwd=directory, capture_output=True,
                             text=True, check=True).stdout
    for name in (word for word in listing.split() if word.startswith(".debug_")):
        run(directory, "objcopy", f"--dump-section={name}=section", "package", "unchanged")
        run(directory, "objcopy", f"--add-section={name}=section", "object")
    return (directory / "object").read_bytes()


def symspecs(directory):
    yield b"pmain\nkf/g\nqa.c:12\nQ:f.part.0\nnlib/x.c:\nNa.c:main\nf_ZN1a1bEv\nEa::b\n"
    yield (b"pa<*>::f?\npint a<b<char*> >::f[abi:x]<int>(int) const::{lambda()#1}::operator()\n"
           b"q*.c:operator<< <int>\n_Z1fPZ1fvE11_Z1fv.Frame.actor\n")
    yield b"1000 20 f\n0x1010 0x40 LazyCompile:*g a.js:1\n2000 0 h\n"
    build(directory, "gcc", "fragments.c", "-O2", "-c")
    for flags in ([], ["-A"]):
        yield subprocess.run(["nm", *flags, "object"], cwd=directory, capture_output=True,
                             check=True).stdout


def unwind_tables(directory, compiler):
    """Objects as they lie in memory, after the layout that unwind.c expects."""
    if not shutil.which(compiler):
        return
    for source, *flags in (["stack_shapes.c", "-fexceptions"], ["callers.c", "-O0"]):
        image = build(directory, compiler, source, *BARE, "-s", "-fasynchronous-unwind-tables",
                      "-Wl,--eh-frame-hdr,--build-id", *flags)
        listing = subprocess.run(["readelf", "-SW", "object"], cwd=directory, capture_output=True,
                                 text=True, check=True).stdout
        sections = {name: (int(offset, 16), int(size, 16)) for name, offset, size in
                    re.findall(r"\] (\.\S+) +\w+ +\w+ (\w+) (\w+)", listing)}
        table = sections.get(".ARM.exidx") or sections[".eh_frame_hdr"]
        for first_place, where in ((1, table), (100, table), (201, (0, 0))):
            yield struct.pack("=5H", *sections[".text"], *where, first_place) + image[:sum(table) + 4096]
