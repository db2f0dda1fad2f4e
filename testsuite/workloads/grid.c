#include "grid.h"
#include "repeat.h"
#include "workload.h"

#define DEFINE_CALLEE(n)                                                                           \
    KEEP void callee_##n(void)                                                                     \
    {                                                                                              \
        FENCE();                                                                                   \
    }
#define NAME_CALLEE(n) callee_##n,
#define DEFINE_CALLER(n)                                                                           \
    KEEP void caller_##n(long first, long count)                                                   \
    {                                                                                              \
        for (long i = 0; i < count; i++)                                                           \
            callees[first + i]();                                                                  \
    }
#define NAME_CALLER(n) caller_##n,

REPEAT_1000(DEFINE_CALLEE)
static void (*const callees[GRID_SIZE])(void) = {REPEAT_1000(NAME_CALLEE)};

REPEAT_1000(DEFINE_CALLER)
void (*const grid_callers[GRID_SIZE])(long, long) = {REPEAT_1000(NAME_CALLER)};
