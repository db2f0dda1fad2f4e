/* Goes through a run slice by slice, and charges the time of each CPU that does no work to a
   stack.  scaling.h adds the charges up by function.  */
#ifndef REPORTER_ANALYSIS_IDLE_TIME_H
#define REPORTER_ANALYSIS_IDLE_TIME_H

#include "reporter/analysis/scaling.h"
#include "reporter/analysis/traces.h"

struct charge {
    enum scaling_kind kind;
    uint32_t stack;            /* a merged frame, or 0; for a lock, the waiter's */
    uint32_t lock;             /* a number, or 0 */
    const struct trace *trace; /* the one that was kept from its work, or NULL */
    double seconds;
    double delay_seconds; /* of elapsed time, for which each of that trace's threads was kept */
    double brief_seconds; /* of those, in stretches that sampling does not resolve */
    double
        unsure_seconds; /* of those, what the CPU clock cannot tell from a wait or a lack of CPUs */
    double stage_seconds; /* of those, while the team HELD_UP waited for the team STAGE */
    uint32_t stage, held_up;
};

struct idle_time {
    struct charge *charges;
    size_t charge_count;
    /* By merged frame: its shares of the elapsed time and of the idle CPUs' time.  */
    double *elapsed, *idle;
};

/* Also sets SCALING's elapsed_seconds, cpus, most_workers, working_seconds and excess_seconds.  Its
   allowed_cpus must be set, and its cpus if the user chose them.  */
void idle_time_init(struct idle_time *idle, const struct traces *traces, struct scaling *scaling);
void idle_time_fini(struct idle_time *idle);

#endif
