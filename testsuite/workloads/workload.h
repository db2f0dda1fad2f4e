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

/* Repeat the next statement for SECONDS of this thread's CPU time.  The CPU clock is read seldom:
   on a busy machine the kernel preempts a thread that reads it, which then misses ticks.  */
#define FOR_SECONDS(seconds)                                                                       \
    for (double until_ = THREAD_CPU() + (seconds), left_; (left_ = until_ - THREAD_CPU()) > 0;)    \
        for (left_ += seconds_of(CLOCK_MONOTONIC); seconds_of(CLOCK_MONOTONIC) < left_;)

/* Use that time inside the enclosing function.  */
#define BURN(seconds) FOR_SECONDS(seconds) for (int spin_ = 0; spin_ < 200000; spin_++) FENCE()

/* Like assert, but never compiled out, and with a status that no workload uses otherwise.  */
#define CHECK(condition)                                                                           \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition);                \
            _exit(99);                                                                             \
        }                                                                                          \
    } while (0)

/* For main: its argument at INDEX as a number, and whether its first argument is WORD.  */
#define NUMBER(index, otherwise) (argc > (index) ? strtol(argv[index], NULL, 10) : (otherwise))
#define MODE(word) (argc > 1 && strcmp(argv[1], word) == 0)

/* Run ROUTINE on COUNT threads at once, each given its index, and wait for them.  */
static inline UNPROFILED void run_threads(long count, void *(*routine)(void *))
{
    pthread_t *threads = (pthread_t *)calloc((size_t)count, sizeof(pthread_t));
    CHECK(threads != NULL);
    for (long i = 0; i < count; i++)
        CHECK(pthread_create(&threads[i], NULL, routine, (void *)i) == 0);
    for (long i = 0; i < count; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    free(threads);
}

#endif
