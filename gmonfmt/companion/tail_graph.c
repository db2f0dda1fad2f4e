#include "gmonfmt/companion/tail_graph.h"

#include <string.h>

enum {
    /* How many uncounted functions are followed from one site.  */
    MOST_UNCOUNTED = 64,
    /* The most edges that jumps through pointers get.  Past that, hubs stand between.  */
    MOST_POINTER_EDGES = 4096
};

/* The second half of a key of INDEX.  */
enum {
    KEY_NODE,
    KEY_EDGE
};

static const struct destination unnamed = {LEAD_UNNAMED, PLACE_UNREAD, NULL};

static uint32_t find_node(const struct tail_graph *graph, struct destination function)
{
    return pair_map_get(&graph->index, function.symbol ? function.place : 0, KEY_NODE);
}

static uint32_t add_node(struct tail_graph *graph, struct destination function)
{
    struct tail_node *node = buffer_extend(&graph->node_store, sizeof *node);
    graph->failed |= !node;
    if (!node)
        return 0;
    node->function = function;
    graph->nodes = (struct tail_node *)graph->node_store.data;
    return graph->node_count++;
}

void tail_graph_begin(struct tail_graph *graph)
{
    buffer_truncate(&graph->node_store, 0);
    buffer_truncate(&graph->edge_store, 0);
    pair_map_clear(&graph->index);
    graph->node_count = graph->edge_count = 0;
    add_node(graph, (struct destination){0});
}

uint32_t tail_graph_node(struct tail_graph *graph, struct destination function)
{
    uint32_t node = find_node(graph, function);
    if (!node && (node = add_node(graph, function)))
        pair_map_set(&graph->index, function.symbol ? function.place : 0, KEY_NODE, node);
    return node;
}

static uint64_t edge_key(uint32_t from, uint32_t to)
{
    return (uint64_t)from << 32 | to;
}

static void add_edge(struct tail_graph *graph, uint32_t from, uint32_t to, place_t jump)
{
    /* The site's own edges, which may be very many, are each added once and need no index.  */
    uint64_t key = edge_key(from, to);
    uint32_t known = from ? pair_map_get(&graph->index, key, KEY_EDGE) : 0;
    if (known) {
        graph->edges[known - 1].jump = graph->nodes[from].function.place;
        return;
    }
    struct tail_edge *edge = buffer_extend(&graph->edge_store, sizeof *edge);
    graph->failed |= !edge;
    if (!edge)
        return;
    *edge = (struct tail_edge){.from = from, .to = to, .jump = jump};
    graph->edges = (struct tail_edge *)graph->edge_store.data;
    graph->edge_count++;
    if (from)
        pair_map_set(&graph->index, key, KEY_EDGE, graph->edge_count);
    else
        graph->nodes[to].called = true;
    uint64_t supply = graph->nodes[from].count ? graph->nodes[from].count : UINT64_MAX;
    if (from != to && supply > graph->nodes[to].best_supply)
        graph->nodes[to].best_supply = supply;
}

static bool is_region(struct destination function)
{
    return function.symbol && function.symbol->fragment == FRAGMENT_REGION;
}

/* The compiler makes these copies only for calls that it can see.  */
static bool has_no_pointer(struct destination function)
{
    const struct symbol *symbol = function.symbol;
    if (!symbol || symbol->fragment != FRAGMENT_CLONE)
        return symbol && symbol->fragment == FRAGMENT_PART;
    const char *suffix = strchr(symbol->name, '.');
    return strncmp(suffix, ".isra.", strlen(".isra.")) == 0 ||
           strncmp(suffix, ".constprop.", strlen(".constprop.")) == 0;
}

bool tail_graph_may_reenter(const struct exit_reader *reader, struct destination function,
                            uint64_t count)
{
    const struct program *program = &reader->program;
    return count > 1 && program->has_pointer && !has_no_pointer(function) && !is_region(function) &&
           program->has_pointer(program->context, function.place);
}

static bool is_main(struct destination function)
{
    return strcmp(function.symbol->name, "main") == 0;
}

