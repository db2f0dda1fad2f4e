#include "reporter/analysis/tally_graph.h"

#include <stdlib.h>

/* Sums taken in different orders must not leave a time just below zero.  */
static double children_of(struct cost self, struct cost total)
{
    double seconds = cost_seconds(total) - cost_seconds(self);
    return seconds > 1e-12 * cost_seconds(total) ? seconds : 0;
}

static uint32_t node_of(const struct tally *tally, uint32_t function)
{
    return (uint32_t)(tally_row(tally, function) - tally->rows);
}

/* Of recursion, gprof's layout shows nothing but the count.  */
static bool has_meaning(const struct arc *arc)
{
    return arc->calls || arc->caller != arc->callee;
}

static void add_arcs(struct graph *graph, const struct tally *tally)
{
    uint64_t *explained = xcalloc(tally->row_count, sizeof *explained);
    for (size_t i = 0; i < tally->arc_count; i++) {
        const struct arc *arc = &tally->arcs[i];
        uint32_t callee = node_of(tally, arc->callee);
        explained[callee] += arc->calls;
        if (!has_meaning(arc))
            continue;
        graph_add_arc(graph, (struct graph_arc){.caller = node_of(tally, arc->caller),
                                                .callee = callee,
                                                .count = arc->calls,
                                                .self = cost_seconds(arc->self),
                                                .children = children_of(arc->self, arc->total)});
    }
    for (uint32_t i = 0; i < tally->row_count; i++)
        if (tally->rows[i].calls > explained[i])
            graph_add_arc(graph, (struct graph_arc){.caller = GRAPH_NONE,
                                                    .callee = i,
                                                    .count = tally->rows[i].calls - explained[i]});
    free(explained);
}

void tally_graph_init(struct graph *graph, const struct tally *tally, struct symspecs *specs)
{
    const struct profile *profile = tally->profile;
    graph_init(graph, (uint32_t)tally->row_count);
    graph->measured = profile->has_stacks;
    graph->arcs_are_distinct = true;
    graph->total = cost_seconds(tally->cost);
    for (size_t i = 0; i < tally->row_count; i++) {
        const struct row *row = &tally->rows[i];
        const struct function *function = &profile->functions[row->function];
        struct graph_node *node = &graph->nodes[i];
        node->symbol = profile_subject(profile, row->function);
        node->address = function->object == OBJECT_EXECUTABLE ? function->address : 0;
        node->self = cost_seconds(row->self);
        node->children = children_of(row->self, row->total);
        node->local = function->is_local;
        node->opaque = function_is_many(function);
    }
    if (specs)
        graph_select(graph, specs);
    add_arcs(graph, tally);
    graph_analyse(graph);
}

/* BASE and an estimate of SECONDS more, with the samples that so much time would take.  */
static struct cost more(const struct tally *tally, struct cost base, double seconds)
{
    double samples = seconds / tally->profile->period_seconds + 0.5;
    base.running += seconds;
    base.samples += samples < (double)tally->cost.samples ? (uint64_t)samples : tally->cost.samples;
    return base;
}

void tally_graph_estimate(struct tally *tally)
{
    struct graph graph;
    tally_graph_init(&graph, tally, NULL);
    for (size_t i = 0; i < tally->row_count; i++)
        tally->rows[i].total = more(tally, tally->rows[i].self, graph.nodes[i].children);
    /* No arc is repeated, so the graph has them in the tally's order.  */
    for (size_t i = 0, added = 0; i < tally->arc_count; i++) {
        struct arc *arc = &tally->arcs[i];
        if (!has_meaning(arc))
            continue;
        arc->self = more(tally, (struct cost){0}, graph.arcs[added].self);
        arc->total = more(tally, arc->self, graph.arcs[added++].children);
    }
    graph_fini(&graph);
}

void tally_graph_select(struct tally *tally, struct symspecs *specs)
{
    struct graph graph;
    tally_graph_init(&graph, tally, specs);
    for (size_t i = 0; i < tally->row_count; i++)
        tally->rows[i].hidden |= !graph.nodes[i].shown;
    graph_fini(&graph);
}
