#include "reporter/callgraph/relays.h"

#include "reporter/callgraph/cycles.h"
#include "reporter/util/alloc.h"

#include <stdlib.h>

/* A function outside any cycle, or a cycle as a whole, that the reader would share out wrongly.  */
struct unit {
    const uint32_t *members;
    uint32_t member_count;
    double time;        /* as the reader will add it up */
    double unexplained; /* of that, what is on no arc into it */
    double error;       /* the time that the reader would misplace */
    bool is_multiplied; /* it would give all the time to each of several callers */
};

struct planner {
    const struct graph *graph;
    struct relays *relays;
    uint32_t *loops; /* by node: its cycle if opaque nodes closed cycles too; NULL if none does */
    double *times;   /* by arc: what it should carry for the reader */
};

static bool passes_through_opaque(const struct graph *graph)
{
    for (uint32_t i = 0; i < graph->node_count; i++)
        if (graph->nodes[i].opaque && graph_list_size(&graph->callers, i) &&
            graph_list_size(&graph->callees, i))
            return true;
    return false;
}

static bool is_in_loop(const struct planner *planner, const struct graph_arc *arc)
{
    return planner->loops && planner->loops[arc->caller] &&
           planner->loops[arc->caller] == planner->loops[arc->callee];
}

static void bar_loops(struct planner *planner)
{
    const struct graph *graph = planner->graph;
    if (!passes_through_opaque(graph))
        return;
    planner->loops = cycles_through_opaque(graph);
    for (uint32_t i = 0; i < graph->arc_count; i++) {
        const struct graph_arc *arc = &graph->arcs[i];
        if (graph->nodes[arc->caller].opaque && arc->caller != arc->callee &&
            is_in_loop(planner, arc)) {
            planner->relays->by_arc[i] = RELAY_BARRED;
            planner->relays->needed |= graph->nodes[arc->caller].shown;
        }
    }
}

/* Whether the reader gives ARC a share of its callee's unit.  */
static bool enters(const struct planner *planner, uint32_t arc)
{
    return planner->relays->by_arc[arc] != RELAY_BARRED &&
           !graph_arc_is_inner(planner->graph, &planner->graph->arcs[arc]);
}

/* Without its barred arcs, an opaque node has less time to give, as when libc no longer leads to
   main.  The callers within the loop keep theirs, and those above it get what is left.  Returns
   the node's time.  */
static double shrink_opaque(struct planner *planner, uint32_t node)
{
    const struct graph *graph = planner->graph;
    double time = graph->nodes[node].shown_self, within = 0, above = 0;
    const uint32_t *arcs = graph_list(&graph->callees, node);
    for (uint32_t i = 0; i < graph_list_size(&graph->callees, node); i++)
        time += enters(planner, arcs[i]) ? planner->times[arcs[i]] : 0;
    arcs = graph_list(&graph->callers, node);
    uint32_t count = graph_list_size(&graph->callers, node);
    for (uint32_t i = 0; i < count; i++)
        if (enters(planner, arcs[i]))
            *(is_in_loop(planner, &graph->arcs[arcs[i]]) ? &within : &above) +=
                planner->times[arcs[i]];
    double left = time > within ? time - within : 0;
    for (uint32_t i = 0; above > left && i < count; i++)
        if (!is_in_loop(planner, &graph->arcs[arcs[i]]))
            planner->times[arcs[i]] *= left / above;
    return time;
}

static void judge(const struct planner *planner, struct unit *unit)
{
    const struct graph *graph = planner->graph;
    double calls = 0;
    uint32_t callers = 0;
    unit->unexplained = unit->time;
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t m = 0; m < unit->member_count; m++) {
            const uint32_t *arcs = graph_list(&graph->callers, unit->members[m]);
            for (uint32_t i = 0; i < graph_list_size(&graph->callers, unit->members[m]); i++) {
                if (!enters(planner, arcs[i]))
                    continue;
                double count = (double)graph->arcs[arcs[i]].count, time = planner->times[arcs[i]];
                if (pass == 0) {
                    calls += count;
                    callers++;
                    unit->unexplained -= time;
                } else {
                    double error = unit->time * (calls > 0 ? count / calls : 1) - time;
                    unit->error += error > 0 ? error : -error;
                }
            }
        }
    }
    unit->is_multiplied = calls == 0 && callers > 1;
}

static uint32_t add_relay(struct relays *relays, uint32_t callee, uint32_t arc, double time)
{
    *APPEND(relays->items, relays->count) = (struct relay){callee, arc, time};
    relays->needed = true;
    return relays->count;
}

