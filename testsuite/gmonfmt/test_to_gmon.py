"""gmon.out is the companion as GNU gprof can take it.  The runs here are made up, so every figure
is exact; test_attribution.py has the real ones."""

import random
from collections import Counter

from encoders import MS, OVERHEAD as IN_RUNTIME, Arc, Thread, place
from gmonfmt_case import (BUCKETS, OUTSIDE, OVERHEAD, UNNAMED, FormatCase, exported, function, local,
                          on_each_machine)
from scenario import variants

LIBRARY, LIBRARY_TOO = place(0x1000, 2), place(0x2000, 2)


class Projection(FormatCase):
    def program(self, *files, **options):
        self.assemble(*files, exported(*BUCKETS), **options)

    def inside(self, name, offset=8):
        return place(self.at[name] + offset) if isinstance(name, str) else name

    def thread(self, *stacks, calls=()):
        """A second on each of STACKS, and CALLS of (caller, callee, count), all by name."""
        thread = Thread(arcs=[Arc(count, self.inside(caller), self.inside(callee))
                              for caller, callee, count in calls])
        for stack in stacks:
            thread.sample(*map(self.inside, stack), ms=1000)
        return thread


class Fragments(Projection):
    @on_each_machine()
    def test_each_goes_to_its_parent(self, machine):
        self.machine = machine
        for name in "f", "_ZN6solver5relaxEPdm", "__solver_MOD_relax":
            pieces = [name + suffix for suffix in (".part.0", ".cold", "._omp_fn.0", ".isra.0")]
            self.program(exported("main", name) + "".join(
                exported(f"idle{number}") + local(piece) for number, piece in enumerate(pieces)))
            part, cold, region, clone = pieces
            self.to_gmon(self.thread(*([piece] for piece in pieces), [name], calls=[
                ("main", name, 5), (name, part, 4), (LIBRARY, region, 8),
                (self.inside("main", 16), clone, 20), (cold, "main", 1)]))
            self.assertEqual(self.flat(), {name: (5, 25), "main": (0, 1)})
            graph = self.sh(machine.gprof, "-bq", "--no-demangle", "app").stdout
            self.assertRegex(graph, rf" 25 +{name} ", "entering a fragment is no recursion")

    def test_part_entered_from_an_inlined_test_is_a_call(self):
        self.program(exported("main", "f", "idle") + local("f.part.0"))
        self.to_gmon(self.thread(["main", "f.part.0"], calls=[("main", "f.part.0", 7)]))
        self.assertEqual(self.flat(), {"f": (1, 7)})

    def test_jump_to_a_part_is_no_second_call(self):
        self.program(exported("main", "f", "idle") + local("f.part.0"))
        self.to_gmon(self.thread(calls=[("main", "f", 9), ("main", "f.part.0", 7)]))
        self.assertEqual(self.flat(), {"f": (0, 9)})

    def test_without_a_parent_never_a_neighbour(self):
        self.program(exported("main", "idle") + local("gone.isra.0", "gone.cold") +
                     exported("idle_too") + ".skip 64\n")
        self.to_gmon(self.thread(["gone.isra.0"], ["gone.cold"], [self.inside("idle_too", 100)],
                                 calls=[("main", "gone.isra.0", 3), ("gone.cold", "main", 2)]))
        self.assertEqual(self.flat(), {UNNAMED: (3, 3), "main": (0, 2)})

    def test_static_functions_of_one_name_keep_their_own(self):
        for ran, last in enumerate(["first_end", "second_end"]):
            self.program(*(local("f", "f.cold") + exported(end) for end in ("first_end", "second_end")))
            self.to_gmon(self.thread([self.inside(last, -8)]))
            bins = [line for line in self.inspect("gmon", "gmon.out") if line[0] == "bin"]
            self.assertEqual(bins, [("bin", (64 + 192 * ran) // 2, 1000)])

    def test_no_function_that_never_ran(self):
        """Functions of any size, at odd addresses too, sampled in their first and last bytes."""
        for seed, bulk in enumerate([16, 16, 16, 1 << 20]):
            dice = random.Random(seed)
            sizes = {f"f{number}{suffix}": dice.choice([1, 2, 3, 5, 8, 33])
                     for number in range(60) for suffix in ("", ".cold")}
            self.program(function("bulk", size=bulk), "".join(
                function(name, size=sizes[name]) for name in dice.sample(list(sizes), len(sizes))) +
                ".p2align 4\n")
            ran = dice.sample(list(sizes), 40)
            self.to_gmon(self.thread(*([self.inside(name, offset)] for name in ran
                                       for offset in (0, sizes[name] - 1))))
            flat, due = self.flat(), Counter(name.split(".")[0] for name in ran * 2)
            self.assertEqual(sum(seconds for seconds, _ in flat.values()), 80)
            self.assertLessEqual(set(flat), {*due, UNNAMED})
            roomy = [name for name in due if sizes[name] >= 8]
            self.assertEqual([flat[name][0] for name in roomy], [due[name] for name in roomy])

    def test_call_that_is_a_last_instruction(self):
        self.program(exported("main", "idle", "fatal"))
        self.to_gmon(self.thread(calls=[(self.inside("idle", 0), "fatal", 1)]))
        self.assertNotIn("idle", self.sh("gprof", "-b", "app").stdout)
        self.assertEqual(self.inspect("calls", "image", "app"), [("main", "fatal", 1)])


class NamelessRegions(Projection):
    """clang's, for libomp, whose names say nothing of their function."""

    @variants({name.split("-")[0]: [name, flags] for name, *flags in (
        ("gcc", "-fPIE", "-pie"), ("clang", "-fno-pie", "-no-pie"), ("i686-linux-gnu-gcc",),
        ("aarch64-linux-gnu-gcc",), ("arm-linux-gnueabihf-gcc",), ("riscv64-linux-gnu-gcc",))})
    def test_code_tells_the_holder(self, compiler, flags):
        (self.dir / "regions.c").write_text("void fork_call(void (*region)(void)) { region(); }\n" +
                                            "".join(f"""
            static void region_{name}(void) __asm__(".omp_outlined..{name}");
            static void region_{name}(void) {{}}
            void {name}(void) {{ fork_call(region_{name}); }}""" for name in ("relax", "main")))
        self.cc(self.dir / "regions.c", "-O1", "-fno-inline", *flags, compiler=compiler)
        self.assertEqual({symbol.name: symbol.parent for symbol in self.symbols("app")
                          if symbol.kind == "region"},
                         {".omp_outlined..relax": "relax", ".omp_outlined..main": "main"})

    def test_stack_of_a_later_thread_tells_the_holder(self):
        self.program(exported("main", "relax", "idle") + local(".omp_outlined."))
        worker = self.thread([LIBRARY, ".omp_outlined."], calls=[(LIBRARY, ".omp_outlined.", 1)])
        self.to_gmon(worker)
        self.assertEqual(self.flat(), {UNNAMED: (1, 0)})
        self.to_gmon(worker, self.thread(["main", "relax", LIBRARY, ".omp_outlined."]))
        self.assertEqual(self.flat(), {"relax": (2, 0)})


class Buckets(Projection):
    def mixed_run(self):
        thread = self.thread(
            ["main", "sorts", LIBRARY, LIBRARY_TOO], ["main", "sorts", LIBRARY, "compare", LIBRARY],
            [LIBRARY, LIBRARY_TOO], ["sorts.cold"],
            calls=[(LIBRARY, "main", 1), (LIBRARY, "compare", 50), ("main", LIBRARY_TOO, 9)])
        thread.sample(self.inside("sorts"), 0, ms=100, kind=IN_RUNTIME)
        thread.handler_ns, thread.cpu_ns = 200 * MS, thread.cpu_ns + 200 * MS
        return thread

    CODE = exported("main", "sorts", "compare", "idle") + local("sorts.cold")

    def test_time_and_calls_outside_the_executable(self):
        self.program(self.CODE)
        self.to_gmon(self.mixed_run(), Thread(cpu_ns=500 * MS), runtime_ns=400 * MS,
                     cpu_ns=5450 * MS)
        self.assertEqual(self.flat(), {"sorts": (2, 0), "compare": (1, 50), "main": (0, 1),
                                       OUTSIDE: (1.75, 0), OVERHEAD: (0.7, 0)})

    def test_preloaded_runtime_has_none(self):
        self.assemble(self.CODE)
        self.to_gmon(self.mixed_run())
        self.assertEqual(self.flat(), {"sorts": (2, 0), "compare": (1, 0)})

    def test_raw_keeps_true_addresses(self):
        self.program(self.CODE)
        self.to_gmon(self.mixed_run(), raw=True)
        self.assertEqual(self.flat(), {"idle": (1, 0), OVERHEAD: (0.3, 0)})
        cold = (self.at["sorts.cold"] + 8 - self.at["_start"]) // 2
        self.assertIn(("bin", cold, 1000), self.inspect("gmon", "gmon.out"))

    def test_stub_goes_to_its_call_site(self):
        self.cc("fragments.c", "-O2")
        self.at = {symbol.name: symbol.address for symbol in self.symbols("app")}
        self.at.update(_start=min(self.at.values()), the_end=max(self.at.values()))
        self.to_gmon(self.thread(["main", "unlikely_branch", self.inside("clock_gettime@plt", 0)]))
        self.assertEqual(self.flat(), {"unlikely_branch": (1, 0)})

    def test_runs_of_one_program_can_be_summed(self):
        self.program(self.CODE)
        self.to_gmon(self.thread(["main"]))
        (self.dir / "gmon.out").rename(self.dir / "first")
        self.to_gmon(self.thread(["compare"], ["main"]))
        self.assertEqual(self.gprof("app", "first", "gmon.out"), {"main": (2, 0), "compare": (1, 0)})

    def test_each_allocation_may_fail(self):
        self.program(self.CODE + local("sorts.part.0", ".omp_outlined."))
        thread = self.mixed_run()
        thread.arcs += [Arc(1, self.inside("main"), self.inside("sorts.part.0")),
                        Arc(1, self.inside("main"), self.inside("sorts", 0), self.inside("sorts"))]
        self.to_gmon(thread, Thread().sample(self.inside("main"), ms=1))
        (allocations,) = self.damage("memory", "image", "app")
        self.assertGreater(allocations, 15)


class Calls(Projection):
    def resolve(self, *arcs):
        self.program(exported("main", "host", "small", "leaf"))
        self.to_gmon(Thread(arcs=[Arc(count, *(self.inside(*where) for where in rest))
                                  for count, *rest in arcs]))
        return self.inspect("calls", "image", "app")

    def test_both_hooks_count_once(self):
        self.assertEqual(self.resolve((3, ["main"], ["leaf", 4]), (3, ["main"], ["leaf", 0], ["leaf"])),
                         [("main", "leaf", 3)])

    def test_inlined_function_calls_and_is_called(self):
        copy = ["host", 20]
        self.assertEqual(self.resolve((1, ["main"], ["host", 0], ["host"]),
                                      (5, ["main"], ["small", 0], copy, ["host"]),
                                      (7, ["host", 30], ["leaf", 0], ["leaf"], copy),
                                      (2, ["main", 30], ["leaf", 0], ["leaf"], copy)),
                         [("main", "host", 1), ("host", "small", 5, "inlined"),
                          ("small", "leaf", 7), ("main", "leaf", 2)])
        self.assertEqual(self.flat(), {"host": (0, 1), "small": (0, 5), "leaf": (0, 9)})