bool tail_graph_is_dead_end(struct exit_reader *reader, struct destination function)
{
    return function.lead == LEAD_FUNCTION && !is_region(function) && !has_no_pointer(function) &&
           !is_main(function) && !exits_of(reader, function).count;
}

/* A site that calls through a pointer may have called any of the nodes.  But one that calls main or
   a thread's start routine calls nothing else, and one that calls OpenMP regions only those.  */
static void connect_unknown_site(struct tail_graph *graph, uint32_t start)
{
    bool regions = false;
    for (uint32_t i = 1; i < graph->node_count; i++) {
        const struct tail_node *node = &graph->nodes[i];
        regions |= is_region(node->function);
        if (node->count == 1 && is_main(node->function))
            start = i;
    }
    for (uint32_t i = 1; i < graph->node_count; i++)
        if (start     ? i == start
            : regions ? is_region(graph->nodes[i].function)
                      : !has_no_pointer(graph->nodes[i].function))
            add_edge(graph, 0, i, 0);
}

struct builder {
    struct tail_graph *graph;
    struct exit_reader *reader;
    uint32_t given;  /* the nodes below this were there before the functions were read */
    uint32_t callee; /* the node that the site is known to call, or 0 */
    uint32_t start;  /* the node of the thread's start routine, or 0 */
    bool complete;   /* a function that has a hook and no count did not run */
};

static bool counts_calls(struct exit_reader *reader, struct destination function)
{
    if (!function.symbol)
        return false;
    struct exits exits = exits_of(reader, function);
    return exits_call_hook(reader, &exits);
}

/* The node that an exit to FUNCTION leads to, or 0 if it was never taken.  */
static uint32_t node_after(struct builder *builder, struct destination function)
{
    struct tail_graph *graph = builder->graph;
    uint32_t node = find_node(graph, function);
    if (node || (builder->complete && counts_calls(builder->reader, function)))
        return node;
    return tail_graph_node(graph, graph->node_count - builder->given < MOST_UNCOUNTED ? function
                                                                                      : unnamed);
}

static void connect_exits(struct builder *builder, uint32_t from)
{
    struct tail_graph *graph = builder->graph;
    struct destination function = graph->nodes[from].function;
    if (!function.symbol) {
        graph->nodes[from].vague_jump = function.place;
        return;
    }
    struct exits exits = exits_of(builder->reader, function);
    bool sealed = !exits.returns;
    for (uint32_t i = 0; i < exits.count; i++) {
        struct exit exit = exits_item(builder->reader, exits.first + i);
        if (exit.to.lead == LEAD_POINTER || exit.to.lead == LEAD_CHOSEN) {
            struct tail_node *node = &graph->nodes[from];
            place_t *jump = exit.to.lead == LEAD_POINTER ? &node->pointer_jump : &node->vague_jump;
            *jump = *jump ? function.place : exit.jump;
            sealed = false;
            continue;
        }
        uint32_t to = node_after(builder, exit.to);
        if (to) {
            add_edge(graph, from, to, exit.jump);
            sealed &= graph->nodes[to].count > 0;
        }
    }
    graph->nodes[from].sealed = sealed;
    graph->nodes[from].prompt = exits.last_call == graph->nodes[from].self;
}

static bool may_reenter(const struct builder *builder, uint32_t index)
{
    const struct tail_node *node = &builder->graph->nodes[index];
    return index != builder->start &&
           tail_graph_may_reenter(builder->reader, node->function, node->count);
}

/* A function may point to itself, unless its direct jumpers are enough to explain it.  How often
   the site called it is not known, so that explains nothing.  */
static bool may_point_to_itself(const struct builder *builder, uint32_t index)
{
    const struct tail_node *node = &builder->graph->nodes[index];
    return node->called ? may_reenter(builder, index) : node->count > node->best_supply;
}

/* Whether a jump of FROM through a pointer is a rival to the direct jumps into TO.  Libraries are
   full of such jumps, and nearly all stay within them.  */
