/* What some parts were doing in each slice of a run: how many threads ran, and in which functions.
 */
#ifndef REPORTER_ANALYSIS_PHASES_H
#define REPORTER_ANALYSIS_PHASES_H

#include "reporter/analysis/slices.h"

struct phase_function {
    uint32_t function;
    struct cost self;
};

struct phase {
    double start, end;
    struct cost cost;
    struct phase_function *functions; /* by running time, then by all time, descending */
    size_t function_count;
};

struct phases {
    struct phase *items;
    size_t count;
};

/* About MOST slices at most, of a round width that holds PERIODS samples of a thread.  The last may
   not end with the span.  */
struct slices phases_slices(const struct profile *profile, size_t most, unsigned periods);

/* Sum the entries of COUNT PARTS by SLICES, the last of which is made to end with the span.  Only
   the functions that SELECTED flags are listed.  */
void phases_init(struct phases *phases, const struct profile *profile, struct slices slices,
                 const struct part *const *parts, size_t count, const bool *selected);
void phases_fini(struct phases *phases);

/* SECONDS within PHASE, as a mean number of threads.  */
static inline double phase_threads(const struct phase *phase, double seconds)
{
    return phase->end > phase->start ? seconds / (phase->end - phase->start) : 0;
}

#endif
