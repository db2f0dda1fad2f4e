/* The sentences of scaling.h.  */
#include "reporter/analysis/scaling.h"

#include "reporter/options/options.h"
#include "reporter/util/shorten.h"
#include "reporter/util/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    NAME_WIDTH = 60
};

const char *scaling_kind_name(enum scaling_kind kind)
{
    static const char *const names[SCALING_KINDS] = {
        [SCALING_SERIAL] = "serial",   [SCALING_IMBALANCE] = "imbalance", [SCALING_LOCK] = "lock",
        [SCALING_MPI] = "mpi",         [SCALING_BLOCKED] = "blocked",     [SCALING_IDLE] = "idle",
        [SCALING_STARVED] = "starved", [SCALING_PROFILER] = "profiler"};
    return names[kind];
}

char *scaling_verdict(const struct scaling *scaling)
{
    return xformat("In %.2f s, %.2f of %u CPU%s at work on average: %.0f%% efficiency.",
                   scaling->elapsed_seconds, scaling->busy_cpus, scaling->cpus,
                   scaling->cpus == 1 ? " was" : "s were", 100 * scaling->efficiency);
}

static char *short_name(const struct scaling *scaling, const char *name)
{
    return scaling->profile->options->full_names ? xstrdup(name) : shorten_types(name, NAME_WIDTH);
}

/* "load (app.c:6)".  */
static char *culprit(const struct scaling *scaling, const struct scaling_loss *loss)
{
    const struct location *where = &loss->where;
    char *name = short_name(scaling, scaling->profile->functions[where->function].name);
    if (!where->file)
        return name;
    char *text = xformat("%s (%s:%" PRIu32 ")", name, text_base_name(where->file), where->line);
    free(name);
    return text;
}

static char *cause(const struct scaling *scaling, const struct scaling_loss *loss, const char *who)
{
    const char *lock = loss->lock ? loss->lock : "a lock";
    if (loss->is_unsure)
        return xformat("%s runs while the threads are each idle for part of the time", who);
    switch (loss->kind) {
    case SCALING_SERIAL:
        return xformat("%s runs while other CPUs have nothing to do", who);
    case SCALING_IMBALANCE:
        return xformat("%s runs on after other threads have done their share", who);
    case SCALING_LOCK:
        return xformat(loss->blames_waiter ? "%s waits for %s" : "%s holds %s while others wait",
                       who, lock);
    case SCALING_MPI:
        return xformat("%s waits in MPI", who);
    case SCALING_BLOCKED:
        if (loss->in_join)
            return xformat("%s waits for a process or thread to end", who);
        if (loss->where.function != FUNCTION_ROOT)
            return xformat("%s sleeps or waits for I/O", who);
        return xstrdup(scaling->profile->clock == COMPANION_CLOCK_WALL
                           ? "No thread was seen to run or wait"
                           : "No thread runs");
    case SCALING_IDLE:
        return xformat("%s waits for requests or other events", who);
    case SCALING_STARVED:
        return xstrdup("Threads are ready to run and get no CPU");
    default:
        return xstrdup("The profiler takes time of its own");
    }
}

char *scaling_cause(const struct scaling *scaling, const struct scaling_loss *loss)
{
    char *who = culprit(scaling, loss), *why = cause(scaling, loss, who);
    char *text = xformat("%s.", why);
    free(why);
    free(who);
    return text;
}

char *scaling_finding(const struct scaling *scaling, const struct scaling_loss *loss)
{
    if (loss->saving_seconds <= 0)
        return scaling_cause(scaling, loss);
    char *who = culprit(scaling, loss), *why = cause(scaling, loss, who);
    char *text =
        loss->place_count > 1
            ? xformat("%s, the greatest of %zu such losses; curing all saves up to %.2f s.", why,
                      loss->place_count, loss->saving_seconds)
            : xformat("%s; a cure saves up to %.2f s.", why, loss->saving_seconds);
    free(why);
    free(who);
    return text;
}

static char *advise_on_stage(const struct scaling *scaling, const struct scaling_loss *loss)
{
    char *stage = short_name(scaling, loss->stage), *held_up = short_name(scaling, loss->held_up);
    char *text = xformat("The stage %s holds up %s: give it more threads, or move work out of it.",
                         stage, strcmp(stage, held_up) ? held_up : "the others");
    free(stage);
    free(held_up);
    return text;
}

static char *advise_on_imbalance(const struct scaling_loss *loss)
{
    const struct location *region = &loss->region;
    if (region->file && loss->place_count > 1)
        return xformat("Threads wait at the end of each of many regions, as at %s:%" PRIu32
                       ": merge neighbouring regions and use nowait, or give each more work.",
                       text_base_name(region->file), region->line);
    if (region->file)
        return xformat(loss->is_brief
                           ? "The region at %s:%" PRIu32 " is short or uneven: merge it with its "
                             "neighbours, or try nowait or another schedule."
                           : "Share out the region at %s:%" PRIu32 " in smaller pieces: try "
                             "schedule(dynamic), or tasks.",
                       text_base_name(region->file), region->line);
    return xstrdup(loss->in_tbb ? "Split the longest tasks: try a smaller grain size."
                                : "Share this work out more evenly, or let threads take small "
                                  "pieces of it from a queue.");
}

