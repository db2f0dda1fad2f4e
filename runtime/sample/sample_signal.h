/* The signal that samples arrive on.  */
#ifndef RUNTIME_SAMPLE_SAMPLE_SIGNAL_H
#define RUNTIME_SAMPLE_SAMPLE_SIGNAL_H

#include <stdint.h>

enum {
    /* glibc and musl keep this signal for themselves: a program cannot block it, wait for it, reset
       it or handle it.  libc's own uses of it are passed on.  */
    SAMPLER_SIGNAL = 33,
    /* glibc 2.34 and later take that signal over when they start their first thread, which may be
       one of their own.  Until then samples arrive on this one, which they need only to cancel a
       thread.  */
    EARLY_SIGNAL = 32,
    /* The highest signal that the runtime touches: Valgrind keeps the next for itself.  */
    LAST_SIGNAL = 63
};

/* Every signal that samples may arrive on, as a kernel's mask.  */
#define SAMPLE_SIGNALS (UINT64_C(1) << (SAMPLER_SIGNAL - 1) | UINT64_C(1) << (EARLY_SIGNAL - 1))

#endif
