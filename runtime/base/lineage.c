#include "runtime/base/lineage.h"

#include "gmonfmt/companion/companion_wire.h"
#include "gmonfmt/companion/spool.h"
#include "runtime/base/proc_file.h"
#include "runtime/base/settings.h"
#include "runtime/base/sys.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <time.h>

enum {
    /* The kernel keeps the signal number of a timer that sends none, and does not check it.  */
    RUN_TIMER_MARK = 0x6d74676d,
    MOST_ANCESTORS = 256,
    KEY_SIZE = 512
};

struct lineage lineage;
static uint64_t birth; /* 0 until it has been read */

/* For a variable that gives a rank, those that name the launch alike on every host.  */
static const struct {
    const char *rank;
    const char *launch;
    const char *within; /* NULL if LAUNCH is enough */
} launches[] = {
    {"OMPI_COMM_WORLD_RANK", "PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports"},
    {"OMPI_COMM_WORLD_RANK", "OMPI_MCA_ess_base_jobid", NULL},
    {"PMIX_RANK", "PMIX_NAMESPACE", NULL},
    {"MV2_COMM_WORLD_RANK", "MPIRUN_ID", NULL},
    {"PMI_RANK", "PMI_JOBID", NULL},
    {"PMI_RANK", "I_MPI_HYDRA_UUID", NULL},
    {"FLUX_TASK_RANK", "FLUX_JOB_ID", NULL},
    {"JSM_NAMESPACE_RANK", "PMIX_NAMESPACE", NULL},
    {"SLURM_PROCID", "SLURM_STEP_ID", "SLURM_JOB_ID"},
    {"PALS_RANKID", "PALS_APID", NULL},
    {"ALPS_APP_PE", "ALPS_APP_ID", NULL},
};

/* 32 bits, which is all that a timer holds on some machines, and never zero.  */
static uint32_t run_of_key(const char *key)
{
    uint32_t run = (uint32_t)companion_checksum((const uint8_t *)key, strlen(key));
    return run ? run : 1;
}

/* The run that process PID began.  It comes out the same after an exec.  */
static uint32_t run_of_process(int pid, uint64_t its_birth)
{
    struct text key = TEXT_OF_SIZE(KEY_SIZE);
    proc_find("/proc/sys/kernel/random/boot_id", '\n', "", &key);
    const uint64_t numbers[] = {(uint64_t)pid, its_birth ? its_birth : lineage.start_ns,
                                settings.job_size};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        text_add(&key, " ");
        text_add_number(&key, numbers[i]);
    }
    return run_of_key(key.string);
}

/* The run that process PID has announced, or 0.  */
static uint32_t announced_run(int pid)
{
    struct text path = TEXT_OF_SIZE(64);
    struct text start = TEXT_OF_SIZE(32);
    struct text value = TEXT_OF_SIZE(32);
    proc_path(&path, pid, "timers");
    text_add(&start, "signal: ");
    text_add_number(&start, RUN_TIMER_MARK);
    text_add(&start, "/");
    proc_find(path.string, '\n', start.string, &value);
    const char *digits = value.string;
    uint64_t run = 0;
    return text_parse_number(&digits, 16, &run) ? (uint32_t)run : 0;
}

static bool works_here(int pid)
{
    struct text path = TEXT_OF_SIZE(64);
    proc_path(&path, pid, "cwd/.");
    struct sys_status there = sys_status(AT_FDCWD, path.string), here = sys_status(AT_FDCWD, ".");
    return there.mode && there.inode == here.inode && there.device == here.device;
}

/* Whether process PID started with our rank, as a wrapper script does and a launcher does not.  */
static bool has_our_rank(int pid)
{
    struct text path = TEXT_OF_SIZE(64);
    struct text start = TEXT_OF_SIZE(64);
    struct text value = TEXT_OF_SIZE(32);
    proc_path(&path, pid, "environ");
    text_add(&start, settings.rank_variable);
    text_add(&start, "=");
    return proc_find(path.string, '\0', start.string, &value) &&
           strcmp(value.string, settings_variable(settings.rank_variable)) == 0;
}

static bool name_launch_by_variables(struct text *key)
{
    for (size_t i = 0; i < sizeof launches / sizeof *launches; i++) {
        const char *launch = settings_variable(launches[i].launch);
        if (!launch || strcmp(launches[i].rank, settings.rank_variable) != 0)
            continue;
        const char *within = launches[i].within ? settings_variable(launches[i].within) : NULL;
        text_add(key, launch);
        text_add(key, " ");
        text_add(key, within ? within : "");
        return true;
    }
    return false;
}

/* The run of all the ranks that LAUNCHER and its peers on other hosts have started.  */
static uint32_t run_of_launch(int launcher)
{
    struct text key = TEXT_OF_SIZE(KEY_SIZE);
    struct text path = TEXT_OF_SIZE(64);
    proc_path(&path, launcher, "cmdline");
    /* MPICH names the launch in no variable, but tells each host's proxy where mpiexec listens.  */
    if (proc_find(path.string, '\0', "--control-port", &key)) {
        /* A site may fix the port.  A smaller launch must not pass for the rest of a larger.  */
        text_add(&key, " ");
        text_add_number(&key, settings.job_size);
        return run_of_key(key.string);
    }
    if (name_launch_by_variables(&key))
        return run_of_key(key.string);
    uint32_t run = announced_run(launcher);
    return run ? run : run_of_process(launcher, proc_stat(launcher).birth);
}

static uint32_t find_run(int pid, int parent)
{
    uint32_t run = 0;
    int ancestor = parent;
    for (int depth = 0; ancestor > 0 && depth < MOST_ANCESTORS; depth++) {
        if (settings.one_of_many && !has_our_rank(ancestor))
            break;
        uint32_t announced = announced_run(ancestor);
        lineage.beside_ancestor |= announced && works_here(ancestor);
        run = run ? run : announced;
        ancestor = proc_stat(ancestor).parent;
    }
    return run ? run : settings.one_of_many ? run_of_launch(ancestor) : run_of_process(pid, birth);
}

static void note_start(void)
{
    lineage.start_ns = sys_clock_ns(CLOCK_REALTIME);
    lineage.start_monotonic_ns = sys_clock_ns(CLOCK_MONOTONIC);
}

void lineage_init(void)
{
    long parent_pid = SYS(getppid);
    lineage.parent_pid = sys_failed(parent_pid) ? 0 : (int)parent_pid;
    note_start();
    int pid = proc_own_pid();
    struct proc_stat own = proc_stat(pid);
    birth = own.birth;
    const char *spool = settings_variable(SPOOL_VARIABLE);
    lineage.run = spool && *spool ? run_of_key(spool) : find_run(pid, own.parent);
}

void lineage_after_fork(int parent_pid)
{
    lineage.parent_pid = parent_pid;
    note_start();
    birth = 0;
}

void lineage_announce(void)
{
    struct sigevent event = {.sigev_value.sival_ptr = (void *)(uintptr_t)lineage.run,
                             .sigev_signo = RUN_TIMER_MARK,
                             .sigev_notify = SIGEV_NONE};
    int timer;
    SYS(timer_create, CLOCK_MONOTONIC, &event, &timer);
}

void lineage_describe(struct companion_process *process)
{
    if (!birth)
        birth = proc_stat(proc_own_pid()).birth;
    process->run = lineage.run;
    process->parent_pid = (uint32_t)lineage.parent_pid;
    process->start_ns = lineage.start_ns;
    process->birth = birth;
}
