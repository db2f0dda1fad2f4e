/* Evidence that a thread moves in step with the kernel's tick, which then keeps finding it at the
   same points of its work.  That happens to a thread that a timer wakes, and to one that spins
   until the tick ends its turn on the CPU.  mtgprof weighs the evidence.  */
#ifndef RUNTIME_SAMPLE_LOCK_STEP_H
#define RUNTIME_SAMPLE_LOCK_STEP_H

#include "gmonfmt/companion/sampling.h"

#include <ucontext.h>

enum {
    LOCK_STEP_HISTORY = 8
};

/* What the last few ticks saw of one thread, newest first.  All zeros before the first.  */
struct lock_step {
    uint64_t cpu_ns;
    unsigned long sleeps;
    unsigned long preemptions;
    uint64_t woken_at_ns;              /* the last tick that came after a sleep */
    uint32_t beats[LOCK_STEP_HISTORY]; /* the time and sleeps between such ticks */
    uint32_t
        repeats[LOCK_STEP_HISTORY]; /* for how long each beat has equalled the one so far back */
    uint32_t registers[LOCK_STEP_HISTORY]; /* hashed */
};

/* Add a signal from the timer to SAMPLING.  It stands for ticks of TICKED_NS in all, and found the
   calling thread in CONTEXT at the CPU time NOW.  Async-signal-safe.  */
void lock_step_observe(struct lock_step *history, const ucontext_t *context, uint64_t now,
                       uint64_t ticked_ns, struct companion_sampling *sampling);

#endif
