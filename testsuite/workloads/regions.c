/* Two OpenMP regions, which the compiler moves into functions with local names.  C and C++.  */
#include "workload.h"

KEEP void never_runs(void)
{
    FENCE();
}

KEEP void cell(void)
{
    FENCE();
}

KEEP void relax(void)
{
#pragma omp parallel num_threads(3)
    BURN(0.2);
}

KEEP void never_runs_either(void)
{
    FENCE();
}

KEEP void sweep(void)
{
#pragma omp parallel for num_threads(3)
    for (int i = 0; i < 30000; i++)
        cell();
}

int main(void)
{
    relax();
    sweep();
    return 0;
}
