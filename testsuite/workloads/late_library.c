/* The three parts of app -> libouter -> libinner, by -DPART=0, 1 and 2.  The loader puts libinner
   after libc.  */
#include "workload.h"

void outer(void);
void inner(void);

#if PART == 2
KEEP static void *task(void *unused)
{
    FENCE();
    return unused;
}

void inner(void)
{
    run_threads(3, task);
}
#elif PART == 1
void outer(void)
{
    inner();
}
#else
int main(void)
{
    outer();
    return 0;
}
#endif
