#include "gmonfmt/base/route.h"

enum {
    /* Each node of the path costs a search of the whole graph.  */
    LONGEST_PATH = 256
};

/* Lists of edges are linked by one more than an index, and end at 0.  */
struct edge {
    uint64_t label;
    uint32_t from, to;
    uint32_t next_out, next_in;
};

struct node {
    uint32_t first_out, first_in;
    uint32_t reached_from, next_in_queue;
    uint32_t next_on_path;
    uint32_t search; /* the number of the last search that reached it */
};

struct graph {
    struct node *nodes;
    struct edge *edges;
    uint32_t search;
};

void route_add_edge(struct route *route, uint32_t from, uint32_t to, uint64_t label)
{
    struct edge edge = {.label = label, .from = from, .to = to};
    buffer_append(&route->edges, &edge, sizeof edge);
}

static bool is_reached(const struct graph *graph, uint32_t node)
{
    return graph->nodes[node].search == graph->search;
}

/* Reach all that node 0 leads to without passing AVOIDED, breadth first.  */
static void search(struct graph *graph, uint32_t avoided)
{
    struct node *nodes = graph->nodes;
    nodes[0].search = ++graph->search;
    for (uint32_t at = 0, last = 0;; at = nodes[at].next_in_queue) {
        for (uint32_t i = nodes[at].first_out; i; i = graph->edges[i - 1].next_out) {
            uint32_t to = graph->edges[i - 1].to;
            if (to == avoided || is_reached(graph, to))
                continue;
            nodes[to].search = graph->search;
            nodes[to].reached_from = at;
            last = nodes[last].next_in_queue = to;
        }
        if (at == last)
            return;
    }
}

/* Context: the last search avoided NODE, so edges that only loop back to it do not count.  */
static struct route_step step_to(const struct graph *graph, uint32_t node, uint32_t previous)
{
    struct route_step step = {node, ROUTE_GAP, 0};
    bool direct = false, detour = false;
    for (uint32_t i = graph->nodes[node].first_in; i; i = graph->edges[i - 1].next_in) {
        const struct edge *edge = &graph->edges[i - 1];
        if (edge->from == previous) {
            direct = true;
            step.label = edge->label;
        } else {
            detour |= is_reached(graph, edge->from);
        }
    }
    if (direct)
        step.link = detour ? ROUTE_EITHER : ROUTE_DIRECT;
    return step;
}

/* A dominator lies on any one path, and without it the goal is out of reach.  */
static void list_steps(struct buffer *steps, struct graph *graph, uint32_t goal)
{
    struct node *nodes = graph->nodes;
    search(graph, 0);
    if (!is_reached(graph, goal))
        return;
    for (uint32_t at = goal, length = 0; at; at = nodes[at].reached_from) {
        if (++length > LONGEST_PATH)
            return;
        nodes[nodes[at].reached_from].next_on_path = at;
    }
    for (uint32_t at = nodes[0].next_on_path, previous = 0; at; at = nodes[at].next_on_path) {
        search(graph, at);
        if (is_reached(graph, goal))
            continue;
        struct route_step step = step_to(graph, at, previous);
        buffer_append(steps, &step, sizeof step);
        previous = at;
    }
}

void route_find(struct route *route, uint32_t node_count, uint32_t goal)
{
    buffer_truncate(&route->store, 0);
    struct graph graph = {buffer_extend(&route->nodes, node_count * sizeof(struct node)),
                          (struct edge *)route->edges.data, 0};
    if (graph.nodes && !route->edges.failed) {
        for (uint32_t i = 0; i < route->edges.size / sizeof(struct edge); i++) {
            struct edge *edge = &graph.edges[i];
            edge->next_out = graph.nodes[edge->from].first_out;
            edge->next_in = graph.nodes[edge->to].first_in;
            graph.nodes[edge->from].first_out = graph.nodes[edge->to].first_in = i + 1;
        }
        list_steps(&route->store, &graph, goal);
    }
    route->failed |= route->nodes.failed || route->edges.failed || route->store.failed;
    route->steps = (const struct route_step *)route->store.data;
    route->count = route->failed ? 0 : route->store.size / sizeof *route->steps;
    buffer_truncate(&route->nodes, 0);
    buffer_truncate(&route->edges, 0);
}

void route_fini(struct route *route)
{
    buffer_fini(&route->edges);
    buffer_fini(&route->nodes);
    buffer_fini(&route->store);
    *route = (struct route){0};
}
