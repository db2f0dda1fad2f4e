/* The ways in which the functions that return to one call site can have been entered.  A function
   that is entered by a jump keeps the return address of the one that jumped, so they all seem to
   have been called from that site.  Nothing here uses malloc or stdio.  */
#ifndef GMONFMT_COMPANION_TAIL_GRAPH_H
#define GMONFMT_COMPANION_TAIL_GRAPH_H

#include "gmonfmt/companion/exits.h"

/* Node 0 is the site.  The others are functions, and one node stands for all unnamed code.  */
struct tail_node {
    struct destination function;
    uint64_t count; /* how often it was entered, or 0 if that was not counted */
    place_t self;   /* where its hook returns to, if it was counted */
    bool sealed;    /* it ends only by jumping along its edges, to counted functions */
    bool prompt;    /* it calls nothing that could keep it from ending */
    /* From tail_flow: the entries that no settled edge accounts for, and those after which it is
       not known to have jumped.  */
    uint64_t unexplained, spare;
    bool leads_to_goal, jumped_to; /* for tail_calls.c */
    /* For tail_graph.c.  */
    bool called;                      /* the site has an edge to it */
    place_t pointer_jump, vague_jump; /* its exits to any function, and to one that has no name */
    uint64_t best_supply;             /* the greatest count of another node with an edge to it */
    /* For tail_flow.c: sums over its unsettled edges.  */
    struct tail_sums {
        uint32_t in, usable_in, out;
        uint64_t supply, pledged, demand;
    } open;
};

struct tail_edge {
    uint32_t from, to;
    place_t jump; /* within the instruction; the function's start if there are several */
    /* From tail_flow: if SETTLED, the edge was taken exactly FLOW times.  */
    bool settled;
    uint64_t flow;
    bool deduced; /* for tail_flow.c: it is settled in this round */
};

/* Start with all zeros.  */
struct tail_graph {
    struct tail_node *nodes;
    struct tail_edge *edges;
    uint32_t node_count, edge_count;
    bool failed; /* memory ran out at some time, and that graph is not to be used */
    /* The rest is private.  */
    struct buffer node_store, edge_store;
    struct pair_map index;
};

/* Start a graph with nothing but the site.  */
void tail_graph_begin(struct tail_graph *graph);

/* The node of FUNCTION, a LEAD_FUNCTION or LEAD_UNNAMED, which is added if it is new.  */
uint32_t tail_graph_node(struct tail_graph *graph, struct destination function);

/* Add the edges, and the uncounted functions that they pass.  The site leads to CALLEE.  If that is
   not known, and the start routine of the thread is among the nodes, START is its node, else 0.  */
void tail_graph_connect(struct tail_graph *graph, struct exit_reader *reader,
                        struct destination callee, uint32_t start);

/* Whether jumps through pointers may account for some of the COUNT entries of a FUNCTION that a
   site is known to have called.  */
bool tail_graph_may_reenter(const struct exit_reader *reader, struct destination function,
                            uint64_t count);

/* Whether FUNCTION jumps nowhere, and any site that calls through a pointer may have called it.  A
   site that has only such functions needs no graph, unless one is its thread's start routine.  */
bool tail_graph_is_dead_end(struct exit_reader *reader, struct destination function);

void tail_graph_fini(struct tail_graph *graph);

#endif
