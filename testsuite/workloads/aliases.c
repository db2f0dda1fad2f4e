/* Time in functions that have several names.  Usage: aliases merged|library|clones.
   Define COPY as memcpy or memmove.  */
#include "workload.h"

#include <math.h>

#ifndef COPY
#define COPY memcpy
#endif
#ifndef TWIN
#define TWIN static __attribute__((noinline))
#endif

volatile unsigned sink;
volatile double real = 3;
volatile size_t size = 1 << 16;
char from[1 << 16], to[1 << 16];
char *volatile target = to;

TWIN unsigned idle_twin(unsigned state)
{
    for (unsigned i = 0; i < 1000; i++)
        state = state * 33 + (state >> 5);
    return state;
}

TWIN unsigned busy_twin(unsigned state)
{
    for (unsigned i = 0; i < 1000; i++)
        state = state * 33 + (state >> 5);
    return state;
}

KEEP void copier(void)
{
    FOR_SECONDS(0.15) for (int i = 0; i < 100; i++) COPY(target, from, size);
}

KEEP void rooter(void)
{
    FOR_SECONDS(0.15) for (int i = 0; i < 10000; i++) real = cbrt(real) + 2;
}

#ifdef CLONES
__attribute__((target_clones("default", "sse4.2", "avx2"))) void cloned(void)
{
    BURN(0.1);
}
#endif

int main(int argc, char **argv)
{
    if (MODE("never"))
        sink = idle_twin(sink);
    for (int i = 0; MODE("merged") && i < 1000; i++)
        sink = busy_twin(sink);
    if (MODE("library")) {
        copier();
        rooter();
    }
#ifdef CLONES
    for (int i = 0; MODE("clones") && i < 2; i++)
        cloned();
#endif
    return 0;
}
