/* Shared by the workloads.  */
#ifndef WORKLOAD_H
#define WORKLOAD_H

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* A function that stays a function, under its own name.  */
#ifdef __clang__
#define KEEP __attribute__((noinline))
#else
#define KEEP __attribute__((noipa))
#endif

#define UNPROFILED __attribute__((no_instrument_function))
#define FENCE() __asm__ volatile("" ::: "memory")

static inline UNPROFILED __attribute__((always_inline)) double seconds_of(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

#define THREAD_CPU() seconds_of(CLOCK_THREAD_CPUTIME_ID)
#define PROCESS_CPU() seconds_of(CLOCK_PROCESS_CPUTIME_ID)

/* Use SECONDS of this thread's CPU time inside the enclosing function.  */
#define BURN(seconds)                                                                              \
    for (double until_ = THREAD_CPU() + (seconds); THREAD_CPU() < until_;)                         \
        for (int spin_ = 0; spin_ < 200000; spin_++)                                               \
    FENCE()

#endif
