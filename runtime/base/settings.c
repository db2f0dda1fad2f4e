#include "runtime/base/settings.h"

#include "gmonfmt/companion/spool.h"
#include "gmonfmt/gmon/file_name.h"
#include "runtime/base/diag.h"
#include "runtime/base/sys.h"
#include "runtime/base/text.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/utsname.h>
#include <unistd.h>

enum {
    HIGHEST_RATE_HZ = 10000,
    LONGEST_FLUSH_SECONDS = 1000000000
};

struct settings settings;

/* Not getenv, which the program may have replaced with one that is not ready.  */
const char *settings_variable(const char *name)
{
    size_t length = strlen(name);
    for (char **entry = settings.secure ? NULL : environ; entry && *entry; entry++)
        if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=')
            return *entry + length + 1;
    return NULL;
}

static bool parse_whole(const char *value, uint64_t lowest, uint64_t highest, uint64_t *number)
{
    return value && text_parse_number(&value, 10, number) && !*value && *number >= lowest &&
           *number <= highest;
}

static bool parse_choice(const char *value, const char *no, const char *yes, bool *choice)
{
    *choice = strcmp(value, yes) == 0;
    return *choice || strcmp(value, no) == 0;
}

static bool parse_out(const char *value)
{
    if (!file_name_is_sound(value) || strlen(value) >= sizeof settings.pattern)
        return false;
    memcpy(settings.pattern, value, strlen(value) + 1);
    return true;
}

static bool parse_rate(const char *value)
{
    uint64_t hz = 0;
    if (parse_whole(value, 1, HIGHEST_RATE_HZ, &hz))
        settings.rate_hz = (uint32_t)hz;
    return settings.rate_hz != 0;
}

static bool parse_clock(const char *value)
{
    return parse_choice(value, "cpu", "wall", &settings.wall_clock);
}

static bool parse_sampler(const char *value)
{
    return parse_choice(value, "default", "tick", &settings.tick_only);
}

static bool parse_gmon(const char *value)
{
    return parse_choice(value, "default", "raw", &settings.raw_gmon);
}

static bool parse_paused(const char *value)
{
    return parse_choice(value, "0", "1", &settings.paused);
}

static bool parse_flush(const char *value)
{
    uint64_t seconds = 0;
    if (*value != '.' && !text_parse_number(&value, 10, &seconds))
        return false;
    uint64_t ns = seconds * NS_PER_SECOND;
    if (*value == '.')
        for (uint64_t unit = NS_PER_SECOND / 10; *++value >= '0' && *value <= '9'; unit /= 10)
            ns += (uint64_t)(*value - '0') * unit;
    if (!*value && seconds <= LONGEST_FLUSH_SECONDS && ns >= NS_PER_MS)
        settings.flush_ns = ns;
    return settings.flush_ns != 0;
}

static bool parse_dump_signal(const char *value)
{
    static const struct {
        const char *name;
        int number;
    } signals[] = {{"HUP", SIGHUP},   {"INT", SIGINT},    {"QUIT", SIGQUIT},     {"USR1", SIGUSR1},
                   {"USR2", SIGUSR2}, {"ALRM", SIGALRM},  {"TERM", SIGTERM},     {"URG", SIGURG},
                   {"XCPU", SIGXCPU}, {"PROF", SIGPROF},  {"VTALRM", SIGVTALRM}, {"PWR", SIGPWR},
                   {"IO", SIGIO},     {"WINCH", SIGWINCH}};
    uint64_t number = 0;
    bool numeric = parse_whole(value, 1, (uint64_t)SIGRTMAX, &number);
    if (numeric && number >= (uint64_t)SIGRTMIN)
        settings.dump_signal = (int)number;
    const char *name = strncmp(value, "SIG", 3) == 0 ? value + 3 : value;
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        if (numeric ? (int)number == signals[i].number : strcmp(name, signals[i].name) == 0)
            settings.dump_signal = signals[i].number;
    return settings.dump_signal != 0;
}

static const struct {
    const char *name;
    bool (*parse)(const char *value);
    const char *wanted;
} variables[] = {
    {"MCOUNTMT_OUT", parse_out, "a path in which each % is %p, %r, %h, %e or %%"},
    {"MCOUNTMT_RATE", parse_rate, "a whole number from 1 to 10000"},
    {"MCOUNTMT_CLOCK", parse_clock, "cpu or wall"},
    {"MCOUNTMT_SAMPLER", parse_sampler, "tick or default"},
    {"MCOUNTMT_GMON", parse_gmon, "raw or default"},
    {"MCOUNTMT_PAUSED", parse_paused, "0 or 1"},
    {"MCOUNTMT_FLUSH", parse_flush, "a number of seconds, 0.001 or more"},
    {"MCOUNTMT_DUMP_SIGNAL", parse_dump_signal, "a signal that a program can spare, such as USR2"},
};

static bool pmix_namespace_starts(const char *start)
{
    const char *name = settings_variable("PMIX_NAMESPACE");
    return name && strncmp(name, start, strlen(start)) == 0;
}

static bool pmix_is_prrte(void)
{
    return pmix_namespace_starts("prte");
}

