/* With gcc -O2 the time is spent in by_pointer.isra.0 and unlikely_branch.cold, which GNU gprof
   would take for parts of whatever lies before them.  */
#include "workload.h"

struct order {
    double seconds;
    long unused[4];
};

static volatile int surprised = 1;

KEEP void never_runs(void)
{
    FENCE();
}

static __attribute__((noinline)) void by_pointer(const struct order *order)
{
    double seconds = order->seconds;
    BURN(seconds);
}

KEEP __attribute__((cold)) void complain(void)
{
    FENCE();
}

KEEP void unlikely_branch(void)
{
    if (surprised) {
        complain();
        BURN(0.2);
    }
}

int main(void)
{
    for (int i = 0; i < 3; i++)
        by_pointer(&(struct order){.seconds = 0.1 * surprised});
    unlikely_branch();
    return 0;
}
