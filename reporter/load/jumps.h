/* An OpenMP region that ends in a call jumps to its callee, and so leaves no frame.  The calls that
   a thread counted tell where in the OpenMP library regions are entered, and which ones.  */
#ifndef REPORTER_LOAD_JUMPS_H
#define REPORTER_LOAD_JUMPS_H

#include "reporter/load/load_thread.h"

/* All fields are private.  */
struct jumps {
    struct run *run;
    const struct companion_arc **entries; /* the arcs into regions */
    size_t count;
    struct map sites;   /* theirs */
    struct map answers; /* whether a region's code refers to a function */
};

void jumps_init(struct jumps *jumps, struct run *run, const struct companion_thread *thread);
void jumps_fini(struct jumps *jumps);

/* A place in the region that is missing between the frames at CALLER and CALLEE, or 0.  If one is
   missing and it could be any of several, the profile gets a note.  */
place_t jumps_find_region(struct jumps *jumps, place_t caller, place_t callee);

#endif
