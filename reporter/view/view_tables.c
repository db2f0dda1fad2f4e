/* The sections in gprof's layout, which reporter/gnu prints.  */
#include "reporter/view/view.h"

#include "reporter/analysis/tally_graph.h"
#include "reporter/callgraph/layout.h"

#include <stdlib.h>
#include <string.h>

static void label_nodes(struct graph *graph, const struct report *report, const struct tally *tally)
{
    for (size_t i = 0, listed = 0; i < tally->row_count; i++) {
        const struct row *row = &tally->rows[i];
        struct graph_node *node = &graph->nodes[i];
        char *label = view_name(report, row->function);
        if (strcmp(label, node->symbol.name) != 0)
            node->label = label;
        else
            free(label);
        node->shown &= !row->hidden;
        node->unlisted = !tally_has_room(tally, listed, cost_seconds(row->self));
        listed += graph_selects(graph, SYMSPEC_FLAT, node) &&
                  (!row_is_idle(row) || report->options->unused);
    }
}

static bool has_inlines(const struct tally *tally)
{
    for (size_t i = 0; i < tally->row_count; i++)
        if (tally->profile->functions[tally->rows[i].function].is_inline)
            return true;
    return false;
}

static int costlier_arc_first(const void *left, const void *right)
{
    const struct arc *a = *(const struct arc *const *)left, *b = *(const struct arc *const *)right;
    int order = COMPARE(cost_seconds(b->total), cost_seconds(a->total));
    if (!order)
        order = COMPARE(b->calls, a->calls);
    return order ? order : COMPARE(a, b);
}

/* The call graph's own lines have no room for a mark that its parsers would accept.  */
static void put_ambiguous_arcs(const struct report *report, const struct tally *tally)
{
    const size_t most = 20;
    const struct arc **arcs = NULL;
    size_t count = 0;
    for (const struct arc *arc = tally->arcs; arc < tally->arcs + tally->arc_count; arc++)
        if (arc->ambiguous && !tally_row(tally, arc->callee)->hidden)
            *APPEND(arcs, count) = arc;
    if (!count)
        return;
    array_sort(arcs, count, sizeof *arcs, costlier_arc_first);
    putc('\n', report->out);
    view_heading(report, "Ambiguous arcs: tail calls may hide other functions between these");
    fputs("   total      calls  caller -> callee\n", report->out);
    for (size_t i = 0; i < count && i < most; i++) {
        char *caller = view_name(report, arcs[i]->caller);
        char *callee = view_name(report, arcs[i]->callee);
        fprintf(report->out, "%8.2f %10llu  %s -> %s\n", cost_seconds(arcs[i]->total),
                (unsigned long long)arcs[i]->calls, caller, callee);
        free(caller);
        free(callee);
    }
    if (count > most)
        fprintf(report->out, "and %zu more, which --format=json marks\n", count - most);
    view_explain(report, "Code compiled with -fno-optimize-sibling-calls has none.");
    free(arcs);
}

static bool is_near(double a, double b)
{
    return a > 0.999 * b && a < 1.001 * b;
}

/* The nominal period is not what a sample stands for: the kernel may give fewer, each is scaled to
   its thread's clock, and profiles of different rates may be summed.  */
static void weigh_samples(struct layout *layout, const struct tally *tally)
{
    const struct profile *profile = tally->profile;
    double seconds = cost_seconds(tally->cost) - cost_seconds(tally->unsampled);
    double mean =
        tally->cost.samples ? seconds / (double)tally->cost.samples : profile->period_seconds;
    layout->units_per_sample = mean;
    /* A plain profile's functions share the samples of a bin, so its rows tell nothing.  */
    if (!profile->has_stacks) {
        layout->samples_vary = !is_near(mean, profile->period_seconds);
        return;
    }
    for (const struct row *row = tally->rows; row < tally->rows + tally->row_count; row++)
        layout->samples_vary |= row->self.samples &&
                                !is_near(cost_seconds(row->self), mean * (double)row->self.samples);
}

bool view_tables(const struct report *report, const struct tally *tally, bool flat, bool graph)
{
    const struct options *options = report->options;
    struct layout layout = layout_make(options, report->out);
    layout.terminal = report->terminal;
    layout.units_per_second = 1;
    weigh_samples(&layout, tally);
    layout.bytes_per_bin = report->profile->bin_bytes;

    struct graph whole;
    tally_graph_init(&whole, tally, options->specs);
    label_nodes(&whole, report, tally);
    layout_tables(&layout, &whole, flat, graph);
    if ((flat || graph) && has_inlines(tally))
        view_explain(
            report,
            "An (inline) row sums all inlined copies of a function.  What is inlined from\n"
            "system headers has rows only with --inline=all, and nothing with --inline=none.");
    if (graph && report->profile->has_stacks)
        view_explain(report,
                     "An arc with a count of 0 was seen on stacks but not counted: its callee\n"
                     "is inlined or not instrumented, or an OpenMP region on another thread.");
    if (graph)
        put_ambiguous_arcs(report, tally);
    if (options->counts.asked)
        layout_counts(&layout, &whole);
    if (options->function_ordering)
        layout_function_order(&layout, &whole);
    bool ok = !options->file_ordering || layout_file_order(&layout, &whole, options->file_ordering);

    for (size_t i = 0; i < tally->row_count; i++)
        free((char *)whole.nodes[i].label);
    graph_fini(&whole);
    return ok;
}
