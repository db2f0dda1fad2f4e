#include "reporter/run/run.h"

#include "reporter/input/input.h"
#include "reporter/run/explain.h"
#include "reporter/run/keep.h"
#include "reporter/util/diag.h"

#include <stdlib.h>
#include <sys/stat.h>

/* The last image of the command's own process.  If that left none, the busiest.  */
static const struct spooled *choose_lead(const struct spool *spool, uint32_t pid)
{
    const struct spooled *own = NULL, *busiest = spool->items;
    for (const struct spooled *item = spool->items; item < spool->items + spool->count; item++) {
        if (item->process.pid == pid)
            own = item;
        if (item->process.cpu_ns > busiest->process.cpu_ns)
            busiest = item;
    }
    return own ? own : busiest;
}

static bool make_profile(struct run_result *run, const struct spool *spool, uint32_t pid)
{
    const struct spooled *lead = choose_lead(spool, pid);
    run->executable = xstrdup(lead->executable.path);
    if (!keep_build(&run->gmon, &run->companion, spool, lead))
        return false;
    run->profile = keep_write(&run->gmon, &run->companion, spool, lead, &run->notes);
    if (run->profile)
        input_provide(run->profile, &run->gmon, &run->companion);
    return run->profile;
}

bool run_result_init(struct run_result *run, char **command)
{
    *run = (struct run_result){0};
    struct spool spool;
    struct launch launch = {0};
    bool ok = spool_init(&spool) && launch_init(&launch, command, spool.path);
    if (ok) {
        spool_collect(&spool);
        explain_run(&run->notes, &launch, &spool);
        ok = spool.count && make_profile(run, &spool, launch.pid);
    }
    spool_fini(&spool);
    launch_fini(&launch);
    return ok;
}

void run_result_fini(struct run_result *run)
{
    free(run->executable);
    free(run->profile);
    string_set_fini(&run->notes);
    buffer_fini(&run->gmon);
    buffer_fini(&run->companion);
}

bool run_spares(const char *path)
{
    const char *out = getenv("MCOUNTMT_OUT");
    bool has_out = out && *out;
    struct stat old, new;
    if ((!has_out && getenv("GMON_OUT_PREFIX")) || stat(path, &old) != 0 ||
        stat(has_out                ? out
             : S_ISDIR(old.st_mode) ? "."
                                    : "gmon.out",
             &new) != 0)
        return true;
    return old.st_ino != new.st_ino || old.st_dev != new.st_dev ||
           diag_fail("%s: the run would write over it; move it and its companion elsewhere, or set "
                     "MCOUNTMT_OUT",
                     path);
}
