/* Time on known lines, which the tests find by their comments.  Prints what each step took.  */
#include "workload.h"

#define TIMED(name, step)                                                                          \
    do {                                                                                           \
        double start = THREAD_CPU();                                                               \
        step;                                                                                      \
        printf("%s %f\n", name, THREAD_CPU() - start);                                             \
    } while (0)

static inline UNPROFILED __attribute__((always_inline)) void melted(void)
{
    BURN(0.2); /* inlined work */
}

static KEEP void spin(double seconds) /* spin starts */
{
    BURN(seconds); /* called work */
}

static KEEP void descend(int depth) /* descend starts */
{
    if (depth)
        descend(depth - 1); /* recursion */
    else
        spin(0.1);
    FENCE();
}

static KEEP void host(void) /* host starts */
{
    TIMED("melted", melted());  /* inlined call */
    TIMED("cheap", spin(0.01)); /* cheap call */
    TIMED("costly", spin(0.3)); /* costly call */
    TIMED("descend", descend(20));
}

KEEP void never(void) /* never starts */
{
    FENCE();
}

int main(void)
{
    host();
    return 0;
}
