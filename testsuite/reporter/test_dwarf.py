"""The DWARF reader gives what `addr2line -i` does, however the debug info was made and stored.

GNU's addr2line is the judge where it can be.  Release 2.40 misnames file 1 of DWARF 5 and reads
no indexed ranges, so LLVM's judges those.  Neither reads all split units, which must instead give
what the same code does unsplit."""

import os
import re
import shutil
from pathlib import Path

from debug_info import DebugInfoCase, listed
from harness import SOURCE, WORKLOADS
from toolchain import compiled

GNU, LLVM = "addr2line", "llvm-addr2line"
CONTAINERS = (WORKLOADS / "containers.cc").read_text().split("\n")
UNITS = [SOURCE / f"reporter/dwarf/{name}.c" for name in ("form", "ranges", "split")]


def comparable(frames, judge):
    """Judges take the outermost name from the symbol table; GNU's may do so for the innermost."""
    if not any(line for _, _, line in frames):
        return []
    unnamed = {len(frames) - 1, 0 if judge == GNU else None}
    return [("" if i in unnamed else name, *place) for i, (name, *place) in enumerate(frames)]


class Comparison(DebugInfoCase):
    def assertSame(self, addresses, ours, theirs):
        wrong = [(hex(at), a, b) for at, a, b in zip(addresses, ours, theirs) if a != b]
        self.assertEqual(wrong[:2], [], f"{len(wrong)} of {len(addresses)} addresses differ")
        self.assertGreater(sum(map(bool, ours)), 1000)
        self.assertGreater(sum(len(frames) > 1 for frames in ours), 50)

    def assertAgrees(self, judge, binary="app"):
        addresses = self.addresses(binary)
        ours, warning = self.ours(binary, addresses)
        self.assertEqual(warning, "")
        self.assertSame(addresses, *([comparable(frames, judge) for frames in answers]
                                     for answers in (ours, self.theirs(binary, addresses, judge))))

    def library(self, compiler, *flags, output="app", units=UNITS):
        """A few units of C, which need no C++ library for their target."""
        self.cc(*units, f"-I{SOURCE}", "-O2", "-fPIC", "-shared", *flags, compiler=compiler,
                output=output)

    def remember(self, binary="app"):
        """Note the answers, for assertUnchanged to compare with once the files are rearranged."""
        self.probes = self.addresses(binary)
        self.expected, warning = self.ours(binary, self.probes)
        self.assertEqual(warning, "")

    def assertUnchanged(self, binary="app", *sysroot):
        answers, warning = self.ours(binary, self.probes, *sysroot)
        self.assertEqual(warning, "")
        self.assertSame(self.probes, answers, self.expected)

    def assertHas(self, section, binary="app"):
        self.assertRegex(self.sh("readelf", "-tW", binary).stdout, section)

    def move(self, source, target):
        (self.dir / target).parent.mkdir(parents=True, exist_ok=True)
        (self.dir / source).rename(self.dir / target)
        return target


