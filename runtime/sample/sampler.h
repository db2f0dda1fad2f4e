/* Samples of running threads: a CPU timer for each, and a perf event for rates above the tick.  */
#ifndef RUNTIME_SAMPLE_SAMPLER_H
#define RUNTIME_SAMPLE_SAMPLER_H

#include "runtime/thread/thread_record.h"

/* glibc and musl keep this signal for themselves: a program cannot block it, wait for it, reset it
   or handle it.  libc's own uses of it are passed on.  */
enum {
    SAMPLER_SIGNAL = 33
};

/* Context: start-up, after settings_init.  */
void sampler_init(void);

/* libc installs its handler when it first needs the signal; put ours back in front.  */
void sampler_claim_signal(void);

/* Sample the calling thread, whose CPU time counts from CPU_NS.  Async-signal-safe.  */
void sampler_start(struct thread *thread, uint64_t cpu_ns);

/* Context: THREAD itself, or anyone once it is gone.  */
void sampler_stop(struct thread *thread);

/* The CPU time between a thread's samples, as far as the kernel allows.  */
uint64_t sampler_period_ns(void);

/* Whether a SIGIO that the kernel sent may be its way to say that our signals overflowed.  */
bool sampler_may_overflow(void);

#endif
