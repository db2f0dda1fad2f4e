/* The elapsed time of many processes: the time during which any of them was recording.  */
#include "reporter/load/loader.h"

#include <stdlib.h>
#include <string.h>

/* Hosts' clocks may disagree, so only the processes of one run on one host are laid side by side.
 */
static int by_run_and_host(const struct part *a, const struct part *b)
{
    int order = COMPARE(a->origin.run, b->origin.run);
    return order ? order : strcmp(a->host, b->host);
}

/* Seconds from the start of B to that of A.  A timeline knows when the recording began, and is
   already cut to --from.  Processes that record no run are taken to have begun together.  */
static double delay(const struct profile *profile, const struct part *a, const struct part *b)
{
    if (profile->has_timeline)
        return a->timeline.start - b->timeline.start;
    return (double)(int64_t)(a->origin.start_ns - b->origin.start_ns) / 1e9;
}

static int by_start(const void *left, const void *right, void *profile)
{
    const struct part *a = *(const struct part *const *)left;
    const struct part *b = *(const struct part *const *)right;
    int order = by_run_and_host(a, b);
    return order ? order : COMPARE(delay(profile, a, b), 0);
}

double loader_elapsed_seconds(const struct profile *profile)
{
    size_t count = profile->process_count;
    const struct part **order = xcalloc(count, sizeof *order);
    for (size_t i = 0; i < count; i++)
        order[i] = &profile->processes[i];
    qsort_r(order, count, sizeof *order, by_start, (void *)profile);

    double earlier_runs = 0, run = 0, host = 0;
    double covered = 0; /* how far beyond this process's start the earlier ones went on */
    for (size_t i = 0; i < count; i++) {
        const struct part *process = order[i];
        if (i && by_run_and_host(process, order[i - 1]) == 0) {
            covered -= delay(profile, process, order[i - 1]);
            covered = covered > 0 ? covered : 0;
        } else {
            host = covered = 0;
        }
        if (i && process->origin.run != order[i - 1]->origin.run) {
            earlier_runs += run;
            run = 0;
        }
        if (process->elapsed_seconds > covered) {
            host += process->elapsed_seconds - covered;
            covered = process->elapsed_seconds;
        }
        run = host > run ? host : run;
    }
    free(order);
    return earlier_runs + run;
}
