/* Usage: app ROUNDS.  Two threads on one CPU wake each other as fast as they can, between two
   spells of slow turns.  Prints the first thread's seconds in `rally`, and both threads' context
   switches in it and in all.  */
#include "workload.h"

#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/resource.h>

static sem_t turns[2];
static long rounds;
static _Atomic long fast_switches, all_switches;

static long switches(void)
{
    struct rusage usage;
    CHECK(getrusage(RUSAGE_THREAD, &usage) == 0);
    return usage.ru_nvcsw + usage.ru_nivcsw;
}

KEEP void take_turn(long index)
{
    CHECK(sem_wait(&turns[index]) == 0 && sem_post(&turns[!index]) == 0);
}

KEEP void dawdle(long index)
{
    for (int round = 0; round < 50; round++) {
        take_turn(index);
        usleep(10000);
    }
}

KEEP void rally(long index)
{
    for (long round = 0; round < rounds; round++)
        take_turn(index);
}

static void *play(void *index)
{
    dawdle((long)index);
    fast_switches -= switches();
    double start = seconds_of(CLOCK_MONOTONIC);
    rally((long)index);
    if (!index)
        printf("rally %f\n", seconds_of(CLOCK_MONOTONIC) - start);
    fast_switches += switches();
    dawdle((long)index);
    all_switches += switches();
    return NULL;
}

int main(int argc, char **argv)
{
    rounds = NUMBER(1, 0);
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    CHECK(sched_setaffinity(0, sizeof one, &one) == 0);
    CHECK(sem_init(&turns[0], 0, 1) == 0 && sem_init(&turns[1], 0, 0) == 0);
    run_threads(2, play);
    printf("fast_switches %ld\nall_switches %ld\n", (long)fast_switches, (long)all_switches);
    return 0;
}
