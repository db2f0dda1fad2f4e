"""What differs between versions of glibc.  `make toolchains` runs these on old ones too."""

import errno
import os
import re
from collections import defaultdict
from dataclasses import replace

from harness import PRELOAD, PROFILED
from ports import PORTS, Port
from scenario import PLAIN, STATIC, Scenario, each, variants
from toolchain import cached

LINKS = {"dynamic": PROFILED, "static": STATIC}


class Versions(Scenario):
    def wrapped(self):
        table = self.sh("nm", "--defined-only", "--extern-only",
                        self.target.prefix / "lib/libmcountmt.o").stdout
        return {name for _, kind, name in map(str.split, table.splitlines())
                if kind == "W" and not name.startswith("__mcountmt_")}

    def functions_whose_versions_differ(self, *search):
        """dlsym may give the runtime any version of a function that it wraps, and the wrapper takes
        the calls of all.  pthread_kill is left out, as its wrapper tells them apart."""
        wrapped = self.wrapped() - {"pthread_kill"}
        addresses = defaultdict(set)
        for library in ("libc.so.6", "libpthread.so.0", "libdl.so.2", "librt.so.1"):
            path = self.sh(*self.target.cc, *search, f"-print-file-name={library}").stdout.strip()
            table = self.sh("readelf", "--dyn-syms", "--wide", path).stdout
            for address, name in re.findall(r": (\w+) .* \d+ (\w+)@", table):
                if name in wrapped:
                    addresses[library, name].add(address)
        self.assertIn(("libc.so.6", "execve"), addresses)
        return {name for (_, name), found in addresses.items() if len(found) > 1}

    def check_stack_size(self, *flags, **options):
        self.cc("libc_uses.c", *flags)
        self.assertEqual(self.quietly("stack_size", **options).stdout, "64\n")
        self.assertCalls({"job": 1})

    def check_preloaded_stack_size(self):
        preload = self.target.prefix / "lib/libmcountmt-preload.so"
        self.check_stack_size(*PLAIN, "-pg", env={"LD_PRELOAD": str(preload)})


class Native(Versions):
    def test_wrapped_functions_have_one_version(self):
        self.assertEqual(self.functions_whose_versions_differ(), set())

    @variants({f"{name}{suffix}": ["-O2", "-pg", "-Wl,--as-needed", "-lmcountmt", *flags, *more]
               for name, flags in {"dynamic": [], "static": ["-static"]}.items()
               for suffix, more in {"": [], "_with_pthread": ["-pthread"]}.items()})
    def test_stack_size(self, *flags):
        self.check_stack_size(*flags)

    def test_stack_size_preloaded(self):
        self.check_preloaded_stack_size()

    def test_no_wrapper_gives_way_to_the_archives(self):
        table = self.sh("nm", "--defined-only", self.cc("libc_uses.c", *STATIC)).stdout
        at = {name: int(address, 16) for address, _, name in map(str.split, table.splitlines())}
        ours = range(at["__mcountmt_text_start"], at["__mcountmt_text_end"])
        # Red Hat's libpthread.a is one object, whose definitions of these are not weak.
        archive = self.sh(*self.target.cc, "-print-file-name=libpthread.a").stdout.strip()
        is_one_object = self.sh("ar", "t", archive).stdout.split() == ["libpthread.o"]
        lost = {"pthread_kill", "thrd_create"} if is_one_object else set()
        self.assertEqual({name for name in self.wrapped() - lost if at[name] not in ours}, set())

    def test_static_program_that_locks_only_if_threaded(self):
        self.cc("libc_uses.c", *STATIC)
        self.quietly("weak_locks")
        self.assertCalls({"job": 1})

    @variants({"dynamic": [], "static": ["-static"]})
    def test_pthread_kill_of_an_ended_thread(self, *flags):
        self.cc("libc_uses.c", *PLAIN, *flags)
        unprofiled = self.figures("ended_thread")
        self.cc("libc_uses.c", *PROFILED, *flags)
        self.assertEqual(self.figures("ended_thread"), unprofiled)

    def test_pthread_kill_from_an_old_library(self):
        library = self.cc("old_caller.c", "-shared", "-fPIC", "-pthread", output="libold.so")
        self.cc("libc_uses.c", *PLAIN, "-Wl,--no-as-needed", library)
        unprofiled = self.figures("ended_thread")
        self.assertEqual(unprofiled["old"], errno.ESRCH)
        self.assertEqual(self.figures("ended_thread", env={"LD_PRELOAD": str(PRELOAD)}), unprofiled)

    @variants(LINKS)
    def test_fexecve(self, *flags):
        self.cc("libc_uses.c", *flags)
        self.assertEqual(self.quietly("fexecve", "/bin/echo", "ran").stdout, "ran\n")
        self.assertCalls({"job": 1})

    @variants({**LINKS, "unprofiled": PLAIN})
    def test_execvp_searches_as_libc_does(self, *flags):
        self.cc("libc_uses.c", *flags)
        for name, mode in (("closed/script", 0o644), ("open/script", 0o755), ("here", 0o755)):
            (self.dir / name).parent.mkdir(exist_ok=True)
            (self.dir / self.put(name, b'echo "$0" "$@"\n')).chmod(mode)
        for path, file, said in (("absent:here:closed:open", "script", "open/script a b"),
                                 ("absent", "open/script", "open/script a b"),
                                 ("open:", "here", "here a b"),
                                 ("closed:absent", "script", f"errno {errno.EACCES}"),
                                 ("open", "absent", f"errno {errno.ENOENT}"),
                                 ("open", "", f"errno {errno.ENOENT}")):
            self.forget_profiles()
            result = self.quietly("execvp", file, "a", "b", env={"PATH": path})
            self.assertEqual(result.stdout, f"{said}\n", (path, file))


class Ports(Versions):
    @each(*PORTS)
    def test_only_i386_pthread_create_has_versions_that_differ(self, name):
        self.need(*PORTS[name].needs)
        self.target = replace(self.target, cc=(PORTS[name].compiler,))
        self.assertEqual(self.functions_whose_versions_differ(),
                         {"pthread_create"} if name == "i386" else set())


if os.environ.get("TOOLCHAINS_MULTILIB"):  # which Debian cannot install beside cross compilers

    class Multilib(Versions):
        def test_i386(self):
            def write(path):
                path.write_text('#!/bin/sh\nexec gcc -m32 "$@"\n')
                path.chmod(0o755)

            compiler = str(cached("gcc32", "-m32", write))
            self.target = Port("i686-linux-gnu", cc=compiler, flags="-Wno-error").target()
            self.assertEqual(self.functions_whose_versions_differ("-B/lib32"), {"pthread_create"})
            self.check_stack_size(*PROFILED)
            self.check_stack_size(*STATIC)
            self.check_preloaded_stack_size()
