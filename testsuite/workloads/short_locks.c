/* Usage: app THREADS INSIDE OUTSIDE [NAP EVERY [SECONDS]].  For a second of CPU time in all, or
   SECONDS, threads take turns at a lock.  They hold it for about INSIDE microseconds, of which
   three quarters are in `large`, and then work for OUTSIDE without it.  After EVERY so many turns
   they sleep for NAP.  Prints the seconds that they spent asking for the lock, and in those sleeps.
 */
#include "workload.h"

#include <stdatomic.h>

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static long inside, outside, nap_us, every, rounds;
static double steps_per_us;
static _Atomic long long waited_ns, napped_ns;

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

KEEP double nap(void)
{
    double start = seconds_of(CLOCK_MONOTONIC);
    CHECK(usleep((useconds_t)nap_us) == 0);
    return seconds_of(CLOCK_MONOTONIC) - start;
}

static void *take_turns(void *index)
{
    unsigned seed = (unsigned)(long)index;
    double waited = 0, napped = 0;
    for (long round = 1; round <= rounds; round++) {
        waited += take();
        large();
        small();
        CHECK(pthread_mutex_unlock(&table_lock) == 0);
        prepare(2.0 * outside * rand_r(&seed) / RAND_MAX);
        if (every && round % every == 0)
            napped += nap();
    }
    waited_ns += (long long)(waited * 1e9);
    napped_ns += (long long)(napped * 1e9);
    return NULL;
}

int main(int argc, char **argv)
{
    long threads = NUMBER(1, 2);
    inside = NUMBER(2, 100);
    outside = NUMBER(3, 100);
    nap_us = NUMBER(4, 0);
    every = NUMBER(5, 0);
    rounds = NUMBER(6, 1) * 1000000 / (inside + outside) / threads;
    steps_per_us = 1;
    double start = THREAD_CPU();
    prepare(2e7);
    steps_per_us = 20 / (THREAD_CPU() - start);
    run_threads(threads, take_turns);
    printf("waited %f\nnapped %f\n", (double)waited_ns / 1e9, (double)napped_ns / 1e9);
    return 0;
}
