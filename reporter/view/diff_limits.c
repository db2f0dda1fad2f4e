/* --diff-threshold and --diff-calls: whether the new run is too much worse than the old.  */
#include "reporter/view/diff.h"

#include "reporter/util/diag.h"

#include <inttypes.h>

enum {
    MOST_NAMED = 10
};

/* Elapsed time belongs to no function or thread, so a choice of those is judged by its own time. */
static bool judges_elapsed(const struct report *report, const struct profile *old)
{
    const struct options *options = report->options;
    return report->profile->clock == COMPANION_CLOCK_WALL &&
           diff_has_elapsed(old, report->profile) && !options->threads.count &&
           !symspecs_have(options->specs, SYMSPEC_FLAT) &&
           !symspecs_have(options->specs, SYMSPEC_GRAPH);
}

static bool judge_time(const struct report *report, const struct profile *old,
                       const struct changes *changes)
{
    double percent = report->options->diff_threshold;
    bool elapsed = judges_elapsed(report, old);
    struct measure time = changes->sum;
    if (elapsed)
        time = (struct measure){
            .seconds = {old->whole.elapsed_seconds, report->profile->whole.elapsed_seconds}};
    return measure_is_within_error(&time) ||
           100 * measure_change(&time) <= percent * time.seconds[OLD] ||
           diag_fail("%s grew from %.3f s to %.3f s, by more than --diff-threshold=%g percent",
                     elapsed ? "elapsed time" : diff_time_name(old), time.seconds[OLD],
                     time.seconds[NEW], percent);
}

static bool has_grown(const uint64_t calls[AGES], double percent)
{
    return calls[NEW] > calls[OLD] &&
           100 * (double)(calls[NEW] - calls[OLD]) > percent * (double)calls[OLD];
}

static void tell_growth(const char *name, const uint64_t calls[AGES], double percent)
{
    diag("calls of %s grew from %" PRIu64 " to %" PRIu64 ", by more than --diff-calls=%g percent",
         name, calls[OLD], calls[NEW], percent);
}

/* The sum alone would hide a costly function among millions of calls to cheap ones.  A function
   that was not called before may only have been renamed, so it counts in the sum alone.  */
static bool judge_calls(const struct changes *changes, double percent)
{
    size_t grown = 0;
    for (size_t i = 0; i < changes->count; i++) {
        const struct change *change = &changes->items[i];
        if (change->calls[OLD] && has_grown(change->calls, percent) && grown++ < MOST_NAMED)
            tell_growth(change->name, change->calls, percent);
    }
    if (grown > MOST_NAMED)
        diag("other functions whose calls grew as much: %zu", grown - MOST_NAMED);
    if (!has_grown(changes->calls, percent))
        return !grown;
    tell_growth("all functions", changes->calls, percent);
    return false;
}

bool diff_can_judge(const struct report *report, const struct profile *old)
{
    const struct profile *uncounted = old->has_calls ? report->profile : old;
    if (report->options->diff_calls < 0 || uncounted->has_calls)
        return true;
    return diag_fail("%s: no calls were counted, so --diff-calls has nothing to judge; compile "
                     "with -pg or -finstrument-functions",
                     uncounted->path);
}

bool diff_judge(const struct report *report, const struct profile *old,
                const struct changes *changes)
{
    const struct options *options = report->options;
    bool time_passes = options->diff_threshold < 0 || judge_time(report, old, changes);
    bool calls_pass = options->diff_calls < 0 || judge_calls(changes, options->diff_calls);
    return time_passes && calls_pass;
}
