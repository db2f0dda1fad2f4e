"""From a tarball or a clone to a profile, by the routes that users and packagers take."""

import json
import os
import shutil
import tarfile

from harness import LIBDIR, PREFIX, SOURCE, TESTSUITE, WORKLOADS, Case, Report
from scenario import variants
from toolchain import cached, flat_profile

QUICK = {"CFLAGS": "-O0"}  # these tests build the product several times
INSTALLED = {"bin/mtgprof", "include/mcountmt.h", "lib/libmcountmt.a", "lib/libmcountmt.o",
             "lib/libmcountmt-preload.so", "lib/pkgconfig/mcountmt.pc", "share/man/man1/mtgprof.1",
             "share/man/man3/mcountmt.3", "share/man/man5/mtgmon.out.5",
             "share/man/man7/mcountmt.7"}


def files_under(directory):
    return {str(path.relative_to(directory)) for path in directory.rglob("*") if not path.is_dir()}


class Installation(Case):
    def stand_ins(self, script, *names):
        """A directory for PATH in which each of NAMES is SCRIPT."""
        directory = self.dir / "stand-ins"
        directory.mkdir(exist_ok=True)
        for name in names:
            (directory / name).write_text(f"#!/bin/sh\n{script}\n")
            (directory / name).chmod(0o755)
        return directory

    def check_profile(self, prefix, program):
        """PROGRAM is call_loop.c, built for profiling."""
        self.sh(program, 4, 250_000)
        self.assertEqual(self.gprof(program)["leaf"][1], 1_000_000)
        report = Report(json.loads(
            self.sh(prefix / "bin/mtgprof", "--per-thread", "--format=json", program).stdout))
        self.assertEqual(sorted(thread.calls("leaf") for thread in report.threads),
                         [0, *[250_000] * 4])
        (self.dir / "gmon.out").unlink()

    def check_main_job(self, prefix):
        self.assertLessEqual(INSTALLED, files_under(prefix))
        source = WORKLOADS / "call_loop.c"
        self.sh("gcc", "-pg", "-pthread", source, f"-L{prefix}/lib", "-lmcountmt", "-o", "app")
        self.check_profile(prefix, "./app")
        self.sh("gcc", "-pg", "-pthread", source, "-o", "unlinked")
        report = self.sh(prefix / "bin/mtgprof", "-b", "-p", "--run", "--", "./unlinked", 4, 1000)
        self.assertEqual(flat_profile(report.stdout)["leaf"][1], 4000)

    def check_demo(self, screen):
        """SCREEN is all that was printed.  Its last line is a command, which holds a path."""
        *lines, command = screen.splitlines()
        self.assertLess(len(lines), 23, screen)
        self.assertLessEqual(max(map(len, lines)), 80, screen)
        self.assertRegex(screen, r"primes\.c +\d+ calls\n.* -lmcountmt +8000000 calls\n")
        self.assertRegex(screen, r"--scaling.*\nIn .* efficiency")
        self.assertRegex(screen, r"\nbest_lock: .*\n +held by .* longest_in at collatz\.c:")
        self.assertRegex(self.sh("sh", "-c", f"{command} --summary").stdout,
                         r"Verdict:(?s:.*)longest_in")


