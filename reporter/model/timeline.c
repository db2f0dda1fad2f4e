#include "reporter/model/timeline.h"

#include <stdlib.h>

static uint64_t samples_before(struct cost cost, double share)
{
    double samples = (double)cost.samples * share + 0.5;
    return share < 1 && samples < (double)cost.samples ? (uint64_t)samples : cost.samples;
}

struct cost cost_between(struct cost cost, double from, double to)
{
    cost.samples = samples_before(cost, to) - samples_before(cost, from);
    cost.running *= to - from;
    cost.waiting *= to - from;
    cost.ready *= to - from;
    return cost;
}

double timeline_recorded_seconds(const struct part *process, double from, double to)
{
    double seconds = 0;
    for (size_t i = 0; i < process->timeline.recording_count; i++) {
        const struct timeline_recording *it = &process->timeline.recordings[i];
        double start = it->start > from ? it->start : from, end = it->end < to ? it->end : to;
        if (start < end)
            seconds += it->seconds * (end - start) / (it->end - it->start);
    }
    return seconds;
}

const struct part *timeline_parts(const struct profile *profile, size_t *count)
{
    if (profile->thread_count) {
        *count = profile->thread_count;
        return profile->threads;
    }
    *count = profile->whole.timeline.entry_count ? 1 : profile->process_count;
    return profile->whole.timeline.entry_count ? &profile->whole : profile->processes;
}

void timeline_fini(struct timeline *timeline)
{
    free(timeline->entries);
    free(timeline->recordings);
    *timeline = (struct timeline){0};
}
