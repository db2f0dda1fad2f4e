/* A tally as a call graph of gprof's kind, which has cycles and passes time and selection along its
   arcs.  */
#ifndef REPORTER_ANALYSIS_TALLY_GRAPH_H
#define REPORTER_ANALYSIS_TALLY_GRAPH_H

#include "reporter/analysis/tally.h"
#include "reporter/callgraph/graph.h"

/* Make and analyse a graph, in seconds, whose nodes are TALLY's rows, in order.  SPECS may be NULL.
   End with graph_fini.  */
void tally_graph_init(struct graph *graph, const struct tally *tally, struct symspecs *specs);

/* For want of stacks, share each function's time among its callers by their calls.  */
void tally_graph_estimate(struct tally *tally);

/* Hide the rows to which -q and -Q give no entry.  */
void tally_graph_select(struct tally *tally, struct symspecs *specs);

#endif
