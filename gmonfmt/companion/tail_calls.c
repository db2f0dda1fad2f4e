#include "gmonfmt/companion/tail_calls.h"

#include "gmonfmt/base/sort.h"
#include "gmonfmt/companion/tail_flow.h"

struct site_arc {
    place_t from;
    const struct companion_arc *arc;
};

/* The arcs that share one return address.  */
struct site {
    place_t from;
    const struct site_arc *arcs;
    size_t count;
};

/* Part of FRAMES: a chain, and then its regions.  */
struct stretch {
    size_t first, count, region_count;
};

/* In KNOWN_CHAINS, where other values are one more than an index of CHAINS.  */
#define EMPTY_CHAIN UINT32_MAX

/* In SITE_KINDS, for sites that call through a pointer.  */
enum site_kind {
    SITE_UNSEEN,
    SITE_OF_DEAD_ENDS,
    SITE_NEEDS_GRAPH
};

void tail_calls_fini(struct tail_calls *tails)
{
    exit_reader_fini(&tails->reader);
    buffer_fini(&tails->sites);
    buffer_fini(&tails->shares);
    buffer_fini(&tails->shared);
    buffer_fini(&tails->chains);
    buffer_fini(&tails->frames);
    pair_map_fini(&tails->known_chains);
    pair_map_fini(&tails->site_kinds);
    tail_graph_fini(&tails->graph);
    route_fini(&tails->route);
}

bool tail_calls_failed(const struct tail_calls *tails)
{
    return tails->failed || tails->graph.failed || tails->route.failed ||
           tails->known_chains.failed || tails->site_kinds.failed ||
           exit_reader_failed(&tails->reader);
}

void tail_calls_begin(struct tail_calls *tails, const struct companion_thread *thread)
{
    tails->thread = thread;
    buffer_truncate(&tails->sites, 0);
    buffer_truncate(&tails->chains, 0);
    buffer_truncate(&tails->frames, 0);
    pair_map_clear(&tails->known_chains);
    pair_map_clear(&tails->site_kinds);
    for (size_t i = 0; i < thread->arc_count; i++) {
        struct site_arc item = {thread->arcs[i].from, &thread->arcs[i]};
        if (!item.arc->site && item.arc->count && place_address(item.from))
            buffer_append(&tails->sites, &item, sizeof item);
    }
    if (!sort_by_key(&tails->sites, sizeof(struct site_arc))) {
        tails->failed = true;
        buffer_truncate(&tails->sites, 0);
    }
}

/* The site FROM, whose arcs are the last of the first END.  */
static struct site site_before(const struct tail_calls *tails, place_t from, size_t end)
{
    const struct site_arc *arcs = (const struct site_arc *)tails->sites.data;
    size_t first = end;
    while (first && arcs[first - 1].from == from)
        first--;
    if (first == end)
        return (struct site){.from = from};
    return (struct site){from, &arcs[first], end - first};
}

static struct site site_at(const struct tail_calls *tails, place_t from)
{
    return site_before(tails, from, sort_rank(&tails->sites, sizeof(struct site_arc), from));
}

static bool is_known(struct destination to)
{
    return to.lead == LEAD_FUNCTION || to.lead == LEAD_UNNAMED;
}

static bool is_same(struct destination a, struct destination b)
{
    return is_known(a) && a.lead == b.lead && a.symbol == b.symbol;
}

static struct destination counted_by(struct tail_calls *tails, const struct companion_arc *arc)
{
    return exits_function_at(&tails->reader, arc->self - 1);
}

/* Whether ARC is the thread's call of its start routine, which it may also call like any other.  */
static bool starts_thread(struct tail_calls *tails, const struct companion_arc *arc,
                          struct destination function)
{
    const struct companion_thread *thread = tails->thread;
    if (function.place != thread->start || arc->count != thread->threads)
        return false;
    for (size_t i = 0; i < thread->arc_count; i++)
        if (&thread->arcs[i] != arc && thread->arcs[i].self == arc->self)
            return false;
    return true;
}

