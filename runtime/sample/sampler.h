/* Samples of running threads: a CPU timer for each, and a perf event for rates above the tick.  */
#ifndef RUNTIME_SAMPLE_SAMPLER_H
#define RUNTIME_SAMPLE_SAMPLER_H

#include "runtime/sample/sample_signal.h"
#include "runtime/sample/signal_stack.h"
#include "runtime/sample/stack_tree.h"

/* One thread's sampler, which only that thread and its sample handler use.  */
struct sampler {
    struct stack_tree *stacks;
    struct signal_stack *signal_stack;
    bool has_timer;
    int timer;
    void *event;        /* the mapping that keeps a perf event alive */
    unsigned epoch;     /* state.epoch at the last sample */
    uint64_t seen_ns;   /* the CPU clock at the end of the last sample */
    uint64_t cost_ns;   /* of the last sample */
    uint64_t debt_ns;   /* time in the kernel, which a perf event does not see */
    uint64_t kernel_ns; /* sys_kernel_ticks_ns at the timer's last sample */
};

/* The sample handler asks FIND_SAMPLER for the calling thread's, which may be NULL.  Context:
   start-up, after settings_init.  */
void sampler_init(struct sampler *(*find_sampler)(void));

/* libc installs its handler when it first needs the signal; put ours back in front.  */
void sampler_claim_signal(void);

/* Sample the calling thread, TID, into STACKS.  Its CPU time counts from CPU_NS.
   Async-signal-safe.  */
void sampler_start(struct sampler *sampler, int tid, struct stack_tree *stacks,
                   struct signal_stack *signal_stack, uint64_t cpu_ns);

/* Context: the sampler's thread, or any once that is gone.  */
void sampler_stop(struct sampler *sampler);

/* The CPU time between a thread's samples, as far as the kernel allows.  */
uint64_t sampler_period_ns(void);

/* Whether a SIGIO that the kernel sent may be its way to say that our signals overflowed.  */
bool sampler_may_overflow(void);

#endif
