/* The nodes of a directed graph that every path from node 0 to a goal must pass: the goal's
   dominators.  Nothing here uses malloc or stdio.  */
#ifndef GMONFMT_BASE_ROUTE_H
#define GMONFMT_BASE_ROUTE_H

#include "gmonfmt/base/buffer.h"

/* How a step is reached from the one before it.  */
enum route_link {
    ROUTE_DIRECT, /* by one edge, and in no other way */
    ROUTE_EITHER, /* by one edge, or through other nodes */
    ROUTE_GAP     /* only through other nodes, none of which is certain */
};

struct route_step {
    uint32_t node;
    enum route_link link;
    uint64_t label; /* of the edge, unless LINK is ROUTE_GAP */
};

/* Start with all zeros.  */
struct route {
    const struct route_step *steps; /* outermost first; without node 0, and ending at the goal */
    size_t count;
    bool failed; /* memory ran out at some time */
    /* The rest is private.  */
    struct buffer edges, nodes, store;
};

/* No two edges may have the same FROM and TO.  */
void route_add_edge(struct route *route, uint32_t from, uint32_t to, uint64_t label);

/* Set the steps, and forget the edges.  There are no steps if GOAL cannot be reached, or only by a
   path of hundreds of edges.  All nodes are below NODE_COUNT.  */
void route_find(struct route *route, uint32_t node_count, uint32_t goal);

void route_fini(struct route *route);

#endif
