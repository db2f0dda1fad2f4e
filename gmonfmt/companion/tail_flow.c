#include "gmonfmt/companion/tail_flow.h"

#include "gmonfmt/base/number.h"

enum {
    /* Each round settles at least one edge, and most graphs need two.  */
    MOST_ROUNDS = 32
};

static uint64_t sum_of(uint64_t a, uint64_t b)
{
    return a + least(b, UINT64_MAX - a);
}

/* Whether NODE must have gone along its one unsettled edge, each time that it ended.  */
static bool is_pledged(const struct tail_node *node)
{
    return node->count && node->sealed && node->open.out == 1;
}

static void sum_open_edges(struct tail_graph *graph)
{
    for (uint32_t i = 0; i < graph->node_count; i++)
        graph->nodes[i].open = (struct tail_sums){0};
    for (uint32_t i = 0; i < graph->edge_count; i++) {
        const struct tail_edge *edge = &graph->edges[i];
        struct tail_node *from = &graph->nodes[edge->from], *to = &graph->nodes[edge->to];
        if (edge->settled)
            continue;
        from->open.out++;
        from->open.demand = sum_of(from->open.demand, to->unexplained);
        to->open.in++;
        to->open.usable_in += from->spare > 0;
        to->open.supply = sum_of(to->open.supply, from->spare);
    }
    for (uint32_t i = 0; i < graph->edge_count; i++) {
        const struct tail_edge *edge = &graph->edges[i];
        struct tail_node *from = &graph->nodes[edge->from], *to = &graph->nodes[edge->to];
        if (!edge->settled && is_pledged(from))
            to->open.pledged = sum_of(to->open.pledged, from->spare);
    }
}

/* False if the counts allow more than one FLOW.  */
static bool deduce(const struct tail_node *from, const struct tail_node *to, uint64_t *flow)
{
    uint64_t needed = to->unexplained;
    /* The only way in.  In a snapshot, FROM's count may lag behind.  */
    *flow = needed;
    if (!needed || to->open.in == 1 || (to->open.usable_in == 1 && from->spare >= needed))
        return true;
    /* FROM must jump, and all that it can jump to is only just enough.  */
    if (from->count && from->sealed && from->open.demand == from->spare)
        return true;
    /* All that can jump here are only just enough; or those that must are.  */
    *flow = from->spare;
    return from->count && from->spare <= needed &&
           (to->open.supply == needed ||
            (is_pledged(from) && (from->prompt || to->open.pledged == needed)));
}

/* The sums go stale as edges are settled, so a round deduces from the state at its start.  */
static bool settle_round(struct tail_graph *graph)
{
    sum_open_edges(graph);
    for (uint32_t i = 0; i < graph->edge_count; i++) {
        struct tail_edge *edge = &graph->edges[i];
        const struct tail_node *from = &graph->nodes[edge->from], *to = &graph->nodes[edge->to];
        edge->deduced = !edge->settled && to->count && deduce(from, to, &edge->flow);
    }
    bool any = false;
    for (uint32_t i = 0; i < graph->edge_count; i++) {
        struct tail_edge *edge = &graph->edges[i];
        struct tail_node *from = &graph->nodes[edge->from], *to = &graph->nodes[edge->to];
        if (!edge->deduced)
            continue;
        any = edge->settled = true;
        edge->flow = least(edge->flow, to->unexplained);
        to->unexplained -= edge->flow;
        if (from->count)
            from->spare -= least(edge->flow, from->spare);
    }
    return any;
}

void tail_flow(struct tail_graph *graph)
{
    for (uint32_t i = 0; i < graph->node_count; i++) {
        struct tail_node *node = &graph->nodes[i];
        node->unexplained = node->count;
        node->spare = node->count ? node->count : UINT64_MAX;
    }
    for (int i = 0; i < MOST_ROUNDS && settle_round(graph); i++)
        continue;
}

bool tail_flow_allows(const struct tail_graph *graph, const struct tail_edge *edge)
{
    return edge->settled ? edge->flow > 0 : graph->nodes[edge->from].spare > 0;
}
