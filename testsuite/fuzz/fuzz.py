"""Fuzz the parsers with libFuzzer, under ASan and UBSan.  Each target's corpus, log and findings
are kept.  To repeat a finding, give its file to the program whose path begins the log."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.append(str(Path(__file__).resolve().parent.parent / "lib"))

import seeds
from toolchain import BUILD, SOURCE, TESTSUITE, cached, port_directory, sources

SANITIZE = ["-fsanitize=fuzzer,address,undefined", "-fno-sanitize-recover=all"]
COMPILE = ["clang", "-std=gnu11", "-O1", "-g", "-D_GNU_SOURCE", f"-I{SOURCE}",
           f"-I{port_directory()}", *SANITIZE]
# No input is larger than max_len, so going past these is out of proportion to it.
LIMITS = ["-max_len=131072", "-malloc_limit_mb=256", "-rss_limit_mb=2048", "-timeout=20"]

# Not pages.c, whose mappings would hide overruns, leaks and large requests.
ON_THE_HEAP = [*sources("gmonfmt/", without=["gmonfmt/base/pages.c"]),
               TESTSUITE / "unit/heap_pages.c"]
UTILITIES = sources("reporter/util/", without=["reporter/util/demangle.c", "reporter/util/mapped.c"])


@dataclass(frozen=True)
class Target:
    sources: list  # beside NAME.c of this directory
    seeds: object  # scratch directory -> inputs
    flags: tuple = ()


def unwinder(port, compiler):
    """Every port's unwind_port.h has the same guard, so the one included first prevails."""
    shared = sources("runtime/unwind/", "runtime/objects/object_image.c",
                     "runtime/objects/safe_read.c", "runtime/base/filters.c", "gmonfmt/base/",
                     without=[f"runtime/unwind/{name}.c"
                              for name in ("eh_index", "infer/recover", "unwind", "walk")])
    # make lists only the port that it was configured for.
    folder = SOURCE / "runtime/arch" / port
    decoders = [folder / name for name in ("unwind_decode.c", "unwind_exidx.c")]
    return Target([*shared, *filter(Path.exists, decoders)],
                  lambda directory: seeds.unwind_tables(directory, compiler),
                  ("-include", folder / "unwind_port.h"))


TARGETS = {
    "gmon": Target(ON_THE_HEAP, seeds.gmon_files),
    "companion": Target(ON_THE_HEAP, seeds.companions),
    "elf": Target(ON_THE_HEAP, seeds.objects),
    "dwarf": Target([*UTILITIES, *sources("gmonfmt/", "reporter/dwarf/",
                                          "reporter/util/mapped.c")], seeds.debug_info),
    "symspec": Target([*UTILITIES, *sources("gmonfmt/", "reporter/options/symspec.c",
                                            "reporter/input/listing.c", "reporter/input/perf_map.c",
                                            "reporter/callgraph/")],
                      seeds.symspecs),
    "unwind": unwinder(port_directory().name, "gcc"),
    "unwind_aarch64": unwinder("aarch64", "aarch64-linux-gnu-gcc"),
    "unwind_arm": unwinder("arm", "arm-linux-gnueabihf-gcc"),
    "unwind_riscv64": unwinder("riscv64", "riscv64-linux-gnu-gcc"),
}


def instrumented(source, flags):
    command = [*COMPILE, *flags, source]
    text = subprocess.run([*command, "-E"], capture_output=True, check=True).stdout
    return cached(source.stem + ".o", (command, text),
                  lambda path: subprocess.run([*command, "-c", "-o", path], check=True))


def build(name):
    objects = [instrumented(path, TARGETS[name].flags)
               for path in (TESTSUITE / "fuzz" / f"{name}.c", *TARGETS[name].sources)]
    link = ["clang", *SANITIZE, *objects]
    return cached(name, objects, lambda path: subprocess.run([*link, "-o", path], check=True))


@dataclass
class Outcome:
    clean: bool
    runs: int
    edges: int  # the coverage reached
    log: str


def fuzz(name, directory, *flags):
    """Run one target with libFuzzer's FLAGS, adding to the corpus under DIRECTORY."""
    program, corpus = build(name), directory / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        for number, data in enumerate(TARGETS[name].seeds(Path(scratch))):
            (corpus / f"seed-{number}").write_bytes(data)
    with open(directory / "log", "w", encoding="utf-8") as log:
        print(program, file=log, flush=True)
        status = subprocess.run([program, *LIMITS, "-close_fd_mask=3", *flags, corpus],
                                cwd=directory, stdout=log, stderr=log, check=False).returncode
    log = (directory / "log").read_text(errors="replace")
    runs, edges = [(0, 0), *re.findall(r"(?m)^#(\d+)\s.* cov: (\d+)", log)][-1]
    return Outcome(status == 0, int(runs), int(edges), log)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", default=600, type=int, help="for each target (default 600)")
    parser.add_argument("--runs", type=int, help="stop after so many inputs, from a fixed seed")
    parser.add_argument("--into", default=BUILD / "fuzz", type=Path, help="default BUILD/fuzz")
    parser.add_argument("--jobs", default=os.cpu_count(), type=int, help="targets at once")
    parser.add_argument("targets", nargs="*", help=f"any of {', '.join(TARGETS)} (default all)")
    options = parser.parse_intermixed_args()
    if set(options.targets) - set(TARGETS):
        parser.error(f"the targets are {', '.join(TARGETS)}")
    if options.seconds < 1:
        parser.error("--seconds must be at least 1")
    if not shutil.which("clang"):
        parser.error("needs clang and its runtime (Debian: clang libclang-rt-dev)")
    flags = ([f"-runs={options.runs}", "-seed=1"] if options.runs else
             [f"-max_total_time={options.seconds}"])

    def run(name):
        directory = options.into.resolve() / name
        outcome = fuzz(name, directory, *flags)
        if outcome.clean:
            print(f"PASS {name}: {outcome.runs:,} inputs, {outcome.edges:,} edges", flush=True)
        else:
            print(f"FAIL {name}: see {directory}\n{outcome.log[-1900:]}", flush=True)
        return outcome.clean

    with ThreadPoolExecutor(options.jobs) as pool:
        return not all(list(pool.map(run, options.targets or TARGETS)))


if __name__ == "__main__":
    sys.exit(main())
