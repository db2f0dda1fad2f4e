"""The workloads, and how each profiler builds and runs them."""

import os
import platform
import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from toolchain import (LIBDIR, PRELOAD, cached, compiled, duktape_objects, eigen_objects,
                       flat_profile)
from trials import Failed, Trial, output_of

HERE = Path(__file__).resolve().parent
CLOCK_MONOTONIC_COARSE = 6  # its resolution is the kernel's tick
RATE = min(round(1 / time.clock_getres(CLOCK_MONOTONIC_COARSE)), 1000)
THREADS = (1, 2, 16)
HOOKS = {"pg": ("-pg",), "fentry": ("-pg", "-mfentry"), "instrument": ("-finstrument-functions",)}
if platform.machine() != "x86_64":
    del HOOKS["fentry"]


@dataclass(frozen=True)
class Profiler:
    hooks: tuple = (None,)  # the kinds of instrumentation that it is measured with
    link: tuple = ()
    launcher: tuple = ()
    env: dict = field(default_factory=dict)


PROFILERS = {
    "plain": Profiler(),
    "empty": Profiler((*HOOKS,), link=("-O2", HERE / "empty_hooks.c")),
    "glibc": Profiler((*HOOKS,), link=("-pg",)),
    "ours": Profiler((*HOOKS,), link=(f"-L{LIBDIR}", "-lmcountmt")),
    "uftrace": Profiler(("pg",), link=("-pg",),
                        launcher=("uftrace", "record", "--no-libcall", "--no-event")),
    "preload": Profiler(env={"LD_PRELOAD": str(PRELOAD)}),
    "gperftools": Profiler(env={"LD_PRELOAD": "libprofiler.so.0", "CPUPROFILE": "cpu.prof",
                                "CPUPROFILE_FREQUENCY": str(RATE)}),
    "perf": Profiler(launcher=("perf", "record", "-g", "-F", RATE, "--no-buildid",
                               "--no-buildid-cache", "--no-bpf-event", "--")),
}


@dataclass(frozen=True)
class Workload:
    """Work comes in units, which the threads share, so a run does the same at any thread count."""

    objects: object  # flags -> object files
    arguments: object  # threads, units -> words
    units: int
    witness: str  # the start of the names of the functions whose calls are known
    calls: object  # threads, units -> how many those are
    few: tuple  # arguments for a run short enough for Valgrind; the last is the amount of work
    link: tuple = ("gcc",)
    slow: dict = field(default_factory=dict)  # (profiler, hook) -> what to divide the units by


def objects_of(*sources):
    return lambda *flags: [compiled(source, "-O2", *flags) for source in sources]


