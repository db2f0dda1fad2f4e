/* Usage: measure [NAME=VALUE...] COMMAND...  Run it, then print its wait status and its cost to the
   file "measured".  A small parent is needed because a child's peak memory starts at its parent's.
   The variables are for the command alone, so that one of them may preload a profiler.  */
#include "workload.h"

#include <sys/resource.h>
#include <sys/wait.h>

int main(int argc, char **argv)
{
    int first = 1;
    for (; first < argc && argv[first][0] != '/' && strchr(argv[first], '=') != NULL; first++)
        putenv(argv[first]);
    CHECK(first < argc);
    double start = seconds_of(CLOCK_MONOTONIC);
    pid_t child = fork();
    if (child == 0) {
        execvp(argv[first], argv + first);
        perror(argv[first]);
        _exit(127);
    }
    int status;
    struct rusage usage;
    CHECK(wait4(child, &status, 0, &usage) == child);
    double elapsed = seconds_of(CLOCK_MONOTONIC) - start;
    struct timeval user = usage.ru_utime, system = usage.ru_stime;
    FILE *out = fopen("measured", "w");
    CHECK(out != NULL);
    fprintf(out, "status %d\nelapsed %f\nseconds %f\npeak_kib %ld\n", status, elapsed,
            (double)(user.tv_sec + system.tv_sec) + (double)(user.tv_usec + system.tv_usec) * 1e-6,
            usage.ru_maxrss);
    return fclose(out);
}
