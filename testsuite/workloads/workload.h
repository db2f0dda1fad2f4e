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

struct burner {
    double left, last, spins;
};

/* How often to spin before the next look at the clock; 0 at the end.  Looks are few, because on a
   busy machine each can end the thread's turn between two ticks, and so cost it a sample.  */
static inline UNPROFILED __attribute__((always_inline)) long next_spins(struct burner *burner)
{
    const double least_spins = 100000, longest = 0.02;
    double now = THREAD_CPU(), took = burner->spins > 0 ? now - burner->last : 0;
    burner->left -= took;
    burner->last = now;
    double wanted = burner->left / 3 < longest ? burner->left / 3 : longest;
    burner->spins = least_spins + burner->spins * (wanted < 8 * took ? wanted / took : 8);
    return burner->left > 0 ? (long)burner->spins : 0;
}

/* Use SECONDS of this thread's CPU time inside the enclosing function.  */
#define BURN(seconds)                                                                              \
    for (struct burner burner_ = {(seconds), 0, 0}; burner_.left > 0;)                             \
        for (long spin_ = next_spins(&burner_); spin_ > 0; spin_--)                                \
    FENCE()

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
