/* The first step of graph_analyse.  */
#ifndef REPORTER_CALLGRAPH_CYCLES_H
#define REPORTER_CALLGRAPH_CYCLES_H

#include "reporter/callgraph/graph.h"

/* Number GRAPH's cycles, list their members and make a zeroed node for each.  Returns all the
   functions, to be freed: callees before their callers, the members of a cycle together.  */
uint32_t *cycles_find(struct graph *graph);

/* For each node of an analysed GRAPH, a number that it shares with those that it would be in a
   cycle with if opaque nodes closed cycles, or 0.  To be freed.  */
uint32_t *cycles_through_opaque(const struct graph *graph);

#endif
