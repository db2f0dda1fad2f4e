/* Fork after 200,000 arcs, and print how many KiB more than the parent the child has resident.  */
#include "grid.h"
#include "workload.h"

#include <sys/wait.h>

enum {
    CALLERS = 200
};

static long anonymous_kib(void)
{
    FILE *file = fopen("/proc/self/smaps", "r");
    CHECK(file);
    char line[256];
    long sum = 0;
    while (fgets(line, sizeof line, file))
        if (strncmp(line, "Anonymous:", strlen("Anonymous:")) == 0)
            sum += strtol(line + strlen("Anonymous:"), NULL, 10);
    fclose(file);
    return sum;
}

int main(void)
{
    for (int i = 0; i < CALLERS; i++)
        grid_callers[i](0, GRID_SIZE);
    long before = anonymous_kib();
    if (fork() == 0) {
        printf("added_kib %ld\n", anonymous_kib() - before);
        for (int round = 0; round < 3; round++)
            grid_callers[0](0, GRID_SIZE);
        return 0;
    }
    int status;
    CHECK(wait(&status) > 0 && status == 0);
    return 0;
}
