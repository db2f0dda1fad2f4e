/* From addresses to functions, by GNU gprof's rules.  */
#ifndef REPORTER_GNU_ASSIGN_H
#define REPORTER_GNU_ASSIGN_H

#include "reporter/callgraph/graph.h"
#include "reporter/gnu/records.h"
#include "reporter/gnu/symbols.h"

/* Give GRAPH, which has a node for each of SYMBOLS and has been through graph_select, its arcs and
   its times, in samples.  */
void assign_records(struct graph *graph, const struct gnu_symbols *symbols,
                    const struct records *records);

#endif
