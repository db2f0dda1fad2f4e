/* The table of time off the CPU, which only the wall clock sees.  */
#include "reporter/view/view.h"

#include <stdlib.h>

static double off_cpu(struct cost cost)
{
    return cost.waiting + cost.ready;
}

/* Of functions that share a wait, those nearest to it come first.  */
static int by_waiting(const void *left, const void *right)
{
    const struct row *a = *(const struct row *const *)left, *b = *(const struct row *const *)right;
    int order = COMPARE(off_cpu(b->total), off_cpu(a->total));
    if (!order)
        order = COMPARE(off_cpu(b->self), off_cpu(a->self));
    if (!order)
        order = COMPARE(a->total.running, b->total.running);
    return order ? order : COMPARE(a, b);
}

static void put_cost(FILE *out, struct cost cost, bool with_ready)
{
    fprintf(out, "%9.2f ", cost.waiting);
    if (with_ready)
        fprintf(out, "%8.2f ", cost.ready);
    fprintf(out, "%8.2f ", cost.running);
}

void view_waiting(const struct report *report, const struct tally *tally)
{
    const struct row **rows = NULL;
    size_t count = 0;
    for (size_t i = 0; i < tally->row_count; i++)
        if (off_cpu(tally->rows[i].total) > 0)
            *APPEND(rows, count) = &tally->rows[i];
    array_sort(rows, count, sizeof *rows, by_waiting);

    /* Any less would be a column of zeros.  */
    bool with_ready = tally->cost.ready >= 0.005;
    view_heading(report, "Waiting, apart from running:");
    fputs(with_ready ? "        total seconds                self seconds\n"
                       "  waiting    ready  running   waiting    ready  running  name\n"
                     : "    total seconds       self seconds\n"
                       "  waiting  running   waiting  running  name\n",
          report->out);
    for (size_t i = 0; i < count && tally_has_room(tally, i, off_cpu(rows[i]->total)); i++) {
        char *name = view_name(report, rows[i]->function);
        put_cost(report->out, rows[i]->total, with_ready);
        put_cost(report->out, rows[i]->self, with_ready);
        fprintf(report->out, " %s\n", name);
        free(name);
    }
    free(rows);
    view_explain(report, with_ready ? "Waiting is time spent blocked.  Ready is time without a CPU "
                                      "to run on.\nEvery other table adds the three together."
                                    : "Every other table adds waiting and running together.");
}
