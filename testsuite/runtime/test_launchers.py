"""Each rank of a job writes a file of its own, whichever launchers are around it."""

from scenario import Scenario, variants


def step(rank, size):
    return (f"SLURM_JOB_ID=7 SLURM_STEP_ID=0 SLURM_NTASKS={size} SLURM_PROCID={rank} "
            f"SLURM_STEP_NUM_TASKS={size}")


PRTE = "PMIX_NAMESPACE=prterun-host-1@1 PMIX_RANK=#"
SLURM_PMIX = "PMIX_NAMESPACE=slurm.pmix.7.0 PMIX_RANK"
BATCH = "SLURM_JOB_ID=7 SLURM_NTASKS=8 SLURM_PROCID=0"

# Whether the job's size can be known, and the environment of its rank number #.
JOBS = {
    "pals": [False, "PALS_RANKID=#"],
    "alps": [False, "ALPS_APP_PE=#"],
    "flux": [True, "FLUX_TASK_RANK=# FLUX_JOB_SIZE=3"],
    "jsrun": [True, "JSM_NAMESPACE_RANK=# JSM_NAMESPACE_SIZE=3 PMIX_RANK=#"],
    "mvapich": [True, "MV2_COMM_WORLD_RANK=# MV2_COMM_WORLD_SIZE=3 PMI_ID=#"],
    "prterun_in_one_task": [False, f"{PRTE} {step(0, 1)}"],
    "prterun_in_one_task_with_pmi": [False, f"{PRTE} {step(0, 1)} PMI_RANK=0 PMI_SIZE=1"],
    "prterun_on_the_second_node": [False, f"{PRTE} {step(1, 2)}"],
    "other_pmix_in_one_task": [False, f"PMIX_RANK=# {step(0, 1)}"],
    "aprun_in_a_batch_script": [False, f"ALPS_APP_PE=# {BATCH}"],
    "pals_in_a_step_shell": [False, f"PALS_RANKID=# ALPS_APP_PE=0 {step(0, 4)}"],
    "aprun_in_a_step_shell": [False, f"ALPS_APP_PE=# PALS_RANKID=0 {step(0, 4)}"],
    "flux_in_jsrun": [True, "FLUX_TASK_RANK=# FLUX_JOB_SIZE=3 JSM_NAMESPACE_RANK=1 "
                      "JSM_NAMESPACE_SIZE=2"],
    "srun_with_pmix": [True, f"{SLURM_PMIX}=# {step('#', 3)}"],
    "srun_on_a_cray": [True, f"PALS_RANKID=# {step('#', 3)}"],
    "mpiexec_of_one_in_each_task": [True, f"PMI_RANK=0 PMI_SIZE=1 {step('#', 3)}"],
}
SINGLE = {
    "srun_with_pmix": [f"{SLURM_PMIX}=0 {step(0, 1)}"],
    "srun_on_a_cray": [f"PALS_RANKID=0 {step(0, 1)}"],
    "open_mpi": [f"OMPI_COMM_WORLD_RANK=0 OMPI_COMM_WORLD_SIZE=1 {PRTE} {BATCH}"],
    "flux": ["FLUX_TASK_RANK=0 FLUX_JOB_SIZE=1"],
}


class Launchers(Scenario):
    def setUp(self):
        super().setUp()
        self.cc("call_loop.c")

    def run_rank(self, settings, rank):
        words = settings.replace("#", str(rank)).split()
        self.quietly(1, 10 + rank, env=dict(word.split("=") for word in words))

    @variants(JOBS)
    def test_three_ranks(self, sized, settings):
        files = [f"gmon.out.r{rank}" for rank in range(3)]
        for rank, name in enumerate(files):
            self.run_rank(settings, rank)
            self.assertEqual(self.report("app", name).calls("leaf"), 10 + rank)
        self.assertEqual(self.profiles(), files + [f"mt{name}" for name in files])
        notes = self.report("app", *files[:2]).data["notes"]
        self.assertEqual(sum("3 ranks" in note for note in notes), sized, notes)

    @variants(SINGLE)
    def test_one_rank(self, settings):
        self.run_rank(settings, 0)
        self.assertEqual(self.profiles(), ["gmon.out", "mtgmon.out"])
