/* Samples of a thread's time in user mode, by perf events.  An event counts the thread's own time,
   so it cannot fall in step with the kernel's tick.  Nor can it stay in step with the program,
   since it is replaced now and then by one with another random period.

   Unless it says otherwise, a function is for the thread itself, with signals blocked, and is
   async-signal-safe.  */
#ifndef RUNTIME_SAMPLE_EVENT_SOURCE_H
#define RUNTIME_SAMPLE_EVENT_SOURCE_H

#include "gmonfmt/companion/sampling.h"
#include "runtime/base/side_thread.h"

#include <signal.h>

struct event_source {
    int tid;
    int signal;
    /* The opener writes these; the thread changes them only while the opener is idle.  */
    void *_Atomic event;
    _Atomic uint32_t period_ns;
    _Atomic uint32_t carry_ns; /* of the last event's unfinished period */
    _Atomic uint32_t refusal;  /* enum event_refusal */
    /* What the opener is told.  */
    uint64_t asked_at_ns;
    uint32_t block; /* how many samples the event is to serve for */
    atomic_bool is_stopping;

    uint64_t covers_from_ns; /* the CPU time at which events took over from the tick, or 0 */
    uint64_t last_ns;        /* the CPU time of the last sample */
    uint64_t samples;
    uint32_t silent_ticks; /* in user mode, since the last sample */
    uint32_t left;         /* of the block */
    struct side_thread opener;
    _Alignas(16) char opener_stack[3 << 10];
};

/* Aim at a mean period of PERIOD_NS, and find out whether events are safe to try.  Unless they are
   NEEDED for the rate, short threads may go without.  Context: start-up.  */
void event_source_init(uint64_t period_ns, bool needed);

/* Whether the calling thread may try to open a perf event of any kind.  Context: any thread.  */
bool event_source_may_open(void);

/* Begin to sample the calling thread, TID, on SIGNAL, at MONOTONIC_NS.  The event may start a
   moment later.  */
void event_source_start(struct event_source *source, int tid, int signal, uint64_t monotonic_ns);

/* Why the thread has no event, once that is settled.  This may wait for the opener.  */
enum event_refusal event_source_refusal(struct event_source *source);

/* Account for a signal from the event, with INFO, at the CPU time NOW.  Returns the time that the
   sample stands for, or 0 if it does not count.  */
uint64_t event_source_signalled(struct event_source *source, const siginfo_t *info, uint64_t now);

/* Whether events stand for the thread's time in user mode at NOW.  If not, ticks do.  */
static inline bool event_source_covers(const struct event_source *source, uint64_t now)
{
    return source->covers_from_ns && now >= source->covers_from_ns;
}

/* A tick has found the thread in user mode.  Too many with no event between them hand it back to
   the tick.  */
void event_source_ticked(struct event_source *source, uint64_t now);

/* Open an event on SIGNAL if the thread has none, or one on another signal or due for renewal.
   HAS_CLONED says that the program has just started a thread, so no seccomp filter forbids that. */
void event_source_tend(struct event_source *source, int signal, uint64_t now, bool has_cloned);

/* Returns why the thread had no event.  Context: the thread itself, or any once it is gone.  This
   may wait for the opener.  */
enum event_refusal event_source_stop(struct event_source *source);

/* The CPU time that openers have used since the last call.  Context: any.  */
uint64_t event_source_take_cost_ns(void);

#endif
