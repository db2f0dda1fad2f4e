"""In each row of `table`, install the tarball by the README's commands and run the core scenarios.
TOOLCHAINS chooses the rows: ci, all, or names.  A row's files stay in BUILD/toolchains/NAME."""

import os
import re
import shutil

from harness import BUILD, SOURCE, WORKLOADS, Case
from scenario import variants
from toolchain import flat_profile
from toolchains.systems import locked, read_table

SCENARIOS = ["test_counts.Counts.test_threads_race", "test_counts.Counts.test_every_stage_of_life",
             "test_sampling.Seconds.test_long_threads", "test_endings.Endings.test_ending_",
             "test_processes.Fork.", "test_processes.NativeProcesses.test_fork_from",
             "test_release.Staged.test_main_job", "test_libc_versions.Native.",
             "test_objects.Preload.test_registers_survive"]
WALK = "test_walk."  # the README shows gcc's name for an OpenMP region
I386 = "test_libc_versions.Multilib."

ASKED = os.environ.get("TOOLCHAINS", "").split()
ROWS = list(read_table())
assert set(ASKED) <= {"ci", "all", *(row.name for row in ROWS)}, f"TOOLCHAINS: no row in {ASKED}"
CHOSEN = [row for row in ROWS
          if {"all", row.name} & set(ASKED) or (row.in_ci and ASKED in ([], ["ci"]))]


def readme_commands(introduction):
    """The indented lines that follow these words, less the remarks to their right."""
    block = re.search(rf"{introduction}:\n\n((?:    .*\n)+)", (SOURCE / "README").read_text())[1]
    return [line.strip().split("   ")[0] for line in block.splitlines()]


class Systems(Case):
    def enter(self, *commands):
        return self.sh(self.home / "enter", "\n".join(commands), timeout=1800)

    def prepare(self, system):
        if not ASKED:
            self.skipTest("downloads a toolchain; ./bootstrap check --all or make toolchains runs it")
        self.need(*system.needs)
        if system.needs_root and os.geteuid() != 0:
            self.skipTest("needs root")
        system.install()
        self.home = BUILD / "toolchains" / system.name
        shutil.rmtree(self.home, ignore_errors=True)
        (self.home / "source").mkdir(parents=True)
        system.write_entrance(self.home)
        with locked(BUILD / "toolchains/lock"):
            self.sh("make", "-C", BUILD, "dist", "distdir=toolchains-release")
            tarball = (BUILD / "toolchains-release.tar.gz").rename(self.home / "release.tar.gz")
        self.sh("tar", "-xf", tarball, "-C", self.home / "source", "--strip-components=1")

    def check_versions(self, system):
        """The row's programs are made and run by what the table says."""
        shutil.copy(WORKLOADS / "versions.c", self.home)
        said = self.enter("gcc versions.c -o versions", "./versions | tee versions.txt").stdout
        version = system.compiler_version or r"\d+"
        self.assertRegex(said, rf"^{system.compiler} {version}, glibc {re.escape(system.glibc)}\n")

    def check_readme(self):
        install = [line for line in readme_commands("To install") if "autoreconf" not in line]
        built = self.enter("cd source", *install)
        (self.home / "warnings.txt").write_text(built.stderr)
        # More calls than by default, since --scaling refuses a run of a few milliseconds.
        source = (WORKLOADS / "call_loop.c").read_text().replace(": 100000;", ": 50000000;")
        (self.home / "app.c").write_text(source)
        shutil.copy(WORKLOADS / "workload.h", self.home)
        used = self.enter("export PATH=$HOME/.local/bin:$PATH LIBRARY_PATH=$HOME/.local/lib",
                          "gcc -O2 -pthread app.c -o other", *readme_commands("LIBRARY_PATH"))
        by_gprof = used.stdout.partition("Call graph")[0]
        self.assertEqual(flat_profile(by_gprof)["leaf"][1], 200_000_000)
        self.assertIn("leaf", (self.home / "app.html").read_text())

    @variants({re.sub(r"\W", "_", row.name): [row] for row in CHOSEN})
    def test(self, system):
        self.prepare(system)
        self.check_versions(system)
        self.check_readme()
        multilib = "gcc-multilib" in system.packages
        words = [*SCENARIOS, *[WALK] * (system.compiler == "gcc"), *[I386] * multilib]
        said = self.enter("cd source", f"TOOLCHAINS_MULTILIB={'yes' * multilib} python3 "
                          f"testsuite/run.py --jobs=1 --no-skip {' '.join(words)} >../tests.txt ||"
                          " { cat ../tests.txt >&2; exit 1; }", "cat ../tests.txt").stdout
        for word in words:
            self.assertRegex(said, rf"PASS \w+\.{re.escape(word)}")
