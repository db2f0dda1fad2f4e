/* One OpenMP thread waits for a critical section, and then the other at a barrier for as long.  */
#include "queued.h"

#include <omp.h>

static _Atomic int entered;

KEEP void insert(int nap)
{
    double start = seconds_of(CLOCK_MONOTONIC);
#pragma omp critical
    {
        double waited = seconds_of(CLOCK_MONOTONIC) - start;
        if (entered++)
            printf("waited %f\nqueued %f\n", waited, seconds_queued());
        usleep((useconds_t)nap);
    }
}

int main(void)
{
#pragma omp parallel num_threads(2)
    {
        while (omp_get_thread_num() && !entered)
            usleep(1000);
        insert(400000);
    }
    return 0;
}
