/* -l: time by source line, and then the lines from which costly calls are made.  */
#include "reporter/view/view.h"

#include "reporter/util/text.h"

#include <inttypes.h>
#include <stdlib.h>

static bool is_selected(const struct report *report, uint32_t location)
{
    const struct symspec_marks *marks = report->profile->line_marks;
    return !marks || symspecs_select(report->options->specs, SYMSPEC_FLAT, marks[location]);
}

static void put_function(const struct report *report, uint32_t function)
{
    /* The line follows, so the place of the definition would only be in the way.  */
    struct options options = *report->options;
    struct report plain = *report;
    options.inline_file_names = false;
    plain.options = &options;
    view_put_name(&plain, "", function);
}

/* The columns that both tables end with.  */
static void put_calls_and_place(const struct report *report, uint64_t calls, uint32_t index)
{
    const struct location *location = &report->profile->locations[index];
    if (calls)
        fprintf(report->out, " %10" PRIu64 "  ", calls);
    else
        fprintf(report->out, " %10s  ", "");
    put_function(report, location->function);
    if (!location->file)
        return;
    fputs(" (", report->out);
    text_put(report->out, view_file(report, location->file));
    if (location->line)
        fprintf(report->out, ":%" PRIu32, location->line);
    putc(')', report->out);
}

static void put_lines(const struct report *report, const struct tally *tally)
{
    view_heading(report, "Flat profile by line:");
    fputs("  %   cumulative     self    total      calls\n"
          " time    seconds  seconds  seconds       made  name (line)\n",
          report->out);
    double cumulative = 0;
    for (size_t i = 0, shown = 0; i < tally->line_count; i++) {
        const struct line *line = &tally->lines[i];
        double self = cost_seconds(line->self);
        if (!is_selected(report, line->location))
            continue;
        if (!tally_has_room(tally, shown++, self))
            break;
        cumulative += self;
        fprintf(report->out, "%6.2f %9.2f %8.2f %8.2f",
                view_percent(self, cost_seconds(tally->cost)), cumulative, self,
                cost_seconds(line->total));
        put_calls_and_place(report, line->calls, line->location);
        putc('\n', report->out);
    }
}

static int by_total(const void *left, const void *right)
{
    const struct call_site *a = left, *b = right;
    int order = COMPARE(cost_seconds(b->total), cost_seconds(a->total));
    return order ? order
                 : COMPARE(map_pair(a->location, a->callee), map_pair(b->location, b->callee));
}

static void put_sites(const struct report *report, const struct tally *tally)
{
    struct call_site *sites = NULL;
    size_t count = 0;
    for (size_t i = 0; i < tally->site_count; i++)
        if (tally->sites[i].total.samples && is_selected(report, tally->sites[i].location) &&
            report->profile->locations[tally->sites[i].location].file)
            *APPEND(sites, count) = tally->sites[i];
    array_sort(sites, count, sizeof *sites, by_total);
    for (size_t i = 0; i < count && tally_has_room(tally, i, cost_seconds(sites[i].total)); i++) {
        if (i == 0) {
            putc('\n', report->out);
            view_heading(report, "Call sites by total time:");
            fputs("  %        total\n"
                  " time    seconds      calls  caller (line) -> callee\n",
                  report->out);
        }
        double total = cost_seconds(sites[i].total);
        fprintf(report->out, "%6.2f %9.2f", view_percent(total, cost_seconds(tally->cost)), total);
        put_calls_and_place(report, sites[i].calls, sites[i].location);
        fputs(" -> ", report->out);
        put_function(report, sites[i].callee);
        putc('\n', report->out);
    }
    free(sites);
}

void view_lines(const struct report *report, const struct tally *tally)
{
    put_lines(report, tally);
    if (report->profile->has_stacks) {
        put_sites(report, tally);
        view_explain(report,
                     "Self time was spent in the line's own code.  Total time adds all that it\n"
                     "called, inlined or not, and counts once under recursion.  Only calls to\n"
                     "instrumented functions are counted.");
    } else {
        view_explain(report,
                     "This profile has no stacks, so a line's total time is its self time,\n"
                     "and a sample or a call may belong to a line nearby.");
    }
}
