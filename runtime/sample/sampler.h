/* Samples of running threads.  Perf events sample user mode wherever the kernel gives them.  The
   tick samples time in the kernel, a thread's first moments, and all of a thread that has no event.
 */
#ifndef RUNTIME_SAMPLE_SAMPLER_H
#define RUNTIME_SAMPLE_SAMPLER_H

#include "runtime/sample/event_source.h"
#include "runtime/sample/lock_step.h"
#include "runtime/sample/sample_signal.h"
#include "runtime/sample/signal_stack.h"
#include "runtime/sample/stack_tree.h"
#include "runtime/sample/tick_source.h"

/* Where a thread's samples go.  The claim on STACKS guards SAMPLING too.  */
struct sample_store {
    struct stack_tree *stacks;
    struct companion_sampling *sampling;
};

/* One thread's sampler, which only that thread and its sample handler use.  */
struct sampler {
    struct sample_store store;
    struct signal_stack *signal_stack;
    int tid;
    int signal;           /* of the timer; 0 once the sampler has stopped */
    unsigned epoch;       /* state.epoch at the last tick */
    bool below_rate;      /* and that is counted as a loss */
    bool much_unplaced;   /* likewise */
    uint64_t unplaced_ns; /* in the kernel, where that cannot be sampled */
    uint64_t seen_ns;     /* the CPU clock at the end of the last sample */
    uint64_t cost_ns;     /* of the last sample */
    uint64_t credit_ns;   /* ticks saved up for the next sample, at a rate below theirs */
    struct tick_source ticks;
    struct lock_step lock_step;
    struct event_source events;
};

/* The sample handler asks FIND_SAMPLER for the calling thread's, which may be NULL.  Context:
   start-up, after settings_init.  */
void sampler_init(struct sampler *(*find_sampler)(void));

/* libc installs its handler when it first needs the signal.  Put ours in front, and move the
   calling thread's samples to that signal.  */
void sampler_claim_signal(void);

/* Sample the calling thread, TID.  Its CPU time counts from CPU_NS, and the monotonic clock
   reads NOW.  Context: signals blocked; async-signal-safe.  */
void sampler_start(struct sampler *sampler, int tid, struct sample_store store,
                   struct signal_stack *signal_stack, uint64_t cpu_ns, uint64_t now);

/* From now on no thread gets a timer or an event.  */
void sampler_start_no_more(void);

/* Context: the sampler's thread; any once that is gone, or has been outside the runtime since
   sampler_start_no_more.  */
void sampler_stop(struct sampler *sampler);

/* Leave no signal that could kill the program that the calling thread is about to exec.  If that
   fails, sampling goes on by itself.  Async-signal-safe.  */
void sampler_before_exec(void);

/* The mean CPU time between a thread's samples, as far as the kernel allows.  */
uint64_t sampler_period_ns(void);

#endif
