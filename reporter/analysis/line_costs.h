/* The figures that stand beside source text: a tally regrouped by file and line, where one line
   may hold code of several functions, as a template's or a macro's does.  */
#ifndef REPORTER_ANALYSIS_LINE_COSTS_H
#define REPORTER_ANALYSIS_LINE_COSTS_H

#include "reporter/analysis/tally.h"

struct line_cost {
    uint32_t number;
    bool defines;     /* a function whose calls were counted starts here; with -x, has code here */
    uint64_t entries; /* the calls to such functions */
    bool uncounted;   /* it is known to have run inlined too, where nothing counts its entries */
    uint64_t calls;   /* made from this line */
    double self;      /* seconds */
    double total;     /* counted once however often the line is on a stack */
};

struct file_cost {
    const char *name;
    uint32_t object; /* one of those that have code from it */
    double self;
    struct line_cost *lines; /* by number */
    size_t line_count;
};

struct line_costs {
    struct file_cost *files; /* by self time, descending; then name */
    size_t file_count;
};

/* Gather the functions of TALLY that -A and -J select.  */
void line_costs_init(struct line_costs *costs, const struct tally *tally,
                     const struct options *options);
void line_costs_fini(struct line_costs *costs);

#endif
