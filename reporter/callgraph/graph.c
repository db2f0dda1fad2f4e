#include "reporter/callgraph/graph.h"

#include "reporter/callgraph/cycles.h"
#include "reporter/callgraph/propagate.h"
#include "reporter/util/alloc.h"

#include <stdlib.h>
#include <string.h>

void graph_init(struct graph *graph, uint32_t node_count)
{
    static struct symspecs no_specs;
    /* A cycle has at least two members, so this is room for all that there can be.  */
    size_t room = (size_t)node_count + node_count / 2;
    *graph = (struct graph){
        .nodes = xcalloc(room, sizeof *graph->nodes), .node_count = node_count, .specs = &no_specs};
}

static void lists_fini(struct graph_lists *lists)
{
    free(lists->starts);
    free(lists->items);
}

void graph_fini(struct graph *graph)
{
    free(graph->nodes);
    free(graph->arcs);
    free(graph->order);
    map_fini(&graph->arc_index);
    lists_fini(&graph->callers);
    lists_fini(&graph->callees);
    lists_fini(&graph->members);
}

void graph_select(struct graph *graph, struct symspecs *specs)
{
    graph->specs = specs;
    for (uint32_t i = 0; i < graph->node_count; i++)
        graph->nodes[i].marks = symspecs_match(specs, &graph->nodes[i].symbol);
}

void graph_add_arc(struct graph *graph, struct graph_arc arc)
{
    if (arc.caller == GRAPH_NONE) {
        static const struct symspec_subject unknown = {.name = "<spontaneous>"};
        struct graph_node *callee = &graph->nodes[arc.callee];
        if (symspecs_select_arc(graph->specs, &unknown, &callee->symbol)) {
            callee->calls += arc.count;
            callee->spontaneous = true;
        }
        return;
    }
    if (!symspecs_select_arc(graph->specs, &graph->nodes[arc.caller].symbol,
                             &graph->nodes[arc.callee].symbol))
        return;
    if (graph->arcs_are_distinct) {
        *APPEND(graph->arcs, graph->arc_count) = arc;
        return;
    }
    uint32_t *number = map_at(&graph->arc_index, arc.caller, arc.callee);
    if (!*number) {
        *APPEND(graph->arcs, graph->arc_count) = arc;
        *number = graph->arc_count;
        return;
    }
    struct graph_arc *sum = &graph->arcs[*number - 1];
    sum->count += arc.count;
    sum->self += arc.self;
    sum->children += arc.children;
}

/* Recurses log2(COUNT) deep.  Some of GNU gprof's comparisons are not transitive, so matching its
   output means splitting and merging as glibc's qsort does.  Unlike qsort, this is safe with such a
   comparison.  */
static void merge_sort(const struct graph *graph, uint32_t *items, uint32_t count,
                       graph_comparison *compare, uint32_t *spare)
{
    if (count < 2)
        return;
    uint32_t half = count / 2;
    merge_sort(graph, items, half, compare, spare);
    merge_sort(graph, items + half, count - half, compare, spare);
    /* Outside --gnu there is no need to imitate qsort, so skip halves that are in order.  */
    if (!graph->specs->strict && compare(graph, items[half - 1], items[half]) <= 0)
        return;
    memcpy(spare, items, half * sizeof *items);
    for (uint32_t left = 0, right = half, out = 0; left < half; out++) {
        if (right == count || compare(graph, spare[left], items[right]) <= 0)
            items[out] = spare[left++];
        else
            items[out] = items[right++];
    }
}

void graph_sort(const struct graph *graph, uint32_t *items, uint32_t count,
                graph_comparison *compare)
{
    if (count < 2)
        return;
    uint32_t *spare = xcalloc(count / 2, sizeof *spare);
    merge_sort(graph, items, count, compare, spare);
    free(spare);
}

uint32_t *graph_sorted(const struct graph *graph, uint32_t count, graph_comparison *compare)
{
    uint32_t *items = xcalloc(count, sizeof *items);
    for (uint32_t i = 0; i < count; i++)
        items[i] = i;
    graph_sort(graph, items, count, compare);
    return items;
}

static struct graph_lists list_arcs(const struct graph *graph, bool by_caller)
{
    struct graph_lists lists = {xcalloc((size_t)graph->node_count + 1, sizeof *lists.starts),
                                xcalloc(graph->arc_count, sizeof *lists.items)};
    for (uint32_t i = 0; i < graph->arc_count; i++)
        lists.starts[by_caller ? graph->arcs[i].caller : graph->arcs[i].callee]++;
    for (uint32_t node = 0; node < graph->node_count; node++)
        lists.starts[node + 1] += lists.starts[node];
    for (uint32_t i = graph->arc_count; i--;)
        lists.items[--lists.starts[by_caller ? graph->arcs[i].caller : graph->arcs[i].callee]] = i;
    return lists;
}

static void count_calls(struct graph *graph)
{
    /* At this point a node's CALLS counts only those from unknown callers.  */
    for (uint32_t i = 0; i < graph->node_count; i++) {
        if (graph->nodes[i].cycle && graph->nodes[i].spontaneous) {
            graph_unit(graph, i)->calls += graph->nodes[i].calls;
            graph_unit(graph, i)->spontaneous = true;
        }
    }
    for (uint32_t i = 0; i < graph->arc_count; i++) {
        const struct graph_arc *arc = &graph->arcs[i];
        struct graph_node *callee = &graph->nodes[arc->callee];
        if (arc->caller == arc->callee) {
            callee->recursive += arc->count;
            continue;
        }
        callee->calls += arc->count;
        if (!callee->cycle)
            continue;
        struct graph_node *cycle = graph_unit(graph, arc->callee);
        *(graph_arc_is_inner(graph, arc) ? &cycle->recursive : &cycle->calls) += arc->count;
    }
}

static int by_rank(const struct graph *graph, uint32_t left, uint32_t right)
{
    const struct graph_node *a = &graph->nodes[left], *b = &graph->nodes[right];
    int order = COMPARE(b->shown_self + b->shown_children, a->shown_self + a->shown_children);
    if (order)
        return order;
    if (left >= graph->node_count || right >= graph->node_count)
        return COMPARE(right >= graph->node_count, left >= graph->node_count);
    order = COMPARE(a->symbol.name[0] == '_', b->symbol.name[0] == '_');
    if (!order)
        order = COMPARE(b->calls, a->calls);
    return order ? order : strcmp(a->symbol.name, b->symbol.name);
}

void graph_analyse(struct graph *graph)
{
    map_fini(&graph->arc_index);
    graph->callers = list_arcs(graph, false);
    graph->callees = list_arcs(graph, true);

    uint32_t *sorted = cycles_find(graph);
    count_calls(graph);
    propagate(graph, sorted);
    free(sorted);

    uint32_t count = graph->node_count + graph->cycle_count;
    graph->order = graph_sorted(graph, count, by_rank);
    for (uint32_t i = 0; i < count; i++)
        graph->nodes[graph->order[i]].index = i + 1;
}
