#include "reporter/analysis/programs.h"

#include "reporter/model/record.h"

#include <stdlib.h>

static void add_part(struct programs *programs, struct map *index, const struct profile *profile,
                     const struct part *part)
{
    uint32_t *number = map_at(index, part->program, 0);
    if (!*number) {
        *APPEND(programs->parts, programs->count) =
            (struct part){.label = profile->objects[part->program].name,
                          .name = "",
                          .host = "",
                          .start = "",
                          .rank = -1,
                          .program = part->program};
        *number = (uint32_t)programs->count;
    }
    struct part *sum = &programs->parts[*number - 1];
    cost_add(&sum->cost, part->cost);
    cost_add(&sum->overhead, part->overhead);
    sum->thread_count += part->thread_count;
    sum->cpu_seconds += part->cpu_seconds;
    sum->unreliable_seconds += part->unreliable_seconds;
    record_merge(&sum->record, &part->record);
}

static int by_cost(const void *left, const void *right)
{
    const struct part *a = left, *b = right;
    int order = COMPARE(cost_seconds(b->cost), cost_seconds(a->cost));
    return order ? order : COMPARE(a->program, b->program);
}

void programs_init(struct programs *programs, const struct profile *profile,
                   const struct part *const *parts, size_t count)
{
    *programs = (struct programs){0};
    struct map index = {0};
    bool whole = count && parts[0] == &profile->whole;
    for (size_t i = 0; i < (whole ? profile->process_count : count); i++)
        add_part(programs, &index, profile, whole ? &profile->processes[i] : parts[i]);
    map_fini(&index);
    array_sort(programs->parts, programs->count, sizeof *programs->parts, by_cost);
}

void programs_fini(struct programs *programs)
{
    for (size_t i = 0; i < programs->count; i++)
        record_fini(&programs->parts[i].record);
    free(programs->parts);
}

bool programs_have_peers(const struct profile *profile)
{
    const struct part *all = profile->processes, *end = all + profile->process_count;
    const struct part *costliest = all;
    for (const struct part *process = all; process < end; process++)
        if (cost_seconds(process->cost) > cost_seconds(costliest->cost))
            costliest = process;
    for (const struct part *process = all; process < end; process++)
        if (process != costliest && process->program == costliest->program)
            return true;
    return false;
}
