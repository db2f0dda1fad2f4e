/* When the losses of scaling.h fell, so that the page can add them up for any stretch.  */
#ifndef REPORTER_ANALYSIS_LOSS_TIMES_H
#define REPORTER_ANALYSIS_LOSS_TIMES_H

#include "reporter/analysis/scaling.h"
#include "reporter/analysis/slices.h"

/* What one line lost in one way.  */
struct line_loss {
    enum scaling_kind kind;
    uint32_t location;
    double seconds;
    double *by_slice;
};

struct loss_times {
    struct slices slices;
    double *elapsed, *working, *kinds[SCALING_KINDS]; /* seconds, by slice */
    struct line_loss *lines;                          /* the greatest first */
    size_t line_count;

    /* Private.  */
    struct loss_piece *pieces;
    size_t piece_count;
    struct map piece_index;   /* (charge, slice) */
    struct map latest_pieces; /* by charge */
    struct loss_share *shares;
    size_t share_count;
    struct map line_index; /* (kind, location) */
};

/* Then give TIMES to scaling_init_timed, and call loss_times_settle.  */
void loss_times_init(struct loss_times *times, struct slices slices);
void loss_times_fini(struct loss_times *times);

/* Fill in KINDS, and LINES with the MOST greatest.  */
void loss_times_settle(struct loss_times *times, size_t most);

/* For the analysis, which has slices of its OWN.  CHARGE is an index into idle_time.h's charges.
   These do nothing if TIMES is NULL.  */
void loss_times_add_work(struct loss_times *times, const struct slices *own, size_t slice,
                         double elapsed_seconds, double working_seconds);
void loss_times_add_piece(struct loss_times *times, const struct slices *own, size_t slice,
                          size_t charge, double seconds);

/* LOCATION gets the blame for SECONDS of CHARGE, which fell in time as its pieces did.  */
void loss_times_blame(struct loss_times *times, size_t charge, enum scaling_kind kind,
                      uint32_t location, double seconds);

#endif
