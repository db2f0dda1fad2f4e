"""Inputs for the fuzzers to start from, made by the real compilers and runtimes.  Each function is
given a scratch directory and yields bytes."""

import shutil
import subprocess

from toolchain import LIBDIR, WORKLOADS

PROFILED = ["-O2", "-pg", "-pthread", f"-L{LIBDIR}", "-lmcountmt"]
# Without libc and padding, nearly every byte of a seed is one that the parser reads.
BARE = ["-O2", "-shared", "-fPIC", "-nostdlib", "-Wl,-z,noseparate-code,-z,norelro",
        "-Wl,-z,max-page-size=16,-z,common-page-size=16"]


def run(directory, *command):
    subprocess.run(command, cwd=directory, check=True, stdout=subprocess.DEVNULL)


def build(directory, compiler, source, *flags):
    run(directory, compiler, "-D_GNU_SOURCE", WORKLOADS / source, *flags, "-o", "object")
    return (directory / "object").read_bytes()


def debug_info(directory):
    source = "fragments.c"
    for flags in (["-gdwarf-2"], ["-gdwarf-3"], ["-gdwarf-4"], ["-gdwarf-5"], ["-g", "-gdwarf64"],
                  ["-g", "-gz"], ["-g", "-gz=zlib-gnu"], ["-g", "-flto"]):
        yield build(directory, "gcc", source, *BARE, *flags)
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
    build(directory, "gcc", "fragments.c", "-O2", "-c")
    for flags in ([], ["-A"]):
        yield subprocess.run(["nm", *flags, "object"], cwd=directory, capture_output=True,
                             check=True).stdout
