/* -r and -R.  Arcs are taken from the busiest down, and each joins its caller's chain of functions
   to its callee's.  The chains follow one another by their busiest arc; unused functions go last.
 */
#include "reporter/callgraph/tables.h"
#include "reporter/input/listing.h"
#include "reporter/util/diag.h"

#include <stdlib.h>

#define CHAIN_END UINT32_MAX

struct link {
    uint32_t toward_first; /* itself for the first of a chain */
    uint32_t next;
    uint32_t last; /* valid for the first of a chain */
    bool placed;
};

struct link_order {
    const struct graph *graph;
    struct link *links;
    uint32_t *nodes;
    uint32_t count;
};

static uint32_t chain_of(struct link *links, uint32_t node)
{
    while (links[node].toward_first != node) {
        links[node].toward_first = links[links[node].toward_first].toward_first;
        node = links[node].toward_first;
    }
    return node;
}

static void join_chains(struct link *links, const struct graph_arc *arc)
{
    uint32_t front = chain_of(links, arc->caller), back = chain_of(links, arc->callee);
    if (front == back)
        return;
    links[links[front].last].next = back;
    links[front].last = links[back].last;
    links[back].toward_first = front;
}

static void place_chain(struct link_order *order, uint32_t member)
{
    uint32_t node = chain_of(order->links, member);
    if (order->links[node].placed)
        return;
    order->links[node].placed = true;
    for (; node != CHAIN_END; node = order->links[node].next)
        if (order->graph->nodes[node].address)
            order->nodes[order->count++] = node;
}

static int busiest_first(const struct graph *graph, uint32_t left, uint32_t right)
{
    return COMPARE(graph->arcs[right].count, graph->arcs[left].count);
}

/* The executable's functions in the order suggested; to be freed.  */
static uint32_t *order_functions(const struct graph *graph, uint32_t *count)
{
    struct link_order order = {graph, xcalloc(graph->node_count, sizeof *order.links),
                               xcalloc(graph->node_count, sizeof *order.nodes), 0};
    for (uint32_t i = 0; i < graph->node_count; i++)
        order.links[i] = (struct link){.toward_first = i, .next = CHAIN_END, .last = i};

    uint32_t *arcs = graph_sorted(graph, graph->arc_count, busiest_first);
    for (uint32_t i = 0; i < graph->arc_count; i++)
        join_chains(order.links, &graph->arcs[arcs[i]]);
    for (uint32_t i = 0; i < graph->arc_count; i++)
        place_chain(&order, graph->arcs[arcs[i]].caller);
    for (uint32_t i = 0; i < graph->node_count; i++)
        if (!table_is_idle(&graph->nodes[i]))
            place_chain(&order, i);
    for (uint32_t i = 0; i < graph->node_count; i++)
        place_chain(&order, i);

    free(arcs);
    free(order.links);
    *count = order.count;
    return order.nodes;
}

static void put_line(const struct layout *layout, const char *text)
{
    char *line = table_text(layout, text);
    fprintf(layout->out, "%s\n", line);
    free(line);
}

void layout_function_order(struct layout *layout, const struct graph *graph)
{
    uint32_t count;
    uint32_t *nodes = order_functions(graph, &count);
    for (uint32_t i = 0; i < count; i++)
        put_line(layout, graph->nodes[nodes[i]].symbol.name);
    free(nodes);
}

/* Add to FILES those that define GRAPH's functions, in the functions' order, and then the rest.  */
static void order_files(struct string_set *files, const struct graph *graph,
                        struct symbol_listing *listing)
{
    /* Indexed by a name's number among the listing's strings.  */
    size_t known = listing->strings.count;
    const char **file_of = xcalloc(known, sizeof *file_of);
    for (size_t i = listing->count; i--;)
        file_of[string_set_add(&listing->strings, listing->symbols[i].name)] =
            listing->symbols[i].file;

    uint32_t count;
    uint32_t *nodes = order_functions(graph, &count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t name = string_set_add(&listing->strings, graph->nodes[nodes[i]].symbol.name);
        if (name < known && file_of[name])
            string_set_add(files, file_of[name]);
    }
    for (size_t i = 0; i < listing->count; i++)
        if (listing->symbols[i].file)
            string_set_add(files, listing->symbols[i].file);
    free(nodes);
    free(file_of);
}

bool layout_file_order(struct layout *layout, const struct graph *graph, const char *map_path)
{
    struct symbol_listing listing;
    struct string_set files = {0};
    bool ok = symbol_listing_init(&listing, map_path);
    if (ok) {
        order_files(&files, graph, &listing);
        if (!files.count)
            ok = diag_fail("%s: no line names a file; use nm --print-file-name", map_path);
    }
    for (size_t i = 0; i < files.count; i++)
        put_line(layout, files.items[i]);
    string_set_fini(&files);
    symbol_listing_fini(&listing);
    return ok;
}
