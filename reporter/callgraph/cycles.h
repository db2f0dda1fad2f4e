/* The first step of graph_analyse.  */
#ifndef REPORTER_CALLGRAPH_CYCLES_H
#define REPORTER_CALLGRAPH_CYCLES_H

#include "reporter/callgraph/graph.h"

/* Number GRAPH's cycles, list their members and make a zeroed node for each.  Returns all the
   functions, to be freed: callees before their callers, the members of a cycle together.  */
uint32_t *cycles_find(struct graph *graph);

#endif
