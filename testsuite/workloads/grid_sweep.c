/* Usage: app THREADS CALLERS CALLEES ROUNDS.  Each thread takes CALLERS x CALLEES arcs of grid.c,
   ROUNDS times.  */
#include "grid.h"
#include "workload.h"

static long callers, callees, rounds;

static void *sweep(void *unused)
{
    for (long round = 0; round < rounds; round++)
        for (long i = 0; i < callers; i++)
            grid_callers[i](0, callees);
    return unused;
}

int main(int argc, char **argv)
{
    callers = NUMBER(2, 40);
    callees = NUMBER(3, 40);
    rounds = NUMBER(4, 1);
    run_threads(NUMBER(1, 1), sweep);
    return 0;
}
