"""An OpenMP region or task is put below another only if it cannot have been started elsewhere."""

from scenario import PLAIN, Scenario, variants

PASSIVE = {"OMP_WAIT_POLICY": "passive"}
NOTE = "are started within the regions of several functions"
EXPORTED = "exported | looked_up (merged)"
FUNCTIONS = ("never_runs", "listed", "stored", EXPORTED, "distant",
             "one_spawner", "other_spawner", "spawn")


class RegionCallers(Scenario):
    def build(self, *flags):
        self.cc("region_callers.c", *PLAIN, *flags, "-fopenmp", "-lmcountmt", "-ldl",
                "-Wl,--export-dynamic-symbol=exported")

    def callers_of_job(self, *options):
        lines = self.mtgprof("--format=folded", *options, "app").stdout.splitlines()
        stacks = [line.rpartition(" ")[0].split(";") for line in lines]
        return {tuple(name for name in FUNCTIONS if name in stack)
                for stack in stacks if "job" in stack}

    def has_note(self):
        return any(NOTE in note for note in self.report("app").data["notes"])

    @variants({"pie": [], "fixed_address": ["-fno-pie", "-no-pie"]})
    def test_no_caller_is_invented_without_counts(self, *flags):
        self.build(*flags)
        self.quietly("pointers", env=PASSIVE)
        for options in ([], ["--fold-clones"]):
            self.assertEqual(self.callers_of_job(*options),
                             {("listed",), ("stored",), (EXPORTED,), ("distant",)})

    def test_task_of_several_regions_earns_a_note(self):
        self.build("-pg")
        self.quietly("one", env=PASSIVE)
        self.assertEqual(self.callers_of_job(), {("one_spawner", "spawn")})
        self.assertFalse(self.has_note())
        self.quietly("both", env=PASSIVE)
        self.assertEqual(self.callers_of_job(), {("spawn",)})
        self.assertTrue(self.has_note())
