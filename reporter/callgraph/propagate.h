/* The second step of graph_analyse.  */
#ifndef REPORTER_CALLGRAPH_PROPAGATE_H
#define REPORTER_CALLGRAPH_PROPAGATE_H

#include "reporter/callgraph/graph.h"

/* Pass selection down from callers, and time up from callees.  SORTED is from cycles_find.  */
void propagate(struct graph *graph, const uint32_t *sorted);

#endif
