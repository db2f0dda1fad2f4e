/* Usage: app THREADS BATCHES.  Start and join batch after batch of threads that do nothing.  */
#include "workload.h"

KEEP void *task(void *unused)
{
    FENCE();
    return unused;
}

int main(int argc, char **argv)
{
    for (long batches = NUMBER(2, 1); batches > 0; batches--)
        run_threads(NUMBER(1, 1), task);
    return 0;
}
