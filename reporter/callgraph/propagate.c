/* A "unit" is a cycle as a whole, or a function outside any.  Between units there are no loops.

   --gnu must round as GNU gprof does, so the order of floating-point operations here is fixed.  */
#include "reporter/callgraph/propagate.h"

#include "reporter/util/alloc.h"

#include <stdlib.h>

#define ROUNDING_ERROR 1e-9

/* Only the arcs that lead from one unit to another, and that cycles_find followed, carry selection
   and time.  */
static bool carries(const struct graph *graph, const struct graph_arc *arc)
{
    return !graph_arc_is_inner(graph, arc) && !graph->nodes[arc->caller].opaque;
}

/* Each arc's share of its callee's unit: of the measured time where there is any, else of the
   calls.  0 for an arc that carries nothing.  To be freed.  */
static double *arc_shares(const struct graph *graph)
{
    double *shares = xcalloc(graph->arc_count, sizeof *shares);
    for (uint32_t i = 0; i < graph->arc_count; i++) {
        const struct graph_arc *arc = &graph->arcs[i];
        const struct graph_node *callee = graph_unit(graph, arc->callee);
        if (!carries(graph, arc))
            continue;
        if ((graph->measured || !callee->calls) && callee->self + callee->children > 0)
            shares[i] = (arc->self + arc->children) / (callee->self + callee->children);
        else if (callee->calls)
            shares[i] = (double)arc->count / (double)callee->calls;
    }
    return shares;
}

/* No stack leaves a cycle and comes back, so a cycle's measured time is that in its members and on
   the arcs that lead out.  */
static void measure_cycles(struct graph *graph)
{
    for (uint32_t node = 0; node < graph->node_count; node++)
        if (graph->nodes[node].cycle)
            graph_unit(graph, node)->self += graph->nodes[node].self;
    for (uint32_t i = 0; i < graph->arc_count; i++) {
        const struct graph_arc *arc = &graph->arcs[i];
        if (graph->nodes[arc->caller].cycle && !graph_arc_is_inner(graph, arc))
            graph_unit(graph, arc->caller)->children += arc->self + arc->children;
    }
}

static void inherit(struct graph *graph, const double *shares, uint32_t node)
{
    uint32_t cycle = graph->nodes[node].cycle;
    const uint32_t *members = cycle ? graph_list(&graph->members, cycle - 1) : &node;
    uint32_t member_count = cycle ? graph_list_size(&graph->members, cycle - 1) : 1;
    struct graph_node *unit = graph_unit(graph, node);
    double unexplained = 1;

    for (uint32_t i = 0; i < member_count; i++) {
        const uint32_t *arcs = graph_list(&graph->callers, members[i]);
        for (uint32_t j = graph_list_size(&graph->callers, members[i]); j--;) {
            const struct graph_arc *arc = &graph->arcs[arcs[j]];
            if (!carries(graph, arc))
                continue;
            unit->shown |= graph->nodes[arc->caller].shown;
            unit->fraction += graph->nodes[arc->caller].fraction * shares[arcs[j]];
            unexplained -= shares[arcs[j]];
        }
    }
    /* An unknown caller counts in full, unless -n wants only certain functions.  */
    if ((unit->spontaneous || graph->measured) && unexplained > ROUNDING_ERROR &&
        !symspec_marked(graph->specs->narrowed, SYMSPEC_TIME))
        unit->fraction += unexplained;
    for (uint32_t i = 0; i < member_count; i++) {
        graph->nodes[members[i]].shown = unit->shown;
        graph->nodes[members[i]].fraction = unit->fraction;
    }
}

static bool only_excluded(const struct graph_node *node, enum symspec_kind kind)
{
    return symspec_marked(node->marks.excluded, kind) &&
           !symspec_marked(node->marks.included, kind);
}

