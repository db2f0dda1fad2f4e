/* Usage: app THREADS CALLS.  Every thread races through the same arc.  */
#include "workload.h"

static long long calls;

KEEP void leaf(void)
{
    FENCE();
}

KEEP void *worker(void *unused)
{
    for (long long i = calls; i > 0; i--)
        leaf();
    return unused;
}

int main(int argc, char **argv)
{
    calls = argc > 2 ? strtoll(argv[2], NULL, 10) : 100000;
    run_threads(NUMBER(1, 4), worker);
    return 0;
}
