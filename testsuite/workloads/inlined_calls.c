/* With -finstrument-functions, the hook of an inlined function is given its host's caller.  */
#include "workload.h"

static inline __attribute__((always_inline)) void innermost(void)
{
    FENCE();
}

static inline __attribute__((always_inline)) void inner(void)
{
    innermost();
    innermost();
}

KEEP void host(void)
{
    for (int i = 0; i < 100; i++)
        inner();
}

int main(void)
{
    for (int i = 0; i < 3; i++)
        host();
    return 0;
}
