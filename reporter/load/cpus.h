/* The CPUs that the processes of a profile may use between them.  */
#ifndef REPORTER_LOAD_CPUS_H
#define REPORTER_LOAD_CPUS_H

#include "reporter/model/profile.h"

/* All zeros has no process.  */
struct cpu_count {
    struct host_cpus *hosts; /* one for each host of each run */
    size_t host_count;
    struct map host_index, cpus, cgroups;
    bool is_unknown;
};

/* Count PROCESS's CPUS in, and set its cpus_allowed.  Its host and origin must be set.  */
void cpu_count_add(struct cpu_count *count, struct part *process,
                   const struct companion_cpus *cpus);

/* The sum over the hosts of a run; the greatest if there are several runs.  0 if unknown.  */
double cpu_count_total(const struct cpu_count *count);

void cpu_count_fini(struct cpu_count *count);

/* Split PART's cpu_seconds as the kernel does, by its TICKS.  */
void part_split_cpu_time(struct part *part, struct companion_ticks ticks);

#endif
