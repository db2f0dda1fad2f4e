/* What changed from a part of one profile to a part of another, with functions matched by name.  */
#ifndef REPORTER_ANALYSIS_CHANGES_H
#define REPORTER_ANALYSIS_CHANGES_H

#include "reporter/analysis/tally.h"

enum age {
    OLD,
    NEW,
    AGES
};

struct side {
    const struct profile *profile;
    const struct part *part; /* NULL if it has no counterpart of the other side's */
    const bool *selected;    /* a flag for each function: whether to compare it */
};

struct measure {
    double seconds[AGES];
    double error; /* the standard error of the difference */
};

/* Why a function's calls take more running time than they did.  */
enum cause {
    CAUSE_NONE, /* they do not, beyond sampling error, or are not counted */
    CAUSE_MORE_CALLS,
    CAUSE_DEARER_CALLS,
    CAUSE_BOTH,
    /* More calls, each cheaper: one job is now shared out, as among threads, so the number of calls
       is no measure of the work.  */
    CAUSE_SPLIT
};

/* All the functions of one name, inlined or not, count as one, unless they are in different
   programs.  */
struct change {
    const char *name;
    const char *program; /* "" in a library, or if each side has only one */
    bool present[AGES];
    uint64_t calls[AGES];
    struct measure self, total;
    /* What its calls cost: the running time in it and in the callees that have no counts of their
       own, such as inlined functions and libraries.  Zero on a side where it has no calls.  */
    struct measure in_calls;
    /* The change in that, as what the new number of calls would add at the old cost of one, and
       the rest.  */
    double more_calls_seconds, dearer_calls_seconds;
    enum cause cause;
};

struct changes {
    struct change *items; /* by the size of the change in self time, then in calls, descending */
    size_t count;
    struct measure sum; /* of the self times */
    uint64_t calls[AGES];
};

void changes_init(struct changes *changes, const struct side sides[AGES]);
void changes_fini(struct changes *changes);

static inline double measure_change(const struct measure *measure)
{
    return measure->seconds[NEW] - measure->seconds[OLD];
}

/* The same without its sign.  */
double measure_size(const struct measure *measure);

bool measure_is_within_error(const struct measure *measure);

/* Such as "dearer calls"; "" for CAUSE_NONE.  */
const char *cause_name(enum cause cause);

#endif
