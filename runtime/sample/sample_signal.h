/* The signals that samples arrive on, which are libc's own.  All of it is async-signal-safe.  */
#ifndef RUNTIME_SAMPLE_SAMPLE_SIGNAL_H
#define RUNTIME_SAMPLE_SAMPLE_SIGNAL_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    /* glibc and musl keep this signal for themselves: a program cannot block it, wait for it, reset
       it or handle it.  libc's own uses of it are passed on.  */
    SAMPLER_SIGNAL = 33,
    /* glibc 2.34 and later take that signal over when they start their first thread, which may be
       one of their own.  Until then samples arrive on this one, which they need only to cancel a
       thread.  */
    EARLY_SIGNAL = 32,
    LAST_SIGNAL = 64
};

/* Every signal that samples may arrive on, as a kernel's mask.  */
#define SAMPLE_SIGNALS (UINT64_C(1) << (SAMPLER_SIGNAL - 1) | UINT64_C(1) << (EARLY_SIGNAL - 1))

/* Install HANDLER, which must give what is not a sample to sample_signal_pass_on.  Context:
   start-up.  */
void sample_signal_init(void (*handler)(int, siginfo_t *, void *));

/* The signal that new timers and events are to use.  */
int sample_signal(void);

/* If libc has installed its handler, put ours in front of it.  */
void sample_signal_claim(void);

/* Whether that has happened.  libc installs its handler only once.  */
bool sample_signal_is_claimed(void);

void sample_signal_pass_on(int signal, siginfo_t *info, void *context);

/* Drop the samples that are pending for the calling thread, which has signals blocked.  */
void sample_signal_discard(void);

/* Whether the queue of pending signals is full.  The kernel then sends SIGIO in place of a perf
   event's signal.  Context: signals blocked.  */
bool sample_signal_overflows(void);

#endif
