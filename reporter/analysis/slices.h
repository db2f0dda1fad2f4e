/* Cuts timelines into slices of equal width.  */
#ifndef REPORTER_ANALYSIS_SLICES_H
#define REPORTER_ANALYSIS_SLICES_H

#include "reporter/model/timeline.h"

struct slices {
    double start, width;
    size_t count;
};

/* From 1 to MOST slices that fill PROFILE's span, none narrower than its resolution allows.  */
struct slices slices_of(const struct profile *profile, size_t most);

/* Where SLICE begins, which is where the one before it ends.  */
static inline double slices_start(const struct slices *slices, size_t slice)
{
    return slices->start + slices->width * (double)slice;
}

/* Takes the COST of ENTRY that falls in SLICE.  Its seconds over the slices' width are the mean
   number of threads that were at ENTRY's frame.  */
typedef void slice_taker(void *data, size_t slice, const struct timeline_entry *entry,
                         struct cost cost);

/* Give TAKE each piece of each entry of TIMELINE.  What lies outside SLICES is left out.  */
void slices_cut(const struct slices *slices, const struct timeline *timeline, slice_taker *take,
                void *data);

/* The same for SECONDS of running time that are spread evenly from START to END.  */
void slices_spread(const struct slices *slices, double start, double end, double seconds,
                   slice_taker *take, void *data);

#endif