GRID = objects_of("grid_sweep.c", "grid.c")
WORKLOADS = {
    "loop": Workload(
        objects_of("call_loop.c"), lambda threads, units: [threads, units // threads],
        units=16_000_000, witness="leaf", calls=lambda threads, units: units, few=(1, 100_000),
        slow={("glibc", "pg"): 4, ("glibc", "fentry"): 4, ("uftrace", "pg"): 20}),
    "site": Workload(
        GRID, lambda threads, units: [threads, 1, 1000, units // threads],
        units=6400, witness="callee_", calls=lambda threads, units: 1000 * units,
        few=(1, 1, 1000, 4),
        slow={("glibc", "pg"): 100, ("glibc", "fentry"): 100, ("uftrace", "pg"): 10}),
    "arcs": Workload(
        GRID, lambda threads, units: [threads, 100, 1000, units // threads],
        units=64, witness="callee_", calls=lambda threads, units: 100_000 * units,
        few=(1, 100, 1000, 4),
        slow={("uftrace", "pg"): 4}),
    "duktape": Workload(
        duktape_objects, lambda threads, units: [threads, units // threads],
        units=16, witness="duk_js_execute_bytecode", few=(1, 1),
        calls=lambda threads, units: 2000 * units + 2 * threads, link=("gcc", "-lm"),
        slow={("uftrace", "pg"): 8}),
    "eigen": Workload(
        eigen_objects, lambda threads, units: [threads, 256, units],
        units=32, witness="multiply(", calls=lambda threads, units: units, few=(1, 48, 1),
        link=("g++", "-fopenmp"),
        slow={(name, "instrument"): 32 for name in ("empty", "glibc", "ours")}),
    "churn": Workload(
        objects_of(HERE / "churn.c"), lambda threads, units: [threads, units // threads],
        units=1600, witness="task", calls=lambda threads, units: units, few=(),
        slow={("uftrace", "pg"): 10}),
}


def in_parallel(function, items):
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(function, items))


def link(name, objects, profiler, driver=("gcc",)):
    """Link a program in the scratch directory."""
    program = Path(f"{name}-{profiler}").resolve()
    subprocess.run([driver[0], *objects, *PROFILERS[profiler].link, *driver[1:], "-pthread",
                    "-o", program], check=True)
    return program


def build(name, profiler, hook):
    workload = WORKLOADS[name]
    return link(f"{name}-{hook}", workload.objects(*HOOKS.get(hook, ())), profiler, workload.link)


def build_all(variants):
    """A dictionary from each (workload, profiler, hook) to its program."""
    # Each hook needs a compilation of its own, so neighbours in this order do not wait for one.
    ordered = sorted(set(variants), key=lambda variant: (variant[1], variant[0], str(variant[2])))
    return dict(zip(ordered, in_parallel(lambda variant: build(*variant), ordered)))


def many_functions(count, *flags):
    """Objects of a program with COUNT functions of 128 bytes; `app N` calls the first N once.
    Compiling so many would take minutes, so the assembly for one is repeated."""
    template = subprocess.run(
        ["gcc", "-O1", "-fno-asynchronous-unwind-tables", "-fno-ident", *flags, "-S", "-xc", "-",
         "-o", "-"], input="void NAME(void) {}", capture_output=True, text=True, check=True).stdout
    body = template[template.index("\t.text"):template.index("\t.section")]

    def assemble(path):
        lines = [".balign 128\n" + re.sub(r"\.L", f".L{n}_", body).replace("NAME", f"f{n}")
                 for n in range(count)]
        lines += [".section .rodata", ".balign 4", ".globl offsets", "offsets:",
                  *(f".long f{n} - offsets" for n in range(count)),
                  '.section .note.GNU-stack,"",%progbits', ""]
        subprocess.run(["as", "-o", path], input="\n".join(lines), text=True, check=True)

    return [compiled(HERE / "call_each.c", "-O2", *flags),
            cached("functions.o", (body, count), assemble)]


def counted(program, directory, witness):
    """The calls that GNU gprof finds for the functions whose names start with WITNESS."""
    flat = flat_profile(output_of("gprof", "-b", "-p", program, "gmon.out", cwd=directory))
    return sum(calls for name, (_, calls) in flat.items() if name.startswith(witness))


def exactly(calls, program, witness):
    """A check for a trial."""
    def check(directory):
        found = counted(program, directory, witness)
        if found != calls:
            raise Failed(f"{found:,} calls to {witness}, not {calls:,}")
    return check


def wrote(name):
    """A check for a trial: a profiler that did not start would look very cheap."""
    def check(directory):
        if not (directory / name).exists():
            raise Failed(f"no {name}: {(directory / 'stderr').read_text().strip()[:100]}")
    return check


def profiled(name, profiler, program, *arguments, **options):
    """A trial that runs PROGRAM under a profiler."""
    how = PROFILERS[profiler]
    trace = {"preload": "mtgmon.out", "gperftools": "cpu.prof"}.get(profiler)
    options.setdefault("check", trace and wrote(trace))
    # Idle OpenMP threads would otherwise spin, for a time that has nothing to do with the profiler.
    env = {"OMP_WAIT_POLICY": "passive", **how.env}
    return Trial(f"{name}, {profiler}", [*how.launcher, program, *arguments], env=env,
                 ours=profiler in ("ours", "preload"), **options)
