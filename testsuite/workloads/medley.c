/* All that formats might disagree on: recursion, inlined code, time in libc and libm, time in the
   hook, and two threads.  Build with -fno-builtin.  */
#include "workload.h"

#include <math.h>

static volatile double sink = 1.5;

KEEP void tiny(void)
{
    FENCE();
}

static inline __attribute__((always_inline)) void melted(void)
{
    BURN(0.05);
}

KEEP void descend(int depth)
{
    if (depth)
        descend(depth - 1);
    else
        melted();
    FENCE();
}

KEEP void allocates(void)
{
    void *blocks[500];
    for (size_t i = 0; i < 500; i++)
        blocks[i] = malloc(1 + i * 37 % 3000);
    for (size_t i = 0; i < 500; i++)
        free(blocks[i * 7 % 500]);
}

KEEP void powers(void)
{
    for (int i = 0; i < 10000; i++)
        sink = pow(sink, 0.999) + 0.001;
}

KEEP void *worker(void *unused)
{
    descend(3);
    FOR_SECONDS(0.15) allocates();
    FOR_SECONDS(0.1) powers();
    for (int i = 0; i < 10000000; i++)
        tiny();
    return unused;
}

int main(void)
{
    run_threads(2, worker);
    return 0;
}