class Compilers(Comparison):
    def versions(self, compiler, source, *flags):
        for version in 2, 3, 4, 5:
            with self.subTest(version=version):
                self.cc(source, "-O2", f"-gdwarf-{version}", *flags, compiler=compiler)
                self.assertAgrees(GNU if version < 5 else LLVM)

    def test_gcc(self):
        self.versions("g++", "containers.cc")

    def test_clang(self):
        self.versions("clang++", "containers.cc")

    def test_local_functions_of_gcc_are_qualified(self):
        lambdas = [number for number, text in enumerate(CONTAINERS, 1) if "](int" in text]
        for flag in "-g", "-flto":
            self.cc("containers.cc", "-O2", "-g", flag)
            said = self.sh(self.reader(), "app", input=listed(self.addresses("app"))).stdout
            self.assertEqual(set(re.findall(r"(main::[^|\t]*)\|operator\(\)", said)),
                             {f"main::{{unnamed:{line}}}::" for line in lambdas})
            self.assertIn("(anonymous namespace)::Counter::|add|", said)

    def test_gfortran(self):
        self.versions("gfortran", "stencil.f90", "-fopenmp")

    def test_lto(self):
        self.need("ld.lld")
        for compiler, *flags in (("gcc", "-flto"), ("clang", "-flto", "-fuse-ld=lld"),
                                 ("clang", "-flto=thin", "-fuse-ld=lld")):
            with self.subTest(compiler=compiler, flags=flags):
                self.library(compiler, "-g", *flags, units=[*UNITS, SOURCE / "gmonfmt/base/cursor.c"])
                self.assertAgrees(LLVM)

    def test_other_kinds_of_debug_info(self):
        for compiler, *flags in (("gcc", "-g1"), ("gcc", "-g", "-gdwarf64"),
                                 ("gcc", "-g", "-fdebug-types-section"),
                                 ("clang", "-gline-tables-only"), ("clang", "-g", "-gdwarf64")):
            with self.subTest(compiler=compiler, flags=flags):
                self.library(compiler, *flags)
                self.assertAgrees(LLVM)

    def test_other_targets(self):
        for triple in ("i686-linux-gnu", "arm-linux-gnueabihf", "aarch64-linux-gnu",
                       "riscv64-linux-gnu"):
            for version in 4, 5:
                with self.subTest(triple=triple, version=version):
                    self.library(f"{triple}-gcc", f"-gdwarf-{version}")
                    self.assertAgrees(LLVM)

    def test_big_endian(self):
        self.need("ld.lld")
        self.library("clang", "--target=powerpc-linux-gnu", "-g", "-ffreestanding", "-nostdlib",
                     "-fuse-ld=lld", units=UNITS[:1])
        self.assertAgrees(LLVM)

    def test_code_that_the_linker_discarded(self):
        """Its debug info lies at address 0, where it may overlap the code that was kept."""
        self.need("ld.gold", "ld.lld", "mold")
        lines = [text.split("(")[0] for text in CONTAINERS]
        dropped = range(lines.index("void unused_sort") + 1, lines.index("int main"))
        for version in 4, 5:
            code = compiled("containers.cc", "-O2", f"-gdwarf-{version}", "-ffunction-sections",
                            "-DPADDED")
            for linker in "bfd", "gold", "lld", "mold":
                with self.subTest(version=version, linker=linker):
                    self.cc(code, f"-fuse-ld={linker}", "-Wl,--gc-sections", compiler="g++")
                    answers, warning = self.ours("app", range(0x4000))
                    frames = {frame for frames in answers for frame in frames}
                    self.assertEqual(warning, "")
                    self.assertIn("main", {name for name, _, _ in frames})
                    self.assertFalse([name for name, file, line in frames if "unused" in name
                                      or (file.endswith("containers.cc") and line in dropped)])


class RealPrograms(Comparison):
    def test_duktape(self):
        addresses = self.addresses(self.duktape("-pg", "-pthread"), 20_000)
        ours, warning = self.ours("app", addresses)
        self.assertEqual(warning, "")
        theirs = self.theirs("app", addresses)
        self.assertSame(addresses, *(
            [[(name, line) for name, _, line in comparable(frames, LLVM)] for frames in answers]
            for answers in (ours, theirs)))
        # A few functions, whose code gcc found to be another's, have lines but no entry.
        outermost = [(a[-1][0], b[-1][0]) for a, b in zip(ours, theirs) if a and a[-1][0]]
        self.assertEqual([(a, b) for a, b in outermost if a != b], [])
        self.assertGreater(len(outermost), 0.99 * len(addresses))
        self.assertAgrees(LLVM)

    def test_eigen(self):
        self.eigen("-pg", "-pthread")
        self.assertAgrees(LLVM)

    def test_libc(self):
        """Compressed, found by build ID, part assembly, and with relative directories, which
        both judges join twice."""
        self.need("/usr/share/doc/libc6-dbg")
        libc = self.sh("gcc", "-print-file-name=libc.so.6").stdout.strip()
        addresses = self.addresses(libc)
        ours, warning = self.ours(libc, addresses)
        self.assertEqual(warning, "")
        self.assertSame(addresses, *(
            [[(name, Path(file).name, line) for name, file, line in comparable(frames, GNU)]
             for frames in answers] for answers in (ours, self.theirs(libc, addresses, LLVM))))


