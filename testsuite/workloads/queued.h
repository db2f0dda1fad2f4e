/* For workloads that compare their waits with the profile's.  */
#ifndef QUEUED_H
#define QUEUED_H

#include "workload.h"

#include <fcntl.h>
#include <sys/syscall.h>

/* The seconds that this thread has stood in line for a CPU.  It takes none of libc's locks.  */
static inline UNPROFILED double seconds_queued(void)
{
    char path[64], line[128] = "";
    double ns = 0;
    snprintf(path, sizeof path, "/proc/self/task/%ld/schedstat", (long)syscall(SYS_gettid));
    int file = open(path, O_RDONLY);
    CHECK(read(file, line, sizeof line - 1) > 0 && close(file) == 0);
    CHECK(sscanf(line, "%*f %lf", &ns) == 1);
    return ns / 1e9;
}

#endif
