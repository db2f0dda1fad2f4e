/* Two regions that each end in a call, which gcc -O2 turns into a jump.  */
#include "workload.h"

KEEP void short_job(void)
{
    BURN(0.1);
}

KEEP void long_job(void)
{
    BURN(0.2);
}

KEEP void first(void)
{
#pragma omp parallel num_threads(3)
    short_job();
    FENCE();
}

KEEP void second(void)
{
#pragma omp parallel num_threads(3)
    long_job();
    FENCE();
}

int main(void)
{
    first();
    second();
    return 0;
}
