"""Signal stacks are the program's alone, and its handlers run where the kernel would run them."""

import signal

from harness import BUILD, PRELOAD, PROFILED, WORKLOADS
from scenario import PLAIN, STATIC, Scenario, variants

LINKS = {"dynamic": PROFILED, "static": STATIC}
FORTIFIED = "-D_FORTIFY_SOURCE=2"
MODES = ["shared", "reused", "overflows", "no_room", "large", "nested", "pending", "edited",
         "registers", "disarmed"]
GLIBC_MODES = ["switched", "traced", "early"]


class Modes(Scenario):
    def run_modes(self):
        """Run each mode of signal_stacks.c, and yield it."""
        for mode in MODES + GLIBC_MODES * ("musl" not in self.target.cc[0]):
            # qemu 7.2 takes a SIGSEGV that is sent with the kernel's code for a fault of its own.
            if mode == "no_room" and self.target.runner:
                continue
            self.forget_profiles()
            result = self.app(mode, status=-signal.SIGSEGV * (mode == "no_room"), timeout=60)
            self.assertNotIn("mcountmt", result.stderr)
            yield mode


class Handlers(Modes):
    """Every port runs this too."""

    def test_modes(self, *flags):
        self.cc("signal_stacks.c", *(flags or PROFILED), FORTIFIED)
        for mode in self.run_modes():
            report = self.report("app")
            self.assertEqual(report.calls("job"), 1, mode)
            if mode in ("large", "nested"):
                self.assertBurned(report.total_seconds("job"), 0.05)
                self.assertBurned(report.total_seconds("main"), 0.05)


class Native(Modes):
    def test_the_workload_passes_unprofiled(self):
        self.cc("signal_stacks.c", *PLAIN, FORTIFIED)
        self.assertIn("early", list(self.run_modes()))

    def test_static(self):
        Handlers.test_modes(self, *STATIC)

    def test_preloaded(self):
        self.cc("signal_stacks.c", *PLAIN, FORTIFIED)
        for mode in ("shared", "overflows", "large"):
            self.quietly(mode, env={"LD_PRELOAD": PRELOAD})
            self.assertBurned(self.report("app").total_seconds("job"), 0.05)

    @variants(LINKS)
    def test_handler_throws(self, *flags):
        self.cc("handler_throws.cc", *flags, "-fnon-call-exceptions")
        self.quietly()
        self.assertCalls({"crash": 200})

    def test_under_valgrind(self):
        self.need("valgrind")
        self.cc("signal_stacks.c")
        for mode in ("large", "traced"):
            self.assertEqual(self.sh("valgrind", "--quiet", "./app", mode).stderr, "")


class Languages(Scenario):
    """Runtimes that depend on their signal handlers."""

    def preloaded(self, *command, **options):
        result = self.sh(*command, env={"LD_PRELOAD": PRELOAD}, timeout=120, **options)
        self.assertNotIn("mcountmt", result.stderr)
        self.assertIn("mtgmon.out", self.profiles())
        return result

    def test_go(self):
        self.need("go")
        self.sh("go", "build", "-o", "app", WORKLOADS / "faults.go",
                env={"GOCACHE": BUILD / "test-cache/go", "GOPATH": self.dir, "CGO_ENABLED": "1"})
        self.assertEqual(self.preloaded("./app").stdout, "4000 user defined signal 1\n")

    def test_rust(self):
        self.need("rustc")
        self.sh("rustc", "-O", "-o", "app", WORKLOADS / "overflow.rs")
        result = self.preloaded("./app", status=-signal.SIGABRT)
        self.assertRegex(result.stderr, "thread 'deep'.* has overflowed its stack")

    def test_java(self):
        self.need("java", "javac")
        self.sh("javac", "-d", ".", WORKLOADS / "Faults.java")
        self.assertEqual(self.preloaded("java", "Faults").stdout, "200 10\n" * 2)
