/* The kinds of data that a run can lose.  The runtime counts each, the companion stores the counts,
   and mtgprof reports them.  A new kind needs a name here, a row in loss.c and a line in
   mtgmon.out(5).  */
#ifndef GMONFMT_COMPANION_LOSS_H
#define GMONFMT_COMPANION_LOSS_H

#include <stdbool.h>

/* The numbers are part of the format: add at the end.  */
enum companion_loss {
    LOSS_CALLS,
    LOSS_SAMPLES,
    LOSS_THREADS,
    LOSS_TIMERS,
    LOSS_SHORTENED_STACKS,
    LOSS_RATE,
    LOSS_WAITS,
    LOSS_AMBIGUOUS_OBJECTS,
    LOSS_OBJECTS,
    LOSS_WRITES,
    LOSS_GAP_MS,
    LOSS_CONFINED,
    LOSS_FILTERED_THREADS,
    LOSS_KERNEL_TIME,
    LOSS_SWITCHES,
    LOSS_UNLOGGED_US,
    LOSS_UNMET_US,
    LOSS_STARTS,
    LOSS_KINDS
};

struct loss_kind {
    const char *key; /* in mtgprof's JSON */
    /* What was counted, for mtgprof's note; NULL if the kind has a note of its own.  */
    const char *message;
    const char *at_exit; /* the same for the runtime's line on stderr; NULL if it says nothing */
    bool reset_clears;   /* it concerns past data, and not a condition that lasts */
};

extern const struct loss_kind loss_kinds[LOSS_KINDS];

#endif
