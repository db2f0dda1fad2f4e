/* A library for Python to call through ctypes.  */
#include "workload.h"

KEEP void take_step(void)
{
    FENCE();
}

KEEP long walk(long steps)
{
    for (long i = 0; i < steps; i++)
        take_step();
    return steps;
}
