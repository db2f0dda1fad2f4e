"""Installing a row deletes only what an earlier installation made."""

from unittest import mock

from harness import Case
from toolchains import systems


class StandIn(systems.System):
    """Its one package is a command."""

    def installer(self):
        return self.packages


class Cache(Case):
    def install(self, command):
        with mock.patch.object(systems, "CACHE", self.dir):
            StandIn("clang", False, "clang", "", "2.34", (command,)).install()

    def test_directory_of_the_user_is_spared(self):
        (self.dir / "clang").mkdir()
        self.put("clang/precious")
        with self.assertRaisesRegex(RuntimeError, "clang is in the way"):
            self.install("true")
        self.assertEqual([path.name for path in (self.dir / "clang").iterdir()], ["precious"])

    def test_failed_installation_is_replaced_and_a_whole_one_kept(self):
        with self.assertRaisesRegex(RuntimeError, "cannot install clang"):
            self.install("false")
        self.put("clang/half")
        self.install("true")
        self.assertFalse((self.dir / "clang/half").exists())
        self.put("clang/whole")
        self.install("true")
        self.assertTrue((self.dir / "clang/whole").exists())