/* With no counts to tell which regions the OpenMP library entered, it may have been any.  */
static void add_all_regions(struct tail_calls *tails, place_t from, struct destination goal)
{
    const struct program *program = &tails->reader.program;
    const struct symtab *table =
        program->region_table && goal.symbol && goal.symbol->fragment != FRAGMENT_REGION
            ? program->region_table(program->context, from - 1, goal.place)
            : NULL;
    for (size_t i = 0; table && i < table->count; i++) {
        place_t start = place_make(place_object(goal.place), table->symbols[i].address);
        if (table->symbols[i].fragment == FRAGMENT_REGION)
            tail_graph_node(&tails->graph, exits_function_at(&tails->reader, start));
    }
}

/* Build and solve the graph of SITE, which leads to CALLEE.  If GOAL is not NULL it gets a node,
   which is returned; else the result is 1.  0 if memory ran out.  */
static uint32_t study(struct tail_calls *tails, struct site site, struct destination callee,
                      const struct destination *goal)
{
    struct tail_graph *graph = &tails->graph;
    tail_graph_begin(graph);
    uint32_t start = 0;
    for (size_t i = 0; i < site.count; i++) {
        const struct companion_arc *arc = site.arcs[i].arc;
        struct destination function = counted_by(tails, arc);
        uint32_t node = is_known(function) ? tail_graph_node(graph, function) : 0;
        /* Unnamed code may be many functions, so its counts say nothing.  */
        if (!node || !function.symbol)
            continue;
        graph->nodes[node].count += arc->count;
        graph->nodes[node].self = arc->self;
        start = starts_thread(tails, arc, function) ? node : start;
    }
    if (goal && !site.count && !is_known(callee))
        add_all_regions(tails, site.from, *goal);
    uint32_t result = goal ? tail_graph_node(graph, *goal) : 1;
    tail_graph_connect(graph, &tails->reader, callee, start);
    if (graph->failed)
        return 0;
    tail_flow(graph);
    return result;
}

static void add_share(struct tail_calls *tails, struct tail_share share)
{
    if (share.count)
        buffer_append(&tails->shares, &share, sizeof share);
}

/* Whether SITE, which has one arc and leads to CALLEE, surely made all the calls of that arc.  */
static bool is_plain(struct tail_calls *tails, struct site site, struct destination callee)
{
    struct exit_reader *reader = &tails->reader;
    const struct companion_arc *arc = site.arcs->arc;
    struct destination function = counted_by(tails, arc);
    if (is_known(callee) && !is_same(callee, function))
        return false;
    /* The function may have jumped back to itself.  That could only mark the arc.  */
    if (!reader->program.has_pointer || !function.symbol || arc->count == 1)
        return true;
    struct exits exits = exits_of(reader, function);
    for (uint32_t i = 0; exits.returns && i < exits.count; i++)
        if (is_same(exits_item(reader, exits.first + i).to, function))
            return false;
    return !exits.count || !tail_graph_may_reenter(reader, function, arc->count);
}

/* Whether SITE, which calls through a pointer, made all its calls, as none of them can have jumped.
 */
static bool has_only_dead_ends(struct tail_calls *tails, struct site site)
{
    for (size_t i = 0; i < site.count; i++) {
        struct destination function = counted_by(tails, site.arcs[i].arc);
        if (function.place == tails->thread->start ||
            !tail_graph_is_dead_end(&tails->reader, function))
            return false;
    }
    return true;
}

