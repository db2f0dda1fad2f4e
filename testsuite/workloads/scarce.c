/* Usage: app [descriptors|memory|file_size].  Two threads take 3000 arcs of grid.c each and use a
   little time.  With an argument, the program first lowers that limit of its own.  */
#include "grid.h"
#include "workload.h"

#include <sys/auxv.h>
#include <sys/resource.h>

KEEP void *work(void *unused)
{
    errno = EDOM;
    for (int i = 0; i < 3; i++)
        grid_callers[i](0, GRID_SIZE);
    BURN(0.02);
    CHECK(errno == EDOM);
    return unused;
}

int main(int argc, char **argv)
{
    run_threads(1, work);
    if (argc > 1) {
        int resource = MODE("memory")      ? RLIMIT_AS
                       : MODE("file_size") ? RLIMIT_FSIZE
                                           : RLIMIT_NOFILE;
        CHECK(setrlimit(resource, &(struct rlimit){3, 3}) == 0);
    }
    work(NULL);
    return getauxval(AT_SECURE) ? 42 : 0;
}