static bool may_point_to(const struct builder *builder, uint32_t from, uint32_t to)
{
    const struct tail_node *jumper = &builder->graph->nodes[from];
    const struct tail_node *target = &builder->graph->nodes[to];
    if ((to == builder->callee && !may_reenter(builder, to)) || has_no_pointer(target->function) ||
        is_region(target->function))
        return false;
    return jumper->count || (target->count && place_object(jumper->function.place) ==
                                                  place_object(target->function.place));
}

/* Threaded interpreters have hundreds of functions that can each jump to any other.  */
static void connect_crowd(struct builder *builder, uint32_t end)
{
    struct tail_graph *graph = builder->graph;
    for (int i = 0; i < 2; i++) {
        /* Two hubs, so that neither is taken for a certain step.  */
        uint32_t hub = add_node(graph, (struct destination){0});
        for (uint32_t k = 1; hub && k < end; k++) {
            if (graph->nodes[k].pointer_jump)
                add_edge(graph, k, hub, 0);
            if (k < builder->given && (k != builder->callee || may_reenter(builder, k)))
                add_edge(graph, hub, k, 0);
        }
    }
}

static void connect_pointers(struct builder *builder)
{
    struct tail_graph *graph = builder->graph;
    uint64_t jumpers = 0;
    for (uint32_t i = 1; i < graph->node_count; i++)
        jumpers += graph->nodes[i].pointer_jump != 0;
    if (jumpers * builder->given > MOST_POINTER_EDGES) {
        connect_crowd(builder, graph->node_count);
        return;
    }
    for (uint32_t i = 1; i < builder->given; i++)
        if (graph->nodes[i].pointer_jump && may_point_to_itself(builder, i))
            add_edge(graph, i, i, graph->nodes[i].pointer_jump);
    for (uint32_t from = 1; from < graph->node_count; from++)
        for (uint32_t to = 1; graph->nodes[from].pointer_jump && to < builder->given; to++)
            if (from != to && may_point_to(builder, from, to))
                add_edge(graph, from, to, graph->nodes[from].pointer_jump);
}

/* Where nothing else explains a node, any exit that might do so gets an edge.  */
static void connect_strays(struct builder *builder)
{
    struct tail_graph *graph = builder->graph;
    for (uint32_t to = 1; to < builder->given; to++) {
        if (graph->nodes[to].best_supply || graph->edge_count > 2 * MOST_POINTER_EDGES)
            continue;
        for (uint32_t from = 1; from < graph->node_count; from++) {
            const struct tail_node *node = &graph->nodes[from];
            if (from != to && node->pointer_jump)
                add_edge(graph, from, to, node->pointer_jump);
            if (from != to && node->vague_jump)
                add_edge(graph, from, to, node->vague_jump);
        }
    }
}

void tail_graph_connect(struct tail_graph *graph, struct exit_reader *reader,
                        struct destination callee, uint32_t start)
{
    struct builder builder = {.graph = graph, .reader = reader, .start = start};
    if (callee.lead == LEAD_FUNCTION || callee.lead == LEAD_UNNAMED)
        builder.callee = tail_graph_node(graph, callee);
    if (graph->failed)
        return;
    builder.given = graph->node_count;
    for (uint32_t i = 1; i < graph->node_count; i++) {
        if (graph->nodes[i].count) {
            exits_learn_hook(reader, graph->nodes[i].self);
            builder.complete = true;
        }
    }
    if (builder.callee) {
        add_edge(graph, 0, builder.callee, 0);
        /* If the callee has a hook and no count, recording began after it was entered.  */
        builder.complete &= graph->nodes[builder.callee].count || !counts_calls(reader, callee);
    } else {
        connect_unknown_site(graph, start);
    }
    for (uint32_t i = 1; i < graph->node_count; i++)
        connect_exits(&builder, i);
    connect_pointers(&builder);
    connect_strays(&builder);
    graph->failed |= graph->index.failed || exit_reader_failed(reader);
}

void tail_graph_fini(struct tail_graph *graph)
{
    buffer_fini(&graph->node_store);
    buffer_fini(&graph->edge_store);
    pair_map_fini(&graph->index);
}
