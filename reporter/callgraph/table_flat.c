#include "reporter/callgraph/tables.h"
#include "reporter/util/alloc.h"

#include <stdlib.h>
#include <string.h>

static const char explanation[] =
    "\n"
    "Each row is a function, the costliest first.  Self time is spent in its own code;\n"
    "total time adds that of its callees.  Calls leave out direct recursion, and are\n"
    "blank if none was counted.  -b omits these notes.\n";

static const struct prefix {
    char letter;
    double scale;
} prefixes[] = {{'T', 1e-12}, {'G', 1e-9}, {'M', 1e-6}, {'K', 1e-3}, {' ', 1},   {'m', 1e3},
                {'u', 1e6},   {'n', 1e9},  {'p', 1e12}, {'f', 1e15}, {'a', 1e18}};

enum {
    PREFIX_MILLI = 5
};

/* The prefix that suits the longest time per call.  */
static const struct prefix *choose_prefix(const struct layout *layout, const struct graph *graph)
{
    if (layout->traditional)
        return &prefixes[PREFIX_MILLI];
    double longest = 0;
    for (uint32_t i = 0; i < graph->node_count; i++) {
        const struct graph_node *node = &graph->nodes[i];
        if (node->calls && (node->self + node->children) / (double)node->calls > longest)
            longest = (node->self + node->children) / (double)node->calls;
    }
    longest /= layout->units_per_second;
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (prefixes[i].scale * longest >= 1 && prefixes[i].scale * longest < 1000)
            return &prefixes[i];
    return &prefixes[layout->gnu ? 0 : PREFIX_MILLI];
}

static void put_heading(const struct layout *layout, double total, char prefix)
{
    FILE *out = layout->out;
    const char *dimension = layout->dimension ? layout->dimension : "seconds";
    if (layout->traditional) {
        table_put_granularity(layout, total);
        if (total > 0)
            fprintf(out, " %s\n\n", dimension);
    } else {
        fprintf(out, "Flat profile:\n\nEach sample counts as %.*g %s%s.\n",
                layout->samples_vary ? 3 : 6, layout->units_per_sample / layout->units_per_second,
                dimension, layout->samples_vary ? " on average" : "");
    }
    if (total <= 0)
        fputs(" no time accumulated\n\n", out);

    char unit[sizeof "ms/call"];
    snprintf(unit, sizeof unit, "%c%c/call", prefix,
             layout->dimension ? layout->abbreviation : 's');
    fputs("  %   cumulative   self              self     total           \n", out);
    fprintf(out, " time %9.9s  %8.8s    calls %8s %8s  name    \n", dimension, dimension, unit,
            unit);
}

static void put_row(const struct layout *layout, const struct graph_node *node, double total,
                    double cumulative, double scale)
{
    FILE *out = layout->out;
    double rate = layout->units_per_second, calls = (double)node->calls;
    fprintf(out, layout->traditional ? "%5.1f %10.2f %8.2f" : "%6.2f %9.2f %8.2f",
            100 * node->self / (total > 0 ? total : 1), cumulative / rate, node->self / rate);
    if (node->calls)
        fprintf(out, " %8llu %8.2f %8.2f  ", (unsigned long long)node->calls,
                scale * node->self / rate / calls,
                scale * (node->self + node->children) / rate / calls);
    else
        fprintf(out, "%29s", "");
    if (layout->traditional)
        table_put_reference(layout, node);
    else
        fprintf(out, "%s\n", table_label(node));
}

static int by_self_time(const struct graph *graph, uint32_t left, uint32_t right)
{
    const struct graph_node *a = &graph->nodes[left], *b = &graph->nodes[right];
    int order = COMPARE(b->self, a->self);
    if (!order)
        order = COMPARE(b->calls, a->calls);
    return order ? order : strcmp(a->symbol.name, b->symbol.name);
}

void table_flat(struct layout *layout, const struct graph *graph)
{
    double total = graph->total;
    for (uint32_t i = 0; i < graph->node_count; i++)
        if (!graph_selects(graph, SYMSPEC_FLAT, &graph->nodes[i]))
            total -= graph->nodes[i].self;

    const struct prefix *prefix = choose_prefix(layout, graph);
    table_begin(layout);
    put_heading(layout, total, prefix->letter);

    uint32_t *order = graph_sorted(graph, graph->node_count, by_self_time);
    double cumulative = 0;
    for (uint32_t i = 0; i < graph->node_count; i++) {
        const struct graph_node *node = &graph->nodes[order[i]];
        if (node->unlisted || !graph_selects(graph, SYMSPEC_FLAT, node) ||
            (table_is_idle(node) && !layout->unused))
            continue;
        cumulative += node->self;
        put_row(layout, node, total, cumulative, prefix->scale);
    }
    free(order);
    if (!layout->brief)
        fputs(explanation, layout->out);
}
