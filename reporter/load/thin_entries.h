/* Thins entries as they are loaded.  Each process bounds its own timeline, but a run may have
   thousands of processes.  */
#ifndef REPORTER_LOAD_THIN_ENTRIES_H
#define REPORTER_LOAD_THIN_ENTRIES_H

#include "reporter/model/timeline.h"

/* Up to STRIDE neighbouring entries become one, if that is no longer than CELL_SECONDS.  All zeros
   thins nothing.  */
struct thinning {
    size_t stride;
    double cell_seconds;
};

/* How to thin timeline records of SIZE bytes in all, of which SHARE falls in a span of SECONDS.  */
struct thinning thinning_for(uint64_t size, double share, double seconds);

/* Thin TIMELINE's entries from FIRST on, which are one thread's.  As in the runtime, an entry keeps
   one frame by chance and the sum of the time, and running, blocked and ready time stay apart.  */
void thin_entries(struct timeline *timeline, size_t first, struct thinning thinning);

#endif
