/* What the files behind layout.h share.  */
#ifndef REPORTER_CALLGRAPH_TABLES_H
#define REPORTER_CALLGRAPH_TABLES_H

#include "reporter/callgraph/layout.h"

void table_flat(struct layout *layout, const struct graph *graph);
void table_call_graph(struct layout *layout, const struct graph *graph);
void table_index(struct layout *layout, const struct graph *graph);

/* Separate a table from the one before it, if any.  */
void table_begin(struct layout *layout);

/* Print the start of the "granularity" line: up to its unit, or only up to the bin width if TOTAL
   is 0.  */
void table_put_granularity(const struct layout *layout, double total);

/* NODE's label with its cycle and index number, and a newline.  */
void table_put_reference(const struct layout *layout, const struct graph_node *node);

/* Does the call graph have an entry for NODE?  */
bool table_has_entry(const struct layout *layout, const struct graph *graph, uint32_t node);

/* A name or path as it is to be printed, to be freed.  */
char *table_text(const struct layout *layout, const char *text);

static inline const char *table_label(const struct graph_node *node)
{
    return node->label ? node->label : node->symbol.name;
}

static inline bool table_is_idle(const struct graph_node *node)
{
    return node->calls == 0 && node->self == 0;
}

#endif
