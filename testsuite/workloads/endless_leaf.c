/* Spin in a leaf that has a frame and no way out, and that follows a function whose last
   instruction is a call.  Build with -fno-toplevel-reorder.  */
#include "workload.h"

KEEP static void finish(void)
{
    fflush(stdout);
    exit(0);
}

KEEP static void spin(void)
{
    volatile unsigned counts[4] = {0};
    for (;;)
        counts[counts[0] % 4]++;
}

KEEP static void middle(void)
{
    spin();
    FENCE();
}

KEEP static void *outer(void *unused)
{
    middle();
    FENCE();
    return unused;
}

int main(void)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, outer, NULL) == 0);
    sigset_t all;
    sigfillset(&all);
    CHECK(pthread_sigmask(SIG_BLOCK, &all, NULL) == 0);
    for (double until = PROCESS_CPU() + 0.5; PROCESS_CPU() < until;)
        usleep(50000);
    finish();
}
