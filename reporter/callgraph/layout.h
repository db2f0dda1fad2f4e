/* gprof's text tables, printed from an analysed graph.  */
#ifndef REPORTER_CALLGRAPH_LAYOUT_H
#define REPORTER_CALLGRAPH_LAYOUT_H

#include <stdio.h>

#include "reporter/callgraph/graph.h"
#include "reporter/options/options.h"

struct layout {
    FILE *out;
    bool brief;       /* -b */
    bool traditional; /* -T; its labels should not be demangled */
    bool unused;      /* -z */
    bool full_paths;  /* -L */
    uint32_t width;   /* -w */
    /* Keep even those habits of GNU gprof that lose information: index numbers cut to five digits,
       and an index that lacks functions with neither calls nor self time.  */
    bool gnu;
    bool terminal; /* a person reads it, and no program */

    double units_per_second; /* of the graph's times */
    double units_per_sample;
    bool samples_vary;      /* UNITS_PER_SAMPLE is their mean */
    uint64_t bytes_per_bin; /* for the "granularity" line */
    const char *dimension;  /* NULL for "seconds" */
    char abbreviation;      /* with a dimension */

    bool started; /* a table has been printed, so the next begins with a form feed */
};

/* A layout set up from OPTIONS.  The caller fills in the units.  */
struct layout layout_make(const struct options *options, FILE *out);

/* Print the flat profile, or the call graph with its index, or both, in gprof's order.  */
void layout_tables(struct layout *layout, const struct graph *graph, bool flat, bool call_graph);

/* -C and -Z: how often each function was entered.  */
void layout_counts(struct layout *layout, const struct graph *graph);

/* -r: raw names of functions, in an order for the linker that keeps callers near callees.  */
void layout_function_order(struct layout *layout, const struct graph *graph);

/* -R: the same for object files.  MAP_PATH holds the output of "nm --extern-only --defined-only
   -v --print-file-name".  False after a message if it cannot be read.  */
bool layout_file_order(struct layout *layout, const struct graph *graph, const char *map_path);

#endif
