/* The signal that samples arrive on.  */
#ifndef RUNTIME_SAMPLE_SAMPLE_SIGNAL_H
#define RUNTIME_SAMPLE_SAMPLE_SIGNAL_H

enum {
    /* glibc and musl keep this signal for themselves: a program cannot block it, wait for it, reset
       it or handle it.  libc's own uses of it are passed on.  */
    SAMPLER_SIGNAL = 33,
    /* The highest signal that the runtime touches: Valgrind keeps the next for itself.  */
    LAST_SIGNAL = 63
};

#endif