static void share_site(struct tail_calls *tails, struct site site)
{
    struct destination callee = exits_callee(&tails->reader, site.from);
    if (site.count == 1 ? is_plain(tails, site, callee)
                        : !is_known(callee) && has_only_dead_ends(tails, site))
        return;
    if (!study(tails, site, callee, NULL))
        return;
    const struct tail_graph *graph = &tails->graph;
    for (uint32_t i = 0; i < graph->edge_count; i++) {
        const struct tail_edge *edge = &graph->edges[i];
        if (edge->settled)
            add_share(tails, (struct tail_share){site.from, graph->nodes[edge->to].self, edge->jump,
                                                 edge->flow, false});
    }
    for (uint32_t i = 1; i < graph->node_count; i++)
        add_share(tails, (struct tail_share){site.from, graph->nodes[i].self, 0,
                                             graph->nodes[i].unexplained, true});
    for (size_t i = 0; i < site.count; i++)
        tails->shared.data[site.arcs[i].arc - tails->thread->arcs] =
            counted_by(tails, site.arcs[i].arc).lead == LEAD_FUNCTION;
}

const struct tail_share *tail_calls_share(struct tail_calls *tails, size_t *count)
{
    buffer_truncate(&tails->shares, 0);
    buffer_truncate(&tails->shared, 0);
    const struct site_arc *arcs = (const struct site_arc *)tails->sites.data;
    size_t end = tails->sites.size / sizeof *arcs;
    if (end && buffer_extend(&tails->shared, tails->thread->arc_count)) {
        while (end) {
            struct site site = site_before(tails, arcs[end - 1].from, end);
            share_site(tails, site);
            end -= site.count;
        }
    }
    tails->failed |= tails->shares.failed || tails->shared.failed;
    *count = tails->shares.size / sizeof(struct tail_share);
    return (const struct tail_share *)tails->shares.data;
}

bool tail_calls_replace(const struct tail_calls *tails, size_t index)
{
    return index < tails->shared.size && tails->shared.data[index];
}

/* Record the empty chain for each counted function that only the site of the last graph, at CALLER,
   can have entered.  A site with N callees would otherwise be studied up to N times.  */
static void remember_called(struct tail_calls *tails, place_t caller)
{
    struct tail_graph *graph = &tails->graph;
    for (uint32_t i = 0; i < graph->edge_count; i++)
        if (graph->edges[i].from && tail_flow_allows(graph, &graph->edges[i]))
            graph->nodes[graph->edges[i].to].jumped_to = true;
    for (uint32_t i = 1; i < graph->node_count; i++)
        if (graph->nodes[i].count && !graph->nodes[i].jumped_to)
            pair_map_set(&tails->known_chains, caller, graph->nodes[i].function.place, EMPTY_CHAIN);
}

/* Whether the site FROM, which calls through a pointer, must have called GOAL itself, as neither
   GOAL nor any function that was counted there can have jumped.  */
static bool calls_only_dead_ends(struct tail_calls *tails, place_t from, struct destination goal)
{
    if (!tail_graph_is_dead_end(&tails->reader, goal))
        return false;
    enum site_kind kind = pair_map_get(&tails->site_kinds, from, 0);
    if (kind == SITE_UNSEEN) {
        struct site site = site_at(tails, from);
        kind = site.count && has_only_dead_ends(tails, site) ? SITE_OF_DEAD_ENDS : SITE_NEEDS_GRAPH;
        pair_map_set(&tails->site_kinds, from, 0, kind);
        /* The graphs of other sites gain from knowing the hooks that counted these.  */
        for (size_t i = 0; kind == SITE_OF_DEAD_ENDS && i < site.count; i++)
            exits_learn_hook(&tails->reader, site.arcs[i].arc->self);
    }
    return kind == SITE_OF_DEAD_ENDS;
}

