/* How often each edge of a tail graph was taken.  Every entry of a function came along one edge,
   and is followed by at most one jump.  Where that leaves only one answer, the edge is settled.  */
#ifndef GMONFMT_COMPANION_TAIL_FLOW_H
#define GMONFMT_COMPANION_TAIL_FLOW_H

#include "gmonfmt/companion/tail_graph.h"

/* The flows into a node and its UNEXPLAINED always add up to its count.  */
void tail_flow(struct tail_graph *graph);

/* Whether EDGE can have been taken at all.  Context: after tail_flow.  */
bool tail_flow_allows(const struct tail_graph *graph, const struct tail_edge *edge);

#endif
