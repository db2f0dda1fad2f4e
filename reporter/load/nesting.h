/* What an OpenMP task or nested region runs within.  The thread that runs it may have no frame of
   the outer region, nor of the functions between.  But the calls that a process counted, and the
   code that takes each region's address, tell which of those it cannot have been started without.
 */
#ifndef REPORTER_LOAD_NESTING_H
#define REPORTER_LOAD_NESTING_H

#include "reporter/load/load_thread.h"

struct nesting_step {
    place_t function; /* its start */
    place_t site;     /* where it calls the next step; 0 if that is unknown */
    bool gap;         /* it leads to the next step only through one of several other functions */
    bool implied;     /* it holds the next step, a region, which splice_fragment puts it above */
};

struct nesting_path {
    struct nesting_step *steps; /* outermost first, without the region itself */
    size_t count;               /* 0 if no region is known to lie around it */
    bool shared; /* there is no path, since the regions of several functions lead to it */
};

/* The path to the region or task that holds PLACE.  It lasts as long as RUN.  */
struct nesting_path nesting_path(struct run *run, place_t place);

/* NESTING, which a run makes when first asked, may be NULL.  */
void nesting_free(struct nesting *nesting);

#endif
