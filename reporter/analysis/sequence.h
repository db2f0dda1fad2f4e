/* A part's stacks in the order in which they were sampled, with the user's filters applied.  */
#ifndef REPORTER_ANALYSIS_SEQUENCE_H
#define REPORTER_ANALYSIS_SEQUENCE_H

#include "reporter/analysis/tally.h"
#include "reporter/model/record.h"
#include "reporter/model/timeline.h"

struct sequence {
    /* A frame for each distinct stack of functions.  Its LOCATION is a function, and its SELF what
       the tallies give that stack.  */
    struct record stacks;
    struct timeline timeline; /* the part's entries, with frames of STACKS */
};

/* Keep the functions that have a row in SHOWN.  As in a tally's tree, the frames and self time of
   the others are left out, and their callees move up.  */
void sequence_init(struct sequence *sequence, const struct part *part, const struct tally *shown);
void sequence_fini(struct sequence *sequence);

static inline const struct record_frame *sequence_frame(const struct sequence *sequence,
                                                        uint32_t number)
{
    return &sequence->stacks.frames[number - 1];
}

#endif
