/* The first pass of idle_time.c: what the threads did in each slice of the run.  */
#ifndef REPORTER_ANALYSIS_IDLE_SLICES_H
#define REPORTER_ANALYSIS_IDLE_SLICES_H

#include "reporter/analysis/idle_time.h"
#include "reporter/analysis/loss_times.h"
#include "reporter/util/arithmetic.h"

/* What sums of doubles leave over is no loss.  */
#define NEGLIGIBLE_SECONDS 1e-9

struct slice {
    double recorded;           /* seconds in which some process was recording */
    double covered;            /* of those, in which some thread was busy */
    double states[STATES];     /* the threads' seconds in each */
    double weights[STATES];    /* the same, each times its claim to the blame */
    double losses[STATES];     /* CPU seconds that the threads in each state answer for */
    double starved;            /* CPU seconds that were spare while threads were ready */
    double ready_peers;        /* the threads' seconds at a barrier, spinning but without a CPU */
    double used;               /* CPU seconds of work and overhead */
    double waits, brief_waits; /* of workers that are out of work */
    double held_up_lead;       /* by how much HELD_UP has waited more than other teams */
    uint32_t held_up;
    uint32_t workers; /* threads that have work */
    double unseen;    /* the threads' seconds that no stack stands for */
    bool is_brief;
    bool is_stalled; /* it is one of several in a row in which every thread is seen to wait */
    const struct trace *latest;
    double latest_seconds; /* in which it has work */
};

struct account {
    const struct traces *traces;
    struct slices slices;
    struct slice *items;
    const struct trace *trace; /* the one being cut */

    struct map busy_index; /* (slice, team) */
    double *busy;          /* the team's seconds in that slice, working or ready */
    size_t busy_count;
    double *peaks;  /* by team: the most threads that were busy at once */
    double *claims; /* by team */

    /* For the second pass.  */
    struct idle_time *idle;
    double cpus;
    double *serial_due; /* by merged frame; see mend_short_regions */
    struct map charge_index;
    struct loss_times *times;
};

static inline bool is_busy(enum state state)
{
    return state == STATE_WORK || state == STATE_READY;
}

static inline double busy_seconds(const struct slice *slice)
{
    return slice->states[STATE_WORK] + slice->states[STATE_READY];
}

static inline double team_seconds(const struct account *account, size_t slice, uint32_t team)
{
    uint32_t number = map_get(&account->busy_index, slice, team);
    return number ? account->busy[number - 1] : 0;
}

static inline const struct trace_entry *entry_facts(const struct trace *trace,
                                                    const struct timeline_entry *entry)
{
    return &trace->entries[entry - trace->timeline.entries];
}

/* Add up the slices of TRACES, and set SCALING's elapsed_seconds, resolution_seconds and
   most_workers.  */
void account_init(struct account *account, const struct traces *traces, struct scaling *scaling);
void account_fini(struct account *account);

/* Give TAKE each piece of each trace, with ACCOUNT as its data.  */
void account_cut_traces(struct account *account, slice_taker *take);

/* How much of the blame a second in STATE at FRAME takes, beside those of other threads.  FRAME is
   of the trace being cut.  */
double account_claim(const struct account *account, enum state state,
                     const struct trace_frame *frame);

#endif
