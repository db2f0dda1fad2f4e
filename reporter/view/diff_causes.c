/* --diff between unlike numbers of threads: is the extra time more calls, or dearer calls?  */
#include "reporter/view/diff.h"

#include <stdlib.h>

enum {
    DEFAULT_ROWS = 10
};

static int by_extra(const void *left, const void *right)
{
    const struct change *a = *(const struct change *const *)left;
    const struct change *b = *(const struct change *const *)right;
    int order = COMPARE(measure_change(&b->in_calls), measure_change(&a->in_calls));
    return order ? order : COMPARE(a, b);
}

static void put_factor(FILE *out, double old, double new)
{
    if (old > 0)
        fprintf(out, " %9.2fx", new / old);
    else
        fprintf(out, " %10s", "-");
}

static void put_row(const struct report *report, const struct change *change)
{
    double old_calls = (double)change->calls[OLD], new_calls = (double)change->calls[NEW];
    const double *seconds = change->in_calls.seconds;
    fprintf(report->out, "%+9.3f", measure_change(&change->in_calls));
    put_factor(report->out, old_calls, new_calls);
    put_factor(report->out, old_calls > 0 ? seconds[OLD] / old_calls : 0, seconds[NEW] / new_calls);
    fprintf(report->out, "  %-21s  ", cause_name(change->cause));
    diff_put_name(report, change);
    putc('\n', report->out);
}

void diff_put_causes(const struct report *report, const struct changes *changes)
{
    const struct options *options = report->options;
    const struct change **rows = NULL;
    size_t count = 0;
    for (const struct change *it = changes->items; it < changes->items + changes->count; it++)
        if (it->cause != CAUSE_NONE &&
            100 * measure_change(&it->in_calls) >= options->threshold * changes->sum.seconds[OLD])
            *APPEND(rows, count) = it;
    if (!count)
        return;
    array_sort(rows, count, sizeof *rows, by_extra);
    uint64_t most = options->top;
    if (!most)
        most = report->terminal && options->threshold < 0 ? DEFAULT_ROWS : count;

    view_heading(report, "Extra CPU time, with that of inlined and uncounted callees:");
    fputs("  seconds      calls  each call  cause                  name\n", report->out);
    for (size_t i = 0; i < count && i < most; i++)
        put_row(report, rows[i]);
    view_explain(report,
                 "More calls: the threads repeat work, or retry.  Dearer calls: they contend for\n"
                 "memory, a cache line, a core or a lock.  Split work: more calls that are each\n"
                 "cheaper, as when threads share one job, and yet cost more in all.");
    putc('\n', report->out);
    free(rows);
}
