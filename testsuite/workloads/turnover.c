/* Many arcs, and many hot call sites, counted across a dump, a reset, an exit and a restart.  */
#include "grid.h"
#include "workload.h"

#include <mcountmt.h>
#include <sys/gmon.h>

enum {
    WIDE_CALLERS = 40,
    HOT_ROUNDS = 4000
};

/* More arcs than a sparse table holds, and then enough conflicts to replace the front.  */
static void sweep(int rounds)
{
    while (rounds--) {
        for (int i = 0; i < WIDE_CALLERS; i++)
            grid_callers[i](0, GRID_SIZE);
        for (int round = 0; round < HOT_ROUNDS; round++)
            for (int i = 0; i < GRID_SIZE; i++)
                grid_callers[i](0, 1);
    }
}

int main(void)
{
    sweep(1);
    CHECK(mcountmt_dump("once.out") == 0);
    mcountmt_reset();
    sweep(2);
    _mcleanup();
    sweep(1);
    CHECK(rename("gmon.out", "ended.out") == 0 && mcountmt_dump("after.out") == 0);
    monstartup(0, 0);
    sweep(3);
    return 0;
}
