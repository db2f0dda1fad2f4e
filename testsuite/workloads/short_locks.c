/* Usage: app THREADS INSIDE OUTSIDE.  For a second of CPU time in all, threads take turns at a
   lock.  They hold it for about INSIDE microseconds, of which three quarters are in `large`, and
   then work for OUTSIDE without it.  Prints the seconds that they spent asking for the lock.  */
#include "workload.h"

#include <stdatomic.h>

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static long inside, outside, rounds;
static double steps_per_us;
static _Atomic long long waited_ns;

#define WORK(us)                                                                                   \
    for (long step_ = (long)((us)*steps_per_us); step_ > 0; step_--)                               \
    FENCE()

KEEP double take(void)
{
    double start = seconds_of(CLOCK_MONOTONIC);
    CHECK(pthread_mutex_lock(&table_lock) == 0);
    return seconds_of(CLOCK_MONOTONIC) - start;
}

KEEP void large(void)
{
    WORK(inside * 0.75);
}

KEEP void small(void)
{
    WORK(inside * 0.25);
}

KEEP void prepare(double us)
{
    WORK(us);
}

static void *take_turns(void *index)
{
    unsigned seed = (unsigned)(long)index;
    double waited = 0;
    for (long round = 1; round <= rounds; round++) {
        waited += take();
        large();
        small();
        CHECK(pthread_mutex_unlock(&table_lock) == 0);
        prepare(2.0 * outside * rand_r(&seed) / RAND_MAX);
    }
    waited_ns += (long long)(waited * 1e9);
    return NULL;
}

int main(int argc, char **argv)
{
    long threads = NUMBER(1, 2);
    inside = NUMBER(2, 100);
    outside = NUMBER(3, 100);
    rounds = 1000000 / (inside + outside) / threads;
    steps_per_us = 1;
    double start = THREAD_CPU();
    prepare(2e7);
    steps_per_us = 20 / (THREAD_CPU() - start);
    run_threads(threads, take_turns);
    printf("waited %f\n", (double)waited_ns / 1e9);
    return 0;
}
