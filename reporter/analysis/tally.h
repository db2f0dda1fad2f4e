/* The sums that views print: rows, arcs, lines and trees for some part of a profile, with the
   user's filters applied.  A tally's size and cost follow its part's, not the whole profile's.

   Total time is that of the samples with the function, arc or line anywhere on the stack, counted
   once however often it is there.  Without stacks, totals of rows and arcs are gprof's estimates
   from call counts, a line's total is its self time, and trees show only inlining.  */
#ifndef REPORTER_ANALYSIS_TALLY_H
#define REPORTER_ANALYSIS_TALLY_H

#include "reporter/model/profile.h"

/* Functions below FUNCTION_FIRST_REAL have rows too, all but the root, where they have time.  So
   unless a filter hides some, the rows' self times add up to the tally's cost.  */
struct row {
    uint32_t function;
    bool hidden;              /* only with TALLY_GRAPH */
    uint64_t calls;           /* exact; recursive ones and those of unknown callers included */
    uint64_t recursive_calls; /* from itself directly */
    struct cost self;
    struct cost total;
};

/* Whether ROW has nothing to show in a flat profile, as with a function that only leads to others
   and whose calls are not counted.  */
static inline bool row_is_idle(const struct row *row)
{
    return row->calls == row->recursive_calls && cost_seconds(row->self) == 0;
}

/* An arc has calls, time or both: uninstrumented and inlined callees have no counts.  */
struct arc {
    uint32_t caller, callee; /* functions, both with rows */
    uint64_t calls;
    bool ambiguous;   /* some of its calls or time may have passed through others' tail calls */
    struct cost self; /* the part of TOTAL spent in the callee itself */
    struct cost total;
};

/* An arc's share that leaves from one line.  */
struct call_site {
    uint32_t location; /* in the caller */
    uint32_t callee;
    uint64_t calls;
    struct cost total;
};

struct line {
    uint32_t location;
    uint64_t calls; /* made from this line */
    struct cost self;
    struct cost total;
};

/* Node 0 is the root.  Nodes are stored depth first: a plain loop
   visits them in the order in which a tree is printed, with no recursion (stacks can be very deep).
   Siblings come in descending order of total time.  */
struct node {
    uint32_t parent;
    uint32_t depth; /* 0 for the root */
    uint32_t function;
    uint32_t location; /* only in a tree by lines */
    struct cost self;
    struct cost total;
};

struct tree {
    struct node *nodes;
    size_t count;
};

/* Which filters apply.  In a tree, a hidden function's frames and self time are left out and its
   callees move up, so a tree's self times are always the rows'.  */
enum tally_use {
    TALLY_EXPORT, /* all of them; --top goes by self time, --threshold by total time */
    TALLY_FLAT,   /* -p and -P; --top and --threshold go by self time */
    TALLY_GRAPH,  /* -q and -Q; --top and --threshold go by total time.  Hidden rows and
                     their arcs stay, flagged */
    TALLY_UNCUT,  /* -p and -P alone, for a view that applies --top and --threshold itself */
    TALLY_WHOLE   /* none */
};

struct tally {
    const struct profile *profile;
    struct cost cost;      /* the parts', hidden functions included */
    struct cost unsampled; /* of that, what no sample stands for */
    struct row *rows;      /* by self time, idle ones last; then total time, calls and name */
    size_t row_count;
    struct arc *arcs; /* by caller's row, then by time and calls, descending */
    size_t arc_count;
    /* Lines, sites and the line tree are empty unless the profile is by_lines.  */
    struct line *lines; /* by self time, then total time, descending */
    size_t line_count;
    struct call_site *sites; /* by location, then callee */
    size_t site_count;
    struct tree tree;      /* a node for each distinct stack of functions */
    struct tree line_tree; /* a node for each distinct stack of locations */
    struct map row_index, arc_index;
};

/* Add up one part: the profile's whole, or one of its threads or processes.  */
void tally_init(struct tally *tally, const struct profile *profile, const struct part *part,
                enum tally_use use);

/* The same for the sum of COUNT parts.  */
void tally_init_sum(struct tally *tally, const struct profile *profile,
                    const struct part *const *parts, size_t count, enum tally_use use);

void tally_fini(struct tally *tally);

/* Do --top and --threshold let a list go on to an item of SECONDS, with SHOWN before it?  */
bool tally_has_room(const struct tally *tally, size_t shown, double seconds);

/* A flag for each function, to be freed: whether the symspecs leave it in.  For views that apply
   --top and --threshold to figures of their own.  */
bool *tally_selection(const struct profile *profile);

/* NULL where there is none.  */
const struct row *tally_row(const struct tally *tally, uint32_t function);
const struct arc *tally_arc(const struct tally *tally, uint32_t caller, uint32_t callee);

#endif