static char *advise_on_lock(const struct scaling_loss *loss)
{
    if (loss->blames_waiter)
        return xstrdup("Hold the lock for less time, or give each thread data of its own.");
    if (!loss->region.file)
        return xstrdup("Move this work out from under the lock, or split the lock.");
    return xformat("Move this work out from under the lock, which others wait for at %s:%" PRIu32
                   ", or split the lock.",
                   text_base_name(loss->region.file), loss->region.line);
}

char *scaling_advice(const struct scaling *scaling, const struct scaling_loss *loss)
{
    if (loss->is_unsure)
        return xstrdup("Run with MCOUNTMT_CLOCK=wall first: the threads all run part-time, and may "
                       "wait for each other, for a lock or for a CPU.");
    switch (loss->kind) {
    case SCALING_SERIAL:
        if (loss->place_count > 1 && !loss->stage)
            return xstrdup("No one piece is worth sharing among the threads: share out the work "
                           "further up, in the code that calls them all.");
        return loss->stage ? advise_on_stage(scaling, loss)
                           : xstrdup("Share this work among the threads, or overlap it with other "
                                     "work.");
    case SCALING_IMBALANCE:
        return advise_on_imbalance(loss);
    case SCALING_LOCK:
        return advise_on_lock(loss);
    case SCALING_MPI:
        if (loss->starts_mpi)
            return xstrdup("This is MPI's start and end: profile a longer run, or leave them out "
                           "with --from and --to.");
        return xstrdup("Even out the ranks' work (--imbalance names the slowest), or overlap "
                       "messages with work.");
    case SCALING_BLOCKED:
        if (loss->in_join)
            return xstrdup("What it waits for was not being profiled: use --run to see child "
                           "processes, and start fewer if they are short.");
        if (loss->where.function != FUNCTION_ROOT)
            return xstrdup("Wait less often, or overlap the wait with work: more threads, or "
                           "asynchronous I/O.");
        return xstrdup(scaling->profile->clock == COMPANION_CLOCK_WALL
                           ? "See with --timeline when that was."
                           : "Run with MCOUNTMT_CLOCK=wall to see where the threads are blocked, "
                             "or whether they get no CPU.");
    case SCALING_IDLE:
        return xstrdup("A server needs no cure for this: give it more load to see how it scales.  "
                       "A client can keep more requests in flight.");
    case SCALING_STARVED:
        return xstrdup(scaling->most_workers > scaling->cpus
                           ? "Start no more threads or ranks than there are CPUs, and see what "
                             "else uses those."
                           : "See what else uses these CPUs, and whether a quota or affinity "
                             "holds the threads back.");
    default:
        return xstrdup("It is gone without profiling; to lessen it, lower MCOUNTMT_RATE, or "
                       "compile the smallest functions without -pg.");
    }
}

void scaling_caveats(const struct scaling *scaling, struct string_set *caveats)
{
    const double notable_share = 0.03;
    const struct profile *profile = scaling->profile;
    bool is_brief = false, has_loss = false;
    for (size_t i = 0; i < scaling->finding_count; i++) {
        is_brief |= scaling->findings[i].is_brief;
        has_loss |= scaling->findings[i].kind != SCALING_PROFILER;
    }
    if (is_brief)
        string_set_take(
            caveats,
            xformat("Some losses come in stretches shorter than sampling resolves, about "
                    "%.0f ms: their sum holds, but the function blamed may be a neighbour.",
                    3000 * scaling->resolution_seconds));
    if (profile->clock != COMPANION_CLOCK_WALL && has_loss)
        string_set_add(caveats, "On the CPU clock, a thread that does not run is only known to be "
                                "idle.  With MCOUNTMT_CLOCK=wall, lock, blocked and starved are "
                                "told apart from serial and imbalance.");
    if (!profile->options->cpus && scaling->cpus < scaling->allowed_cpus)
        string_set_take(caveats,
                        xformat("The run could use %u CPUs, but no more than %u of its threads "
                                "had work at once; --cpus=%u shows what keeps the rest idle.",
                                scaling->allowed_cpus, scaling->cpus, scaling->allowed_cpus));
    if (scaling->excess_seconds > notable_share * scaling->working_seconds &&
        scaling->excess_seconds > 2 * profile->period_seconds)
        string_set_take(caveats,
                        xformat("The run used more than %u CPU%s at times: %.2f s of its work "
                                "do not fit, and are left out.",
                                scaling->cpus, scaling->cpus == 1 ? "" : "s",
                                scaling->excess_seconds));
}
