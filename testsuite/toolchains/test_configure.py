"""configure refuses a system that is too old, and says what it needs."""

import os

from harness import SOURCE, Case
from scenario import variants
from toolchains.systems import write_script


class Refusals(Case):
    def refusal(self, *arguments, **options):
        if (SOURCE / "config.status").exists():
            self.skipTest("needs a source tree that is not itself configured")
        said = self.sh(SOURCE / "configure", "--disable-dependency-tracking", *arguments, status=1,
                       **options).stderr
        self.assertFalse((self.dir / "Makefile").exists())
        return said

    @variants({"gcc": ["-U__clang__ -U__GNUC__ -D__GNUC__=7"],
               "clang": ["-U__clang_major__ -D__clang__ -D__clang_major__=13"]})
    def test_compiler(self, flags):
        self.assertIn("not gcc 8 or later, nor clang 14", self.refusal(f"CPPFLAGS={flags}"))

    def test_libc(self):
        self.put("limits.h", b"#include_next <limits.h>\n"
                             b"#undef __GLIBC_MINOR__\n#define __GLIBC_MINOR__ 16\n")
        self.assertIn("not glibc 2.17 or later", self.refusal(f"CPPFLAGS=-isystem {self.dir}"))

    def test_kernel(self):
        write_script(self.dir / "uname", '[ "$1" != -r ] || exec echo 3.9.11-1.el6\n'
                                         'exec /bin/uname "$@"')
        self.assertIn("runs Linux 3.9.11-1.el6, and mcountmt needs 3.10",
                      self.refusal(env={"PATH": f"{self.dir}:{os.environ['PATH']}"}))