/* Append the frames that lead from the site FROM to GOAL.  */
static void trace(struct tail_calls *tails, place_t from, struct destination goal)
{
    struct destination callee = exits_callee(&tails->reader, from);
    if (is_same(callee, goal) || (!is_known(callee) && calls_only_dead_ends(tails, from, goal)))
        return;
    uint32_t last = study(tails, site_at(tails, from), callee, &goal);
    if (!last)
        return;
    const struct tail_graph *graph = &tails->graph;
    /* A goal that was counted adds nothing to the graph, which is then that of all such goals.  */
    if (graph->nodes[last].count) {
        remember_called(tails, from - 1);
        if (!graph->nodes[last].jumped_to)
            return;
    }
    struct route *route = &tails->route;
    for (uint32_t i = 0; i < graph->edge_count; i++)
        if (tail_flow_allows(graph, &graph->edges[i]))
            route_add_edge(route, graph->edges[i].from, graph->edges[i].to, graph->edges[i].jump);
    route_find(route, graph->node_count, last);
    if (route->count == 1 && route->steps->link == ROUTE_DIRECT)
        return;
    for (size_t i = 0; i < route->count; i++) {
        const struct route_step *step = &route->steps[i];
        struct tail_frame frame = {0, step->link};
        if (i)
            frame.place = step->link == ROUTE_DIRECT ? step->label
                                                     : graph->nodes[step[-1].node].function.place;
        buffer_append(&tails->frames, &frame, sizeof frame);
    }
}

/* Append the regions that the site of the last graph can have entered on the way to node GOAL.  */
static void list_regions(struct tail_calls *tails, uint32_t goal)
{
    struct tail_graph *graph = &tails->graph;
    graph->nodes[goal].leads_to_goal = true;
    for (bool grew = true; grew;) {
        grew = false;
        for (const struct tail_edge *edge = graph->edges; edge < graph->edges + graph->edge_count;
             edge++) {
            struct tail_node *from = &graph->nodes[edge->from];
            if (!from->leads_to_goal && graph->nodes[edge->to].leads_to_goal &&
                tail_flow_allows(graph, edge))
                grew = from->leads_to_goal = true;
        }
    }
    for (uint32_t i = 1; i < graph->node_count; i++) {
        struct destination function = graph->nodes[i].function;
        if (graph->nodes[i].leads_to_goal && function.symbol &&
            function.symbol->fragment == FRAGMENT_REGION)
            buffer_append(&tails->frames, &(struct tail_frame){function.place, ROUTE_GAP},
                          sizeof(struct tail_frame));
    }
}

struct tail_chain tail_calls_chain(struct tail_calls *tails, place_t caller, place_t callee)
{
    struct destination goal = exits_function_at(&tails->reader, callee);
    if (!is_known(goal) || tail_calls_failed(tails))
        return (struct tail_chain){0};
    place_t key = goal.symbol ? goal.place : 0;
    uint32_t number = pair_map_get(&tails->known_chains, caller, key);
    if (number == EMPTY_CHAIN)
        return (struct tail_chain){0};
    if (!number) {
        struct stretch stretch = {tails->frames.size / sizeof(struct tail_frame), 0, 0};
        trace(tails, caller + 1, goal);
        stretch.count = tails->frames.size / sizeof(struct tail_frame) - stretch.first;
        if (stretch.count && tails->route.steps->link == ROUTE_GAP)
            list_regions(tails, tails->route.steps->node);
        stretch.region_count =
            tails->frames.size / sizeof(struct tail_frame) - stretch.first - stretch.count;
        buffer_append(&tails->chains, &stretch, sizeof stretch);
        tails->failed |= tails->chains.failed || tails->frames.failed;
        if (tails->failed)
            return (struct tail_chain){0};
        number = (uint32_t)(tails->chains.size / sizeof stretch);
        pair_map_set(&tails->known_chains, caller, key, number);
    }
    struct stretch stretch = ((const struct stretch *)tails->chains.data)[number - 1];
    const struct tail_frame *frames = (const struct tail_frame *)tails->frames.data;
    if (!stretch.count)
        return (struct tail_chain){0};
    frames += stretch.first;
    return (struct tail_chain){frames, stretch.count, frames + stretch.count, stretch.region_count};
}