class Staged(Installation):
    def test_demo(self):
        self.check_demo(self.sh(TESTSUITE / "demo/run.sh", PREFIX).stdout)

    def test_version_is_that_of_the_news(self):
        self.need(SOURCE / "NEWS")
        self.assertEqual(self.mtgprof("--version").stdout.split()[-1],
                         (SOURCE / "NEWS").read_text().split()[1])

    def test_main_job(self):
        self.check_main_job(PREFIX)

    def test_needs_only_libc(self):
        for name in ("bin/mtgprof", "lib/libmcountmt-preload.so"):
            needed = {line.split()[1].partition(".so")[0] for line in
                      self.sh("objdump", "-p", PREFIX / name).stdout.splitlines()
                      if "NEEDED" in line and "ld-linux" not in line}
            self.assertEqual(needed - {"libpthread", "libdl", "librt", "libm"}, {"libc"}, name)

    def test_pkg_config(self):
        self.need("pkg-config")
        env = {"PKG_CONFIG_PATH": str(LIBDIR / "pkgconfig")}
        flags = self.sh("pkg-config", "--cflags", "--libs", "mcountmt", env=env).stdout.split()
        self.sh("gcc", "-pg", "-pthread", "-include", "mcountmt.h", *flags,
                WORKLOADS / "call_loop.c", "-o", "app")
        self.check_profile(PREFIX, "./app")
        version = self.sh("pkg-config", "--modversion", "mcountmt", env=env).stdout.strip()
        self.assertIn(version, self.mtgprof("--version").stdout.split())

    @variants({
        "make": ["make", "make", "make {}", "PROFILE=1", "app"],
        "cmake": ["cmake", "cmake", "cmake -B out {} && cmake --build out", "-DPROFILE=ON",
                  "out/app"],
        "meson": ["meson", "meson", "meson setup out {} && meson compile -C out", "-Dprofile=true",
                  "out/app"],
        "autotools": ["autotools", "autoreconf", "autoreconf -i && ./configure {} && make",
                      "--enable-profile", "app"]})
    def test_recipe(self, recipe, needed, command, option, program):
        self.need(needed, "pkg-config")
        for name, words in (("off", ""), ("on", option)):
            project = self.dir / name
            project.mkdir()
            for path in [*(TESTSUITE / "recipes" / recipe).iterdir(), WORKLOADS / "workload.h"]:
                shutil.copyfile(path, project / path.name)
            shutil.copyfile(WORKLOADS / "call_loop.c", project / "app.c")
            self.sh("sh", "-c", command.format(words), cwd=project,
                    env={"PKG_CONFIG_PATH": str(LIBDIR / "pkgconfig")})
        self.sh(self.dir / "off" / program)
        self.assertFalse((self.dir / "gmon.out").exists())
        self.check_profile(PREFIX, self.dir / "on" / program)


