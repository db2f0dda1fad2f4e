/* Where to look in the source.  Each sample goes to the innermost line on its stack that a person
   can read or change, so the time in a library goes to the line that called it.  */
#ifndef REPORTER_ANALYSIS_BLAME_H
#define REPORTER_ANALYSIS_BLAME_H

#include "reporter/analysis/tally.h"

struct blamed {
    uint32_t location;
    double seconds;
    double working_seconds; /* of those, on a CPU and not spinning in a wait */
    double waiting_seconds; /* blocked or spinning */
    uint32_t callee;        /* the call that brought it the most time; FUNCTION_ROOT if none did */
    double callee_seconds;
};

struct blame {
    struct blamed *items; /* by seconds, descending */
    size_t count;
};

/* A flag for each location, to be freed: whether it is on TALLY's stacks and in the user's own
   code, not in a system header or an installed library.  The profile must be by_lines.  */
bool *blame_own_locations(const struct tally *tally);

/* Give TALLY's time to the locations whose flag in TAKES is set.  A stack that has none is left
   out.  */
void blame_init(struct blame *blame, const struct tally *tally, const bool *takes);
void blame_fini(struct blame *blame);

/* Merge the items of one source line, which a template's instances share, and drop those that have
   no line.  Each keeps the location and callee of its costliest part.  */
void blame_merge_lines(struct blame *blame, const struct profile *profile);

#endif
