/* Usage: app threads COUNT, or app code.  Run threads that do nothing, one after another; or run
   through so much straight code that nearly every sample finds a new pc.  */
#include "workload.h"

#define TIMES_8(step) step step step step step step step step

static volatile unsigned long total;

KEEP void *task(void *unused)
{
    FENCE();
    return unused;
}

KEEP void straight(void)
{
    TIMES_8(TIMES_8(TIMES_8(total = total * 3 + 1;)))
}

int main(int argc, char **argv)
{
    if (MODE("threads")) {
        for (long left = NUMBER(2, 1); left > 0; left--)
            run_threads(1, task);
        return 0;
    }
    FOR_SECONDS(0.4)
    {
        for (int i = 0; i < 10000; i++)
            straight();
    }
    return 0;
}
