/* Keeps the call graph right for readers that ignore the times on its arcs.

   gprof2dot takes only self times and counts from the table.  It shares a function's time among its
   callers by their counts, and gives all of it to each if those are 0.  Where that would mislead,
   the caller's line cites a "relay" in place of the callee: an extra entry whose one callee line
   gives the arc's time as a whole number, in the column that the reader divides by.  So every call
   count stays what it was.  All this is on a page of its own, after the table.  */
#ifndef REPORTER_CALLGRAPH_RELAYS_H
#define REPORTER_CALLGRAPH_RELAYS_H

#include "reporter/callgraph/graph.h"

/* In place of a relay's number: the reader must not follow this arc.  It closes a loop through an
   opaque node, which is in no cycle, and gprof2dot would go round it for ever.  */
#define RELAY_BARRED UINT32_MAX

struct relay {
    uint32_t callee;
    /* GRAPH_NONE for the time that no caller explains, and for the one relay of time 0 that all the
       callee's arcs without time share.  */
    uint32_t arc;
    double time;
};

struct relays {
    struct relay *items;
    uint32_t count;
    uint32_t *by_arc; /* one more than the index of its relay, RELAY_BARRED, or 0 */
    bool needed;      /* there is a relay or a barred arc */
};

/* The most of all time that the reader may be left to put in wrong places.  */
#define TOLERATED_SHARE 0.01

/* GRAPH has been analysed.  */
void relays_init(struct relays *relays, const struct graph *graph);
void relays_fini(struct relays *relays);

#endif
