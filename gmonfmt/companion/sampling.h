/* How a thread was sampled, and the evidence by which mtgprof tells whether it moved in step with
   the kernel's tick.  mtgmon.out(5) describes the record.  */
#ifndef GMONFMT_COMPANION_SAMPLING_H
#define GMONFMT_COMPANION_SAMPLING_H

#include <stdint.h>

/* Why a thread had no perf event.  The numbers are part of the format: add at the end.  */
enum event_refusal {
    REFUSAL_NONE,
    REFUSAL_SETTING,  /* MCOUNTMT_SAMPLER=tick */
    REFUSAL_PARANOID, /* EACCES, from the sysctl perf_event_paranoid */
    REFUSAL_FILTERED, /* EPERM, from a container's seccomp filter */
    REFUSAL_DEADLY,   /* a seccomp filter kills for it, or may */
    REFUSAL_LIMIT,    /* on locked memory, pending signals, threads or descriptors */
    REFUSAL_KERNEL    /* it has none */
};

/* These add up over threads.  Their order is part of the format: add at the end.  */
enum sampling_count {
    SAMPLING_EVENT_SAMPLES,
    SAMPLING_TICK_SAMPLES,
    SAMPLING_BLOCKED_NS, /* CPU time with the signal blocked, or in a kernel that sends none */
    SAMPLING_TICKED_NS,  /* CPU time as the ticks would have it, whether or not they were samples */
    SAMPLING_UNTICKED_NS, /* CPU time in stretches of over six ticks that no tick found */
    SAMPLING_TICKS,       /* signals from the timer.  Of those, how many found the thread... */
    SAMPLING_WOKEN,       /* ...having slept since the last */
    SAMPLING_IN_CADENCE,  /* ...waking in a pattern that had long been repeating on the tick's grid
                           */
    SAMPLING_PREEMPTED,   /* ...preempted since the last */
    SAMPLING_STALLED,     /* ...in a spin loop, by its code or by its registers */
    SAMPLING_COUNTS
};

/* All zeros for a thread that had no timer, and for any in a profile of release 1.0.  */
struct companion_sampling {
    uint64_t tick_ns;
    uint64_t refusal; /* enum event_refusal */
    uint64_t counts[SAMPLING_COUNTS];
};

static inline void sampling_add(struct companion_sampling *sum,
                                const struct companion_sampling *one)
{
    sum->tick_ns = one->tick_ns ? one->tick_ns : sum->tick_ns;
    sum->refusal = one->refusal ? one->refusal : sum->refusal;
    for (int i = 0; i < SAMPLING_COUNTS; i++)
        sum->counts[i] += one->counts[i];
}

#endif
