"""Plugins that link the runtime take nothing from libc's small reserve of static TLS."""

import platform

from harness import PRELOAD, PROFILED
from scenario import PLAIN, Scenario, variants

PLUGIN = ["-O2", "-fPIC", "-shared", "-pg", "-lmcountmt"]


class PluginTls(Scenario):
    def copies(self, count, own_tls=1, preload=True):
        library = self.cc("many_plugins.c", *PLUGIN, "-DPLUGIN", f"-DOWN_TLS={own_tls}",
                          output="first.so")
        code = library.read_bytes() if preload else self.without_preload(library)
        return [self.put(f"lib{number}.so", code) for number in range(1, count + 1)]

    def without_preload(self, library):
        """The library's bytes, as on a machine where the package is not installed."""
        code, path = library.read_bytes(), bytes(PRELOAD)
        self.assertIn(path, code)
        return code.replace(path, path[:-2] + b"no")

    def check(self, plugins, threads):
        report = self.report("--per-thread", "app")
        self.assertEqual({row["object"]: row["calls"] for row in report.data["functions"]
                          if row["name"] == "step"},
                         {name: 2 * number for number, name in enumerate(plugins, 1)})
        self.assertEqual(sum(thread.calls("step") > 0 for thread in report.threads), threads)

    def load(self, plugins):
        return self.app(*(self.dir / name for name in plugins)).stderr

    @variants({"profiled_host": PROFILED, "plain_host": PLAIN})
    def test_a_hundred(self, *flags):
        self.cc("many_plugins.c", *flags)
        plugins = self.copies(100)
        self.assertEqual(self.load(plugins), "")
        self.check(plugins, threads=2)

    def test_a_hundred_with_nothing_installed(self):
        if platform.machine() not in ("x86_64", "i686", "aarch64"):
            self.skipTest("needs TLS descriptors")
        self.cc("many_plugins.c", *PLAIN)
        plugins = self.copies(100, preload=False)
        self.assertEqual(self.load(plugins), "")
        self.check(plugins, threads=2)

    def test_much_tls_of_their_own(self):
        self.cc("many_plugins.c", *PLAIN)
        plugins = self.copies(3, own_tls=100_000)
        self.assertEqual(self.load(plugins), "")
        self.check(plugins, threads=2)

    def test_with_no_static_tls_at_all_calls_are_still_exact(self):
        self.cc("many_plugins.c", *PLAIN)
        plugins = self.copies(3, own_tls=100_000, preload=False)
        self.assertOneLine(self.load(plugins), "calls are counted but nothing is timed")
        self.check(plugins, threads=1)