static void apply_symspecs(const struct graph *graph, struct graph_node *node)
{
    node->shown = node->shown ? !only_excluded(node, SYMSPEC_GRAPH)
                              : graph_selects(graph, SYMSPEC_GRAPH, node);
    if (node->fraction == 0)
        node->fraction = graph_selects(graph, SYMSPEC_TIME, node) ? 1 : 0;
    else if (only_excluded(node, SYMSPEC_TIME))
        node->fraction = 0;
}

static void pass_selection_down(struct graph *graph, const double *shares, const uint32_t *sorted)
{
    const struct graph_node *unit = NULL;
    for (uint32_t i = graph->node_count; i--;) {
        if (graph_unit(graph, sorted[i]) != unit) {
            unit = graph_unit(graph, sorted[i]);
            inherit(graph, shares, sorted[i]);
        }
        apply_symspecs(graph, &graph->nodes[sorted[i]]);
    }
}

static void estimate_self_times(struct graph *graph, const uint32_t *sorted)
{
    for (uint32_t i = graph->node_count; i--;) {
        struct graph_node *node = &graph->nodes[sorted[i]];
        node->shown_self = node->self * node->fraction;
        node->children = 0;
        graph->shown_total += node->shown_self;
    }
    for (uint32_t i = 0; i < graph->cycle_count; i++) {
        struct graph_node *cycle = &graph->nodes[graph->node_count + i];
        const uint32_t *members = graph_list(&graph->members, i);
        cycle->self = cycle->children = 0;
        for (uint32_t j = 0; j < graph_list_size(&graph->members, i); j++)
            if (graph->nodes[members[j]].fraction != 0)
                cycle->self += graph->nodes[members[j]].self;
        /* GNU gprof shows no time for a cycle that nothing calls, though its members have some.  */
        bool uncalled = cycle->fraction == 0 && !graph->specs->strict;
        cycle->shown_self = uncalled ? cycle->self : cycle->fraction * cycle->self;
    }
}

static void charge_caller(struct graph *graph, struct graph_arc *arc, double share)
{
    struct graph_node *caller = &graph->nodes[arc->caller];
    const struct graph_node *callee = graph_unit(graph, arc->callee);
    arc->self = arc->children = 0;
    if (share == 0 || caller->fraction == 0 || graph->nodes[arc->callee].fraction == 0)
        return;

    arc->self = callee->self * share;
    arc->children = callee->children * share;
    double time = arc->self + arc->children;
    double shown_time = caller->fraction * time;
    arc->self *= caller->fraction;
    arc->children *= caller->fraction;
    caller->children += time;
    caller->shown_children += shown_time;
    if (caller->cycle) {
        graph_unit(graph, arc->caller)->children += time;
        graph_unit(graph, arc->caller)->shown_children += shown_time;
    }
}

static void pass_time_up(struct graph *graph, const double *shares, const uint32_t *sorted)
{
    for (uint32_t i = 0; i < graph->node_count; i++) {
        const uint32_t *arcs = graph_list(&graph->callees, sorted[i]);
        for (uint32_t j = graph_list_size(&graph->callees, sorted[i]); j--;)
            charge_caller(graph, &graph->arcs[arcs[j]], shares[arcs[j]]);
    }
}

static void show_as_measured(struct graph *graph)
{
    for (uint32_t i = 0; i < graph->node_count + graph->cycle_count; i++) {
        graph->nodes[i].shown_self = graph->nodes[i].self;
        graph->nodes[i].shown_children = graph->nodes[i].children;
    }
    graph->shown_total = graph->total;
}

void propagate(struct graph *graph, const uint32_t *sorted)
{
    if (graph->measured)
        measure_cycles(graph);
    double *shares = arc_shares(graph);
    pass_selection_down(graph, shares, sorted);
    if (graph->measured && !symspecs_have(graph->specs, SYMSPEC_TIME)) {
        show_as_measured(graph);
    } else {
        estimate_self_times(graph, sorted);
        pass_time_up(graph, shares, sorted);
    }
    free(shares);
}
