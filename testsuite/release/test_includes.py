"""The lint step that keeps dependencies running one way, on a small tree with the real lists."""

import shutil

from harness import SOURCE, Case
from scenario import variants

COPIED = [".ci/lint", ".ci/lint-includes", "Makefile.am", "gmonfmt/local.mk", "runtime/local.mk",
          "reporter/local.mk", "testsuite/local.mk", "testsuite/toolchains/local.mk"]


class Includes(Case):
    def setUp(self):
        super().setUp()
        if not (SOURCE / ".ci").exists():
            self.skipTest("needs a checkout: the tarball has no .ci")
        for name in COPIED:
            (self.dir / name).parent.mkdir(exist_ok=True)
            shutil.copy(SOURCE / name, self.dir / name)

    def plant(self, name, *headers):
        (self.dir / name).parent.mkdir(parents=True, exist_ok=True)
        (self.dir / name).write_text("".join(f'#include "{header}"\n' for header in headers))

    def test_downward_includes_pass(self):
        self.plant("runtime/base/a.c", "arch.h", "gmonfmt/gmon/b.h", "runtime/mcountmt.h")
        self.plant("runtime/unwind/a.c", "runtime/unwind/infer/b.h", "runtime/base/b.h")
        self.plant("runtime/arch/new/arch.h", "runtime/arch/common.h")
        self.plant("runtime/arch/new/hooks.S", "runtime/wrap/b.h")
        self.plant("reporter/main.c", "reporter/export/b.h")
        self.assertEqual(self.sh(".ci/lint-includes").stdout, "")

    @variants({
        "upward": ["runtime/base/a.c", "runtime/thread/b.h", "comes after runtime/base"],
        "from_subfolder": ["runtime/unwind/infer/a.h", "runtime/wrap/b.h", "after runtime/unwind"],
        "top_of_tree": ["reporter/util/a.c", "reporter/run.h", "comes after reporter/util"],
        "port_by_path": ["runtime/wrap/a.c", "runtime/arch/arm/arch.h", "runtime/arch comes after"],
        "port_from_reporter": ["reporter/util/a.c", "arch.h", "reporter may not use runtime"],
        "from_gmonfmt": ["gmonfmt/gmon/a.c", "runtime/base/b.h", "gmonfmt may not use runtime"],
        "from_reporter": ["reporter/view/a.c", "runtime/base/b.h", "reporter may not use runtime"],
        "from_runtime": ["runtime/wrap/a.c", "reporter/util/b.h", "runtime may not use reporter"],
        "unlisted_folder": ["runtime/new/a.c", "runtime/base/b.h", "runtime/new is not listed"]})
    def test_refused(self, name, header, reason):
        self.plant(name, header)
        self.assertRegex(self.sh(".ci/lint-includes", status=1).stdout, f"^{name}:.*{reason}")

    def test_relative_path_is_no_way_round(self):
        self.plant("runtime/thread/b.h")
        self.plant("runtime/base/a.c", "../thread/b.h")
        self.assertIn("runtime/thread comes after", self.sh(".ci/lint-includes", status=1).stdout)

    def test_port_header_may_not_bring_in_a_higher_folder(self):
        self.plant("runtime/base/a.c", "arch.h")
        self.plant("runtime/arch/new/arch.h", "runtime/arch/common.h")
        self.plant("runtime/arch/common.h", "runtime/count/hook.h")
        self.assertIn("arch.h and so runtime/count/hook.h",
                      self.sh(".ci/lint-includes", status=1).stdout)

    def test_lint_runs_the_step(self):
        self.plant("runtime/base/a.S", "runtime/thread/b.h")
        self.assertIn("runtime/base/a.S:1: includes runtime/thread/b.h",
                      self.sh(".ci/lint", "runtime/base/a.S", status=1).stdout)
