/* Usage: measure COMMAND...  Run it, then print its wait status and its cost to the file
   "measured". A small parent is needed because a child's peak memory starts at its parent's.  */
#include "workload.h"

#include <sys/resource.h>
#include <sys/wait.h>

int main(int argc, char **argv)
{
    CHECK(argc > 1);
    pid_t child = fork();
    if (child == 0) {
        execvp(argv[1], argv + 1);
        _exit(127);
    }
    int status;
    struct rusage usage;
    CHECK(wait4(child, &status, 0, &usage) == child);
    struct timeval user = usage.ru_utime, system = usage.ru_stime;
    FILE *out = fopen("measured", "w");
    CHECK(out != NULL);
    fprintf(out, "status %d\nseconds %f\npeak_kib %ld\n", status,
            (double)(user.tv_sec + system.tv_sec) + (double)(user.tv_usec + system.tv_usec) * 1e-6,
            usage.ru_maxrss);
    return fclose(out);
}