class Storage(Comparison):
    def test_compressed_sections(self):
        self.remember(self.duktape("-pg", "-pthread", output="plain"))
        for method, sign in ("zlib-gabi", "ZLIB"), ("zlib-gnu", "zdebug_info"), ("zstd", "ZSTD"):
            with self.subTest(method=method):
                self.sh("objcopy", f"--compress-debug-sections={method}", "plain", "app")
                self.assertHas(sign)
                self.assertUnchanged()

    def test_compressed_sections_of_a_32_bit_object(self):
        self.library("i686-linux-gnu-gcc", "-g", "-gz")
        self.assertHas("ZLIB")
        self.assertAgrees(LLVM)

    def test_split_units(self):
        for compiler, version, packer in (("gcc", 4, "dwp"), ("gcc", 5, None),
                                          ("clang", 4, "llvm-dwp"), ("clang", 5, "llvm-dwp")):
            with self.subTest(compiler=compiler, version=version):
                self.library(compiler, f"-gdwarf-{version}")
                self.assertAgrees(LLVM)
                self.remember()
                self.library(compiler, f"-gdwarf-{version}", "-gsplit-dwarf")
                self.assertUnchanged()
                loose = [path.name for path in self.dir.glob("*.dwo")]
                self.assertEqual(len(loose), len(UNITS))
                for name in "app", *loose:
                    self.move(name, f"moved/{name}")
                self.assertUnchanged("moved/app")
                if packer:
                    self.need(packer)
                    self.move("moved/app", "app")
                    self.sh(packer, "-o", "app.dwp", *(f"moved/{name}" for name in loose))
                    shutil.rmtree(self.dir / "moved")
                    self.assertUnchanged()
                    (self.dir / "app.dwp").unlink()

    def test_split_units_of_another_build_leave_the_lines(self):
        self.library("gcc", "-g", "-gsplit-dwarf")
        self.remember()
        self.move("app", "old")
        self.library("gcc", "-g", "-gsplit-dwarf", "-O0")
        answers, warning = self.ours("old", self.probes)
        self.assertRegex(warning, r"\.dwo: split debug info is missing or from another build")
        self.assertEqual([[place for _, *place in frames] for frames in answers],
                         [[place for _, *place in frames[:1]] for frames in self.expected])

    def test_dwz(self):
        self.need("dwz")
        self.library("gcc", "-g", output="plain")
        self.remember("plain")
        for flags, sign in (((), "debug_info"), (("-m", "common"), "gnu_debugaltlink"),
                            (("-5", "-m", "common"), "debug_sup")):
            with self.subTest(flags=flags):
                for name in "app", "twin":
                    shutil.copy(self.dir / "plain", self.dir / name)
                self.sh("dwz", *flags, "app", "twin")
                self.assertHas(sign)
                self.assertUnchanged()
        (self.dir / "common").unlink()
        self.assertIn("common: shared debug info is missing", self.ours("app", self.probes)[1])

    def separate(self, *flags):
        self.library("gcc", "-g", *flags)
        self.remember()
        self.sh("objcopy", "--only-keep-debug", "app", "app.debug")
        self.sh("objcopy", "--strip-all", "--add-gnu-debuglink=app.debug", "app")

    def test_debug_file_by_build_id(self):
        self.separate("-Wl,--build-id=0x0123456789abcdef")
        self.move("app.debug", "root/usr/lib/debug/.build-id/01/23456789abcdef.debug")
        self.assertEqual(self.ours("app", self.probes), ([[]] * len(self.probes), ""))
        self.assertUnchanged("app", "root")

    def test_debug_file_by_link(self):
        self.separate("-Wl,--build-id=none")
        binary, debug = self.move("app", "root/opt/app"), "app.debug"
        os.symlink(binary, self.dir / "link")
        for place in "opt", "opt/.debug", "usr/lib/debug/opt":
            debug = self.move(debug, f"root/{place}/app.debug")
            self.assertUnchanged(binary, "root")
            self.assertUnchanged("link", "root")

    def test_debug_file_of_another_build(self):
        for style in "none", "sha1":
            self.separate(f"-Wl,--build-id={style}")
            self.library("gcc", "-g", "-O0", f"-Wl,--build-id={style}", output="app.debug")
            answers, warning = self.ours("app", self.probes)
            self.assertFalse(any(answers))
            self.assertIn("app.debug: debug file is damaged or from another build", warning)

    def test_one_name_for_a_header_reached_two_ways(self):
        for directory in "tree/a", "tree/b/c":
            (self.dir / directory).mkdir(parents=True)
        (self.dir / "tree/shared.h").write_text("static int cube(int x) { return x * x * x; }\n")
        for unit, way in ("a/one", "../"), ("b/c/two", ".././..//"):
            (self.dir / f"tree/{unit}.c").write_text(
                f'#include "{way}shared.h"\nint {Path(unit).name}(int x) {{ return cube(x); }}\n')
        for prefix, expected in (self.dir, self.dir), ("/gone", "/gone"), (".", ""), ("..", ".."):
            self.sh("gcc", "-g", "-shared", f"-fdebug-prefix-map={self.dir}={prefix}",
                    "tree/a/one.c", "tree/b/c/two.c", "-o", "app")
            said = self.sh(self.reader(), "app", input=listed(self.addresses("app"))).stdout
            self.assertEqual(set(re.findall(r"cube\|(.*)\|", said)),
                             {os.path.join(expected, "tree/shared.h")})
