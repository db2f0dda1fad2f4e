/* Watch the clock from the bottom of a deep stack, and print the share of the time that went by in
   interruptions.  That includes the kernel's part in a sample, which no handler can time.  */
#include "workload.h"

enum {
    DEPTH = 20
};

static const double watch_seconds = 0.2;
static const double shortest_gap = 1e-6; /* well above one reading of the clock */
static const double longest_gap = 5e-4;  /* a longer one is another process's turn */

KEEP static double watch(void)
{
    double running = 0, interrupted = 0, before = seconds_of(CLOCK_MONOTONIC);
    while (running < watch_seconds) {
        double now = seconds_of(CLOCK_MONOTONIC), gap = now - before;
        if (gap < shortest_gap)
            running += gap;
        else if (gap < longest_gap)
            interrupted += gap;
        before = now;
    }
    return interrupted / running;
}

KEEP static double descend(int depth)
{
    double share = depth > 0 ? descend(depth - 1) : watch();
    FENCE();
    return share;
}

int main(void)
{
    printf("share %f\n", descend(DEPTH));
    return 0;
}
