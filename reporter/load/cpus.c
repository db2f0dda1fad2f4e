#include "reporter/load/cpus.h"

#include <stdlib.h>

struct host_cpus {
    uint64_t run;
    double cpus;       /* in any process's affinity */
    double quota;      /* of all its cgroups that have one */
    bool is_unbounded; /* some process has no quota */
};

static double within_quota(double cpus, double quota)
{
    return quota > 0 && quota < cpus ? quota : cpus;
}

/* True only the first time.  */
static bool is_new(struct map *seen, uint64_t a, uint64_t b)
{
    uint32_t *known = map_at(seen, a, b);
    bool was_known = *known;
    *known = true;
    return !was_known;
}

void cpu_count_add(struct cpu_count *count, struct part *process, const struct companion_cpus *cpus)
{
    /* Equal names share one pointer.  */
    uint32_t *number = map_at(&count->host_index, process->origin.run, (uintptr_t)process->host);
    if (!*number) {
        APPEND(count->hosts, count->host_count)->run = process->origin.run;
        *number = (uint32_t)count->host_count;
    }
    struct host_cpus *host = &count->hosts[*number - 1];
    double own = 0, quota = (double)cpus->quota / 1000;
    for (size_t cpu = 0; cpu < cpus->set_size * 8; cpu++) {
        if (cpus->set[cpu / 8] >> cpu % 8 & 1) {
            own++;
            host->cpus += is_new(&count->cpus, *number, cpu);
        }
    }
    if (cpus->quota && is_new(&count->cgroups, *number, cpus->cgroup))
        host->quota += quota;
    host->is_unbounded |= !cpus->quota;
    count->is_unknown |= own == 0;
    process->cpus_allowed = within_quota(own, quota);
}

double cpu_count_total(const struct cpu_count *count)
{
    struct map runs = {0};
    double *sums = xcalloc(count->host_count + 1, sizeof *sums), most = 0;
    for (uint32_t i = 0; i < count->host_count && !count->is_unknown; i++) {
        const struct host_cpus *host = &count->hosts[i];
        uint32_t *run = map_at(&runs, host->run, 0);
        *run = *run ? *run : i + 1;
        sums[*run] += within_quota(host->cpus, host->is_unbounded ? 0 : host->quota);
        most = sums[*run] > most ? sums[*run] : most;
    }
    free(sums);
    map_fini(&runs);
    return most;
}

void cpu_count_fini(struct cpu_count *count)
{
    free(count->hosts);
    map_fini(&count->host_index);
    map_fini(&count->cpus);
    map_fini(&count->cgroups);
}

void part_split_cpu_time(struct part *part, struct companion_ticks ticks)
{
    if (!ticks.known)
        return;
    double all = (double)ticks.user_ns + (double)ticks.system_ns;
    part->system_seconds = all > 0 ? part->cpu_seconds * (double)ticks.system_ns / all : 0;
    part->user_seconds = part->cpu_seconds - part->system_seconds;
}