static void relay_unit(const struct planner *planner, const struct unit *unit)
{
    const struct graph *graph = planner->graph;
    struct relays *relays = planner->relays;
    for (uint32_t m = 0; m < unit->member_count; m++) {
        uint32_t node = unit->members[m], idle = 0;
        const uint32_t *arcs = graph_list(&graph->callers, node);
        for (uint32_t i = 0; i < graph_list_size(&graph->callers, node); i++) {
            uint32_t arc = arcs[i];
            if (!enters(planner, arc))
                continue;
            if (planner->times[arc] > 0) {
                relays->by_arc[arc] = add_relay(relays, node, arc, planner->times[arc]);
            } else if (graph->arcs[arc].count) {
                idle = idle ? idle : add_relay(relays, node, GRAPH_NONE, 0);
                relays->by_arc[arc] = idle;
            }
        }
    }
    if (unit->unexplained > 1e-9 * graph->shown_total)
        add_relay(relays, *unit->members, GRAPH_NONE, unit->unexplained);
}

static int greatest_error_first(const void *left, const void *right)
{
    const struct unit *a = left, *b = right;
    int order = COMPARE(b->error, a->error);
    return order ? order : COMPARE(*a->members, *b->members);
}

static void relay_units(struct planner *planner)
{
    const struct graph *graph = planner->graph;
    struct unit *units = NULL;
    size_t count = 0;
    double error = 0;
    for (uint32_t i = 0; i < graph->node_count + graph->cycle_count; i++) {
        const uint32_t *number = &graph->order[i];
        const struct graph_node *node = &graph->nodes[*number];
        struct unit unit = {number, 1, .time = node->shown_self + node->shown_children};
        if (unit.time <= 0)
            break;
        if (*number >= graph->node_count) {
            unit.members = graph_list(&graph->members, node->cycle - 1);
            unit.member_count = graph_list_size(&graph->members, node->cycle - 1);
        } else if (node->cycle) {
            continue;
        } else if (node->opaque && planner->loops && planner->loops[*number]) {
            unit.time = shrink_opaque(planner, *number);
        }
        judge(planner, &unit);
        error += unit.error;
        if (unit.error > 0)
            *APPEND(units, count) = unit;
    }
    array_sort(units, count, sizeof *units, greatest_error_first);
    /* However little is multiplied, main comes to over 100%, and gprof2dot prints warnings.  */
    for (size_t i = 0; i < count; i++) {
        if (units[i].is_multiplied || error > TOLERATED_SHARE * graph->shown_total) {
            relay_unit(planner, &units[i]);
            error -= units[i].error;
        }
    }
    free(units);
}

/* Within a cycle, gprof2dot gives a member's time in full to each of several arcs that have no
   count, if another arc to it has one, and then fails its own check of the sum.  */
static void relay_uncounted(const struct planner *planner, uint32_t member)
{
    const struct graph *graph = planner->graph;
    const uint32_t *arcs = graph_list(&graph->callers, member);
    uint32_t count = graph_list_size(&graph->callers, member), uncounted = 0;
    bool weighed = false;
    for (int pass = 0; pass == 0 || (pass == 1 && weighed && uncounted > 1); pass++) {
        for (uint32_t i = 0; i < count; i++) {
            const struct graph_arc *arc = &graph->arcs[arcs[i]];
            if (arc->caller == member)
                continue;
            if (arc->count || !graph_arc_is_inner(graph, arc))
                weighed = true;
            else if (pass == 0)
                uncounted++;
            else
                planner->relays->by_arc[arcs[i]] =
                    add_relay(planner->relays, member, arcs[i], planner->times[arcs[i]]);
        }
    }
}

/* If so, the table's self times are not the whole, and no reader's shares can be right.  */
static bool is_filtered(const struct graph *graph)
{
    for (uint32_t i = 0; i < graph->node_count; i++)
        if (!graph->nodes[i].shown)
            return true;
    return symspecs_have(graph->specs, SYMSPEC_TIME);
}

void relays_init(struct relays *relays, const struct graph *graph)
{
    *relays = (struct relays){.by_arc = xcalloc(graph->arc_count, sizeof *relays->by_arc)};
    struct planner planner = {graph, relays, .times = xcalloc(graph->arc_count, sizeof(double))};
    for (uint32_t i = 0; i < graph->arc_count; i++)
        planner.times[i] = graph->arcs[i].self + graph->arcs[i].children;
    bar_loops(&planner);
    if (!is_filtered(graph)) {
        relay_units(&planner);
        for (uint32_t i = 0; i < graph->members.starts[graph->cycle_count]; i++)
            relay_uncounted(&planner, graph->members.items[i]);
    }
    free(planner.loops);
    free(planner.times);
}

void relays_fini(struct relays *relays)
{
    free(relays->items);
    free(relays->by_arc);
}