class Release(Installation):
    """These start from the files of the checkout, committed or not."""

    def setUp(self):
        super().setUp()
        self.need("git", SOURCE / ".git", "autoreconf", "automake")
        listed = self.sh("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard",
                         cwd=SOURCE).stdout.split("\0")
        self.files = sorted(name for name in listed if (SOURCE / name).is_file())

    def copy_source(self, tree):
        for name in self.files:
            (tree / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(SOURCE / name, tree / name)
        return tree

    def tarball(self):
        def make(path):
            tree = self.copy_source(self.dir / "maintainer")
            self.sh("sh", "-c", "autoreconf -i && ./configure && make dist", cwd=tree, env=QUICK)
            shutil.move(next(tree.glob("*.tar.gz")), path)
            shutil.rmtree(tree)

        contents = [(name, (SOURCE / name).read_bytes()) for name in self.files]
        return cached("release.tar.gz", contents, make)

    def unpack(self):
        self.sh("tar", "xf", self.tarball())
        return self.dir / f"mcountmt-{self.mtgprof('--version').stdout.split()[-1]}"

    def check_installs(self, tree, build, configure, env):
        """Install from BUILD in both ways, remove TREE, and use what was installed."""
        prefix, staging, scrap = (self.dir / name for name in ("prefix", "staging", "scrap"))
        self.sh(configure, f"--prefix={prefix}", cwd=build, env=env)
        self.sh("make", cwd=build, env=env, timeout=1200)
        for words in ([f"DESTDIR={staging}", "install"], [f"DESTDIR={scrap}", "install"],
                      [f"DESTDIR={scrap}", "uninstall"]):
            self.sh("make", *words, cwd=build, env=env)
        self.assertFalse(prefix.exists())
        self.assertEqual(files_under(scrap), set())
        self.sh("make", "install", cwd=build, env=env)
        shutil.rmtree(tree)
        self.check_main_job(prefix)
        shutil.rmtree(prefix)
        self.check_main_job(staging / prefix.relative_to("/"))

    def test_tarball_holds_every_file_and_no_litter(self):
        with tarfile.open(self.tarball()) as archive:
            packed = {member.name.partition("/")[2] for member in archive if member.isfile()}
        self.assertEqual({name for name in set(self.files) - packed if name[0] != "."}, set())
        self.assertEqual({name for name in packed - set(self.files) if name[:5] != ".aux/"},
                         {"Makefile.in", "aclocal.m4", "configure"})

    def test_install_from_tarball_with_no_autotools(self):
        tree = self.unpack()
        absent = self.stand_ins("exit 127", "autoreconf", "autoconf", "autom4te", "m4", "perl",
                                "python3", "git", "automake", "aclocal")
        self.check_installs(tree, tree, "./configure",
                            {**QUICK, "PATH": f"{absent}:{os.environ['PATH']}"})

    def test_demo_and_install_from_clone(self):
        origin = self.copy_source(self.dir / "origin")
        for words in (["init"], ["add", "--force", "."], ["commit", "--message=Import"]):
            self.sh("git", "-c", "user.name=test", "-c", "user.email=test@localhost", *words,
                    cwd=origin, env={"GIT_CONFIG_GLOBAL": os.devnull})
        self.sh("git", "clone", origin.as_uri(), "clone")
        shutil.rmtree(origin)
        tree = self.dir / "clone"
        self.check_demo(self.sh("sh", "-c", "./bootstrap demo 2>&1", cwd=tree, env=QUICK,
                                timeout=1200).stdout)
        self.assertEqual(self.sh("git", "status", "--porcelain", cwd=tree).stdout, "")
        self.check_installs(tree, tree / "build", "../configure", QUICK)

    def test_distcheck(self):
        """Its `make check` runs one test, since the rest are running around it."""
        tree = self.unpack()
        self.sh("./configure", cwd=tree, env=QUICK)
        said = self.sh("make", "distcheck", "TESTFLAGS=test_release.Staged.test_main_job", cwd=tree,
                       env=QUICK, timeout=1800).stdout
        self.assertIn("\n1 passed, 0 failed\n", said)
        self.assertIn("ready for distribution", said)


class Bootstrap(Installation):
    """On a machine that seems to have no build tools, and whose apt-get is a stand-in."""

    def bootstrap(self, apt_get, *arguments):
        shutil.copy(SOURCE / "bootstrap", self.dir)
        path = self.stand_ins(apt_get, "apt-get")
        self.stand_ins('[ "$1" != -n ] || shift; exec "$@"', "sudo")
        for name in ("cat", "dirname", "env", "id"):
            (path / name).symlink_to(shutil.which(name))
        return self.sh("./bootstrap", *arguments, env={"PATH": str(path)}, status=None)

    def test_installs_missing_tools_and_says_so(self):
        result = self.bootstrap('echo "$@" >>asked', "demo")
        self.assertRegex(result.stderr, "installing gcc .*make .*autoconf automake")
        asked = (self.dir / "asked").read_text()
        self.assertRegex(asked, "update\n.* install .* gcc .*make .*autoconf automake")
        self.assertNotIn("clang", asked)

    def test_tarball_needs_no_autotools(self):
        (self.dir / "configure").touch(mode=0o755)
        said = self.bootstrap("exit 100", "demo").stderr
        self.assertIn("apt-get install gcc", said)
        self.assertNotRegex(said, "autoconf|automake")

    def test_names_what_it_cannot_install(self):
        result = self.bootstrap("exit 100", "demo")
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stderr.splitlines()[-1], "apt-get install gcc .*autoconf automake")