/* Under srun --mpi=pmix, Slurm's own variables give the same rank, and the size too.  */
static bool pmix_is_not_slurm(void)
{
    return !pmix_namespace_starts("slurm.pmix.");
}

/* Slurm sets a step's size only under srun.  */
static bool has_step_size(void)
{
    return settings_variable("SLURM_STEP_NUM_TASKS");
}

static bool differs_from_slurm_rank(const char *name)
{
    const char *rank = settings_variable(name);
    return rank && strcmp(rank, settings_variable("SLURM_PROCID")) != 0;
}

/* srun gives Cray's variables its own rank.  Another is from Cray's launcher, inside the step.  */
static bool is_step_task(void)
{
    return has_step_size() && !differs_from_slurm_rank("PALS_RANKID") &&
           !differs_from_slurm_rank("ALPS_APP_PE");
}

static bool pals_is_innermost(void)
{
    return !has_step_size() || !settings_variable("SLURM_PROCID") ||
           differs_from_slurm_rank("PALS_RANKID");
}

/* A batch script has a rank and the size of its whole allocation, but is a single process.  */
static bool has_task_count_only(void)
{
    return settings_variable("SLURM_NTASKS") && !has_step_size() &&
           (!settings_variable("SLURM_JOB_ID") || settings_variable("SLURM_STEP_ID") ||
            settings_variable("SLURM_STEPID"));
}

/* A process inherits the variables of every launcher around it, so those that run inside others
   come first.  Cray's follow a Slurm step, because srun imitates them there and knows the size.  */
static const struct launcher {
    const char *rank;
    const char *size;      /* NULL if it has no such variable */
    bool (*applies)(void); /* NULL if it always does */
} launchers[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", NULL}, /* Open MPI */
    {"PMIX_RANK", NULL, pmix_is_prrte},                     /* prterun and prun */
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", NULL},   /* MVAPICH's mpirun_rsh */
    {"PMI_RANK", "PMI_SIZE", NULL},                         /* MPICH and Intel MPI */
    {"PMI_ID", "PMI_SIZE", NULL},
    {"FLUX_TASK_RANK", "FLUX_JOB_SIZE", NULL},
    {"JSM_NAMESPACE_RANK", "JSM_NAMESPACE_SIZE", NULL}, /* IBM's jsrun */
    {"PMIX_RANK", NULL, pmix_is_not_slurm},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", is_step_task},
    {"PALS_RANKID", NULL, pals_is_innermost}, /* Cray's mpiexec */
    {"ALPS_APP_PE", NULL, NULL},              /* Cray's aprun */
    {"SLURM_PROCID", "SLURM_NTASKS", has_task_count_only},
};

/* The first launcher decides.  But one that has a single rank gives way to any that shows several,
   or all of those would write one file.  */
static void find_rank(void)
{
    settings.rank = -1;
    for (size_t i = 0; i < sizeof launchers / sizeof *launchers && !settings.one_of_many; i++) {
        const struct launcher *launcher = &launchers[i];
        uint64_t rank = 0;
        uint64_t size = 0;
        if (!parse_whole(settings_variable(launcher->rank), 0, INT32_MAX, &rank) ||
            (launcher->applies && !launcher->applies()))
            continue;
        if (!launcher->size || !parse_whole(settings_variable(launcher->size), 1, INT32_MAX, &size))
            size = 0;
        if (settings.rank >= 0 && rank == 0 && size <= 1)
            continue;
        settings.rank_variable = launcher->rank;
        settings.rank = (int32_t)rank;
        settings.job_size = (uint32_t)size;
        settings.one_of_many = size != 1;
    }
}

void settings_reread_prefix(void)
{
    const char *prefix = settings_variable("GMON_OUT_PREFIX");
    struct text text = {.string = settings.prefix, .size = sizeof settings.prefix};
    text_add(&text, prefix ? prefix : "");
    settings.has_prefix = prefix != NULL;
}

/* A rank on another host cannot reach the spool, and writes its usual files.  */
static void find_spool(void)
{
    const char *spool = settings_variable(SPOOL_VARIABLE);
    settings.has_spool = spool && *spool == '/' && strlen(spool) < sizeof settings.pattern &&
                         (!settings.one_of_many || sys_status(AT_FDCWD, spool).mode);
    if (settings.has_spool)
        memcpy(settings.pattern, spool, strlen(spool) + 1);
}

void settings_init(void)
{
    settings.secure = getauxval(AT_SECURE) != 0;
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        const char *value = settings_variable(variables[i].name);
        if (value && *value && !variables[i].parse(value))
            DIAG(variables[i].name, "=", value, " is ignored: it should be ", variables[i].wanted);
    }
    settings_reread_prefix();
    find_rank();
    find_spool();

    struct utsname system = {0};
    SYS(uname, &system);
    text_add(&(struct text){.string = settings.host, .size = sizeof settings.host},
             system.nodename);
    char *directory = settings.start_directory;
    if (SYS(getcwd, directory, sizeof settings.start_directory) < 0 || directory[0] != '/')
        directory[0] = '\0';
}
