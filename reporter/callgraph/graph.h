/* A call graph as gprof's tables need it: cycles, the time of callees charged to callers, order.

   Use: graph_init; fill in the nodes; graph_select; graph_add_arc for each arc; graph_analyse;
   then the functions of layout.h.  Nothing recurses, and the cost is that of sorting.

   Times are in any one unit; struct layout says how many make a second.  */
#ifndef REPORTER_CALLGRAPH_GRAPH_H
#define REPORTER_CALLGRAPH_GRAPH_H

#include "reporter/options/symspec.h"
#include "reporter/util/map.h"

#define GRAPH_NONE UINT32_MAX

struct graph_arc {
    uint32_t caller, callee;
    uint64_t count;
    double self, children; /* the callee's time on behalf of this caller */
};

/* A function or, past the graph's node_count, a cycle as a whole.  */
struct graph_node {
    /* Given by the graph's user, who keeps the strings.  Sorting goes by symbol.name.  */
    struct symspec_subject symbol;
    const char *label; /* as printed, already safe for a terminal; NULL prints symbol.name */
    uint64_t address;  /* 0 for what is no symbol of the executable; -r and -R skip those */
    double self;
    double children; /* total less self time; given if measured, or if no call is counted */
    bool local;      /* the index adds the file's name */
    bool opaque;     /* many functions under one name, such as a library: it closes no cycle */
    bool unlisted;   /* left out of the flat profile, but not out of its percentages */

    /* From graph_select.  */
    struct symspec_marks marks;

    /* From graph_analyse.  */
    bool shown;         /* has an entry of its own in the call graph */
    bool spontaneous;   /* has an unknown caller */
    uint32_t cycle;     /* its cycle's number, from 1, or 0 */
    uint32_t index;     /* the [N] of the call graph */
    uint64_t calls;     /* by others */
    uint64_t recursive; /* by itself; for a cycle, between its members */
    double fraction;    /* of its time that -n and -N leave in the call graph */
    double shown_self, shown_children;
};

/* Many lists of numbers in one array: list N is items[starts[N]] up to items[starts[N + 1]].  */
struct graph_lists {
    uint32_t *starts;
    uint32_t *items;
};

static inline uint32_t graph_list_size(const struct graph_lists *lists, uint32_t list)
{
    return lists->starts[list + 1] - lists->starts[list];
}

static inline uint32_t *graph_list(const struct graph_lists *lists, uint32_t list)
{
    return &lists->items[lists->starts[list]];
}

struct graph {
    /* Given by the graph's user.  */
    struct graph_node *nodes; /* in a fixed order, such as by address, which settles ties */
    bool measured;            /* nodes and arcs come with times from stacks: do not estimate */
    bool arcs_are_distinct;   /* no two join the same nodes, so none need be looked up */
    double total;             /* all time, that in no node included */

    struct symspecs *specs;
    uint32_t node_count, cycle_count, arc_count;
    struct graph_arc *arcs;
    struct map arc_index;

    /* From graph_analyse.  */
    struct graph_lists callers, callees; /* by node: arcs, in the order they were first added */
    struct graph_lists members;          /* by cycle number less one: nodes */
    uint32_t *order;                     /* nodes and cycles by index */
    double shown_total;                  /* the base of the call graph's percentages */
};

/* Make NODE_COUNT zeroed nodes.  */
void graph_init(struct graph *graph, uint32_t node_count);
void graph_fini(struct graph *graph);

/* Match every node against SPECS, which must outlive GRAPH.  */
void graph_select(struct graph *graph, struct symspecs *specs);

/* Add ARC unless the symspecs delete it.  Arcs between the same two nodes are summed.  Its times
   matter only in a measured graph, where its count may well be 0.  A caller of GRAPH_NONE is an
   unknown one: its calls count, and it is shown as "<spontaneous>".  */
void graph_add_arc(struct graph *graph, struct graph_arc arc);

void graph_analyse(struct graph *graph);

/* Sort ITEMS, which are numbers of nodes or of arcs, keeping the order of those that tie.  */
typedef int graph_comparison(const struct graph *graph, uint32_t left, uint32_t right);
void graph_sort(const struct graph *graph, uint32_t *items, uint32_t count,
                graph_comparison *compare);

/* The numbers from 0 to below COUNT, sorted likewise; to be freed.  */
uint32_t *graph_sorted(const struct graph *graph, uint32_t count, graph_comparison *compare);

static inline bool graph_selects(const struct graph *graph, enum symspec_kind kind,
                                 const struct graph_node *node)
{
    return symspecs_select(graph->specs, kind, node->marks);
}

/* The node that stands for NODE's cycle, or else NODE.  */
static inline struct graph_node *graph_unit(const struct graph *graph, uint32_t node)
{
    uint32_t cycle = graph->nodes[node].cycle;
    return &graph->nodes[cycle ? graph->node_count + cycle - 1 : node];
}

/* Does ARC stay within one function or one cycle?  */
static inline bool graph_arc_is_inner(const struct graph *graph, const struct graph_arc *arc)
{
    return graph_unit(graph, arc->caller) == graph_unit(graph, arc->callee);
}

#endif
