#include "reporter/load/loader.h"

struct part *loader_begin_process(struct loader *loader)
{
    struct profile *profile = loader->profile;
    struct part *process = APPEND(profile->processes, profile->process_count);
    *process = (struct part){.name = "",
                             .host = "",
                             .start = "",
                             .rank = -1,
                             .program = OBJECT_EXECUTABLE,
                             .executable = profile->executable,
                             .process = (uint32_t)profile->process_count - 1};
    return process;
}

void loader_end_process(struct loader *loader, struct part *process)
{
    struct part *whole = &loader->profile->whole;
    record_seal(&process->record);
    record_merge(&whole->record, &process->record);
    cost_add(&whole->cost, process->cost);
    cost_add(&whole->overhead, process->overhead);
    whole->thread_count += process->thread_count;
    whole->cpu_seconds += process->cpu_seconds;
    whole->user_seconds += process->user_seconds;
    whole->system_seconds += process->system_seconds;
    /* A split that leaves out some process would mislead.  */
    loader->lacks_split |= process->cpu_seconds > 0 && !part_has_split(process);
    if (loader->lacks_split)
        whole->user_seconds = whole->system_seconds = 0;
    whole->unreliable_seconds += process->unreliable_seconds;
    whole->samplers |= process->samplers;
}

struct record *loader_record(struct loader *loader, struct part *process)
{
    return loader->flags & LOAD_PROCESSES ? &process->record : &loader->profile->whole.record;
}

uint32_t loader_descend(struct record *record, uint32_t parent, struct spot spot)
{
    for (size_t i = 0; i < spot.count; i++)
        parent = record_frame(record, parent, spot.locations[i]);
    return parent;
}
