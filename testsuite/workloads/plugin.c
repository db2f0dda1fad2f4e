/* A library whose entry point calls STEP 1000 times, then spends 0.2 s in the local function BUSY.
   Builds with names of equal length have equal layouts.  */
#include "workload.h"

#ifndef STEP
#define STEP red_step
#define BUSY red_busy
#endif

KEEP void STEP(void)
{
    FENCE();
}

KEEP static void BUSY(void)
{
    BURN(0.2);
}

void plugin_main(void)
{
    for (int i = 0; i < 1000; i++)
        STEP();
    BUSY();
    FENCE();
}
