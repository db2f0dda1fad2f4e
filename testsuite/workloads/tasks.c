/* OpenMP tasks and nested regions.  Most of their work is done by threads whose stacks have no
   frame of the region around them.  */
#include "workload.h"

#include <omp.h>

/* A region that only calls a job jumps to it, so the jobs must differ to tell the regions apart. */
#define JOB(name)                                                                                  \
    KEEP void name(void)                                                                           \
    {                                                                                              \
        BURN(0.04);                                                                                \
    }
JOB(spawned_job)
JOB(divided_job)
JOB(inner_job)
JOB(nested_job)

KEEP void spawn(void)
{
    for (int i = 0; i < 8; i++) {
#pragma omp task
        spawned_job();
    }
    FENCE();
}

KEEP void with_tasks(void)
{
#pragma omp parallel num_threads(4)
#pragma omp single
    spawn();
    FENCE();
}

KEEP void divide(int depth)
{
    if (!depth) {
        divided_job();
        return;
    }
#pragma omp task
    divide(depth - 1);
#pragma omp task
    divide(depth - 1);
#pragma omp taskwait
    FENCE();
}

KEEP void recursive(void)
{
#pragma omp parallel num_threads(4)
#pragma omp single nowait
    divide(3);
    FENCE();
}

KEEP void inner(void)
{
#pragma omp parallel num_threads(4)
    {
        inner_job();
        FENCE();
    }
    FENCE();
}

KEEP void outer(void)
{
#pragma omp parallel num_threads(2)
    {
        inner();
        FENCE();
    }
    FENCE();
}

KEEP void nested(void)
{
#pragma omp parallel num_threads(2)
    {
#pragma omp parallel num_threads(4)
        nested_job();
        FENCE();
    }
    FENCE();
}

int main(void)
{
    omp_set_max_active_levels(2);
    with_tasks();
    recursive();
    outer();
    nested();
    return 0;
}
