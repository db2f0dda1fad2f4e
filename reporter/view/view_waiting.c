/* The table of waiting time, which only the wall clock sees.  */
#include "reporter/view/view.h"

#include <stdlib.h>

/* Of functions that share a wait, those nearest to it come first.  */
static int by_waiting(const void *left, const void *right)
{
    const struct row *a = *(const struct row *const *)left, *b = *(const struct row *const *)right;
    int order = COMPARE(b->total.waiting, a->total.waiting);
    if (!order)
        order = COMPARE(b->self.waiting, a->self.waiting);
    if (!order)
        order = COMPARE(a->total.running, b->total.running);
    return order ? order : COMPARE(a, b);
}

void view_waiting(const struct report *report, const struct tally *tally)
{
    const struct row **rows = NULL;
    size_t count = 0;
    for (size_t i = 0; i < tally->row_count; i++)
        if (tally->rows[i].total.waiting > 0)
            *APPEND(rows, count) = &tally->rows[i];
    array_sort(rows, count, sizeof *rows, by_waiting);

    view_heading(report, "Waiting, apart from running:");
    fputs("    total seconds       self seconds\n"
          "  waiting  running   waiting  running  name\n",
          report->out);
    for (size_t i = 0; i < count && tally_has_room(tally, i, rows[i]->total.waiting); i++) {
        char *name = view_name(report, rows[i]->function);
        fprintf(report->out, "%9.2f %8.2f %9.2f %8.2f  %s\n", rows[i]->total.waiting,
                rows[i]->total.running, rows[i]->self.waiting, rows[i]->self.running, name);
        free(name);
    }
    free(rows);
    view_explain(report, "Every other table adds waiting and running together.");
}
