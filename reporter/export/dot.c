/* --format=dot: the call graph for Graphviz, with a cluster for each thread or process.  */
#include "reporter/analysis/visit.h"
#include "reporter/export/export.h"
#include "reporter/export/label.h"
#include "reporter/util/text.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    NAME_WIDTH = 60,
    /* A larger graph cannot be read, and takes Graphviz minutes to lay out.  */
    DEFAULT_NODES = 60
};

struct drawing {
    const struct report *report;
    size_t part;
    struct tally tally;
    struct map drawn; /* the functions that have a node */
};

/* Graphviz expands both backslash escapes and entities in a label.  */
static void put_text(FILE *out, const char *text)
{
    text_put_replacing(out, text, "\"\\&", (const char *const[]){"\\\"", "\\\\", "&amp;"});
}

static double share_of(const struct drawing *drawing, struct cost cost)
{
    return view_percent(cost_seconds(cost), cost_seconds(drawing->tally.cost)) / 100;
}

static void put_calls(FILE *out, const char *before, uint64_t calls)
{
    if (calls)
        fprintf(out, "%s%" PRIu64 " call%s", before, calls, calls == 1 ? "" : "s");
}

static void put_node(struct drawing *drawing, const struct row *row)
{
    FILE *out = drawing->report->out;
    char *label = label_within(drawing->report->profile, row->function, NAME_WIDTH);
    double self = share_of(drawing, row->self), total = share_of(drawing, row->total);
    fprintf(out, "  p%zuf%" PRIu32 " [label=\"", drawing->part, row->function);
    put_text(out, label);
    fprintf(out, "\\ntotal %.3f s (%.1f%%)\\nself %.3f s (%.1f%%)", cost_seconds(row->total),
            100 * total, cost_seconds(row->self), 100 * self);
    put_calls(out, "\\n", row->calls - row->recursive_calls);
    if (row->recursive_calls)
        fprintf(out, "\\n+ %" PRIu64 " recursive", row->recursive_calls);
    fprintf(out, "\", fillcolor=\"0.08 %.3f 1\", penwidth=%.2f];\n", 0.75 * square_root(self),
            0.5 + 1.5 * total);
    free(label);
    *map_at(&drawing->drawn, row->function, 0) = 1;
}

static void put_edge(const struct drawing *drawing, const struct arc *arc, const char *style)
{
    if (!map_get(&drawing->drawn, arc->caller, 0) || !map_get(&drawing->drawn, arc->callee, 0))
        return;
    FILE *out = drawing->report->out;
    double seconds = cost_seconds(arc->total), share = share_of(drawing, arc->total);
    fprintf(out, "  p%zuf%" PRIu32 " -> p%zuf%" PRIu32 " [label=\" ", drawing->part, arc->caller,
            drawing->part, arc->callee);
    if (seconds > 0)
        fprintf(out, "%.3f s", seconds);
    put_calls(out, seconds > 0 ? "\\n " : "", arc->calls);
    fprintf(out, "\", penwidth=%.2f, weight=%d, style=%s];\n", 0.5 + 4 * share,
            1 + (int)(20 * share), style);
}

/* Join the functions that stacks connect only through hidden ones.  */
static void put_bridges(const struct drawing *drawing)
{
    const struct tree *tree = &drawing->tally.tree;
    struct map seen = {0}, numbers = {0};
    struct arc *bridges = xcalloc(tree->count, sizeof *bridges);
    size_t count = 0;
    for (struct visit visit = visit_start(tree); visit_next(&visit);) {
        uint32_t caller = tree->nodes[visit.node->parent].function, callee = visit.node->function;
        if (tally_arc(&drawing->tally, caller, callee) ||
            !visit_is_outermost(&visit, &seen, map_pair(caller, callee)))
            continue;
        uint32_t *number = map_at(&numbers, caller, callee);
        if (!*number) {
            bridges[count++] = (struct arc){.caller = caller, .callee = callee};
            *number = (uint32_t)count;
        }
        cost_add(&bridges[*number - 1].total, visit.node->total);
    }
    for (size_t i = 0; i < count; i++)
        put_edge(drawing, &bridges[i], "dotted");
    free(bridges);
    map_fini(&numbers);
    map_fini(&seen);
}

static int by_total(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    int order = COMPARE(cost_seconds(b->total), cost_seconds(a->total));
    order = order ? order : COMPARE(b->calls, a->calls);
    return order ? order : COMPARE(a->function, b->function);
}

/* Returns the number of nodes.  */
static size_t put_nodes(struct drawing *drawing)
{
    const struct options *options = drawing->report->options;
    size_t count = drawing->tally.row_count;
    struct row *rows = xcalloc(count, sizeof *rows);
    for (size_t i = 0; i < count; i++)
        rows[i] = drawing->tally.rows[i];
    array_sort(rows, count, sizeof *rows, by_total);
    if (count > DEFAULT_NODES && !options_choose_rows(options))
        count = DEFAULT_NODES;
    for (size_t i = 0; i < count; i++)
        put_node(drawing, &rows[i]);
    free(rows);
    return count;
}

static void put_part(const struct report *report, size_t part, const char *title)
{
    struct drawing drawing = {.report = report, .part = part};
    const struct tally *tally = &drawing.tally;
    tally_init(&drawing.tally, report->profile, &report->parts[part], TALLY_EXPORT);
    size_t nodes = put_nodes(&drawing);
    for (size_t i = 0; i < tally->arc_count; i++)
        put_edge(&drawing, &tally->arcs[i], tally->arcs[i].calls ? "solid" : "dashed");
    put_bridges(&drawing);

    fputs("  label=\"", report->out);
    put_text(report->out, title);
    char *stretch = view_stretch(report->profile);
    char *split = view_is_split(report) ? xstrdup("") : view_cpu_split(report->profile);
    fprintf(report->out, ": %.3f s of %s%s%s", cost_seconds(tally->cost),
            profile_clock_name(report->profile), stretch, split);
    free(stretch);
    free(split);
    if (nodes < tally->row_count)
        fprintf(report->out, "\\nthe costliest %zu of %zu functions; --threshold=0 draws them all",
                nodes, tally->row_count);
    fputs("\";\n", report->out);
    map_fini(&drawing.drawn);
    tally_fini(&drawing.tally);
}

int export_dot(const struct report *report)
{
    fputs("digraph profile {\n"
          "  graph [fontname=\"sans-serif\", labelloc=t, ranksep=0.3];\n"
          "  node [fontname=\"sans-serif\", fontsize=11, shape=box, style=\"filled,rounded\"];\n"
          "  edge [fontname=\"sans-serif\", fontsize=9, color=\"#596273\"];\n",
          report->out);
    if (view_is_split(report)) {
        for (size_t i = 0; i < report->part_count; i++) {
            fprintf(report->out, "subgraph cluster%zu {\n", i);
            put_part(report, i, report->parts[i].label);
            fputs("}\n", report->out);
        }
    } else {
        put_part(report, 0, text_base_name(report->profile->executable));
    }
    fputs("}\n", report->out);
    return EXIT_SUCCESS;
}
