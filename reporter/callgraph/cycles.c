/* Tarjan's strongly connected components, with stacks of its own.  The order of the walk shows in
   the report, through the numbers of cycles and the order of tied members, so it is GNU gprof's:
   from each function in turn, along the most recently added arc first.  */
#include "reporter/callgraph/cycles.h"

#include "reporter/util/alloc.h"

#include <stdlib.h>
#include <string.h>

#define FINISHED UINT32_MAX

struct visit {
    uint32_t place; /* 0 until entered, then 1 + its place in OPEN, then FINISHED */
    uint32_t reach; /* the lowest PLACE that it can get back to */
    uint32_t arcs_left;
    /* For the first member entered of a finished component: its stretch of SORTED.  */
    uint32_t start, size;
};

struct walk {
    const struct graph *graph;
    bool through_opaque;
    struct visit *visits;
    uint32_t *path, *open, *sorted;
    uint32_t path_count, open_count, sorted_count;
};

static void enter(struct walk *walk, uint32_t node)
{
    walk->path[walk->path_count++] = node;
    walk->open[walk->open_count++] = node;
    walk->visits[node] = (struct visit){.place = walk->open_count, .reach = walk->open_count};
    if (walk->through_opaque || !walk->graph->nodes[node].opaque)
        walk->visits[node].arcs_left = graph_list_size(&walk->graph->callees, node);
}

static void finish_component(struct walk *walk, struct visit *head)
{
    uint32_t first = head->place - 1;
    head->start = walk->sorted_count;
    head->size = walk->open_count - first;
    for (uint32_t i = first; i < walk->open_count; i++) {
        walk->sorted[walk->sorted_count++] = walk->open[i];
        walk->visits[walk->open[i]].place = FINISHED;
    }
    walk->open_count = first;
}

static void walk_from(struct walk *walk, uint32_t root)
{
    const struct graph *graph = walk->graph;
    enter(walk, root);
    while (walk->path_count) {
        uint32_t node = walk->path[walk->path_count - 1];
        struct visit *visit = &walk->visits[node];
        if (!visit->arcs_left) {
            walk->path_count--;
            if (visit->reach == visit->place)
                finish_component(walk, visit);
            continue;
        }
        uint32_t arc = graph_list(&graph->callees, node)[visit->arcs_left - 1];
        const struct visit *callee = &walk->visits[graph->arcs[arc].callee];
        if (!callee->place) {
            /* Do not step past the arc: it is looked at again when the callee is done.  */
            enter(walk, graph->arcs[arc].callee);
            continue;
        }
        if (callee->place != FINISHED && callee->reach < visit->reach)
            visit->reach = callee->reach;
        visit->arcs_left--;
    }
}

static int by_number(const struct graph *graph, uint32_t left, uint32_t right)
{
    (void)graph;
    return COMPARE(left, right);
}

static void number_cycles(struct graph *graph, const struct walk *walk)
{
    struct graph_lists *members = &graph->members;
    members->starts = xcalloc(graph->node_count / 2 + 1, sizeof *members->starts);
    members->items = xcalloc(graph->node_count, sizeof *members->items);
    for (uint32_t node = 0; node < graph->node_count; node++) {
        const struct visit *head = &walk->visits[node];
        if (head->size < 2)
            continue;
        uint32_t *stretch = &walk->sorted[head->start];
        uint32_t cycle = ++graph->cycle_count;
        members->starts[cycle] = members->starts[cycle - 1] + head->size;
        memcpy(graph_list(members, cycle - 1), stretch, head->size * sizeof *stretch);
        for (uint32_t i = 0; i < head->size; i++)
            graph->nodes[stretch[i]].cycle = cycle;
        /* Sums are taken in this order, and rounding decides between near ties.  */
        graph_sort(graph, stretch, head->size, by_number);
    }
    for (uint32_t i = 0; i < graph->cycle_count; i++)
        graph->nodes[graph->node_count + i].cycle = i + 1;
}

/* The caller frees VISITS and SORTED.  */
static struct walk walk_all(const struct graph *graph, bool through_opaque)
{
    uint32_t count = graph->node_count;
    struct walk walk = {.graph = graph,
                        .through_opaque = through_opaque,
                        .visits = xcalloc(count, sizeof *walk.visits),
                        .path = xcalloc(count, sizeof *walk.path),
                        .open = xcalloc(count, sizeof *walk.open),
                        .sorted = xcalloc(count, sizeof *walk.sorted)};
    for (uint32_t node = 0; node < count; node++)
        if (!walk.visits[node].place)
            walk_from(&walk, node);
    free(walk.path);
    free(walk.open);
    return walk;
}

uint32_t *cycles_find(struct graph *graph)
{
    struct walk walk = walk_all(graph, false);
    number_cycles(graph, &walk);
    free(walk.visits);
    return walk.sorted;
}

uint32_t *cycles_through_opaque(const struct graph *graph)
{
    struct walk walk = walk_all(graph, true);
    uint32_t *numbers = xcalloc(graph->node_count, sizeof *numbers);
    for (uint32_t node = 0; node < graph->node_count; node++) {
        const struct visit *head = &walk.visits[node];
        for (uint32_t i = 0; head->size > 1 && i < head->size; i++)
            numbers[walk.sorted[head->start + i]] = node + 1;
    }
    free(walk.visits);
    free(walk.sorted);
    return numbers;
}
