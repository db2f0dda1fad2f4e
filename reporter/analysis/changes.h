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

/* All the functions of one name, inlined or not, count as one, unless they are in different
   programs.  */
struct change {
    const char *name;
    const char *program; /* "" in a library, or if each side has only one */
    bool present[AGES];
    uint64_t calls[AGES];
    struct measure self, total;
};

struct changes {
    struct change *items; /* by change in self time beyond its error, then in calls, descending */
    size_t count;
    struct measure sum; /* of the self times */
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

#endif
