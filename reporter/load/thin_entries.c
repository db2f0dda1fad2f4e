#include "reporter/load/thin_entries.h"

#include <stdlib.h>

enum {
    /* About 100 MB in the model.  */
    WANTED_ENTRIES = 2000000,
    ENTRY_SIZE_ON_DISK = 10,
    /* No chart is finer.  */
    CELLS = 1024
};

struct thinning thinning_for(uint64_t size, double share, double seconds)
{
    double excess = (double)size / ENTRY_SIZE_ON_DISK * share / WANTED_ENTRIES;
    return excess > 1 ? (struct thinning){(size_t)excess + 1, seconds / CELLS}
                      : (struct thinning){0};
}

static bool may_join(const struct timeline_entry *a, const struct timeline_entry *b,
                     double cell_seconds)
{
    return (a->cost.running > 0) == (b->cost.running > 0) &&
           (a->cost.ready > 0) == (b->cost.ready > 0) && a->end <= b->end && a->start <= b->start &&
           b->end - a->start <= cell_seconds;
}

static void join(struct timeline_entry *into, const struct timeline_entry *next,
                 unsigned short dice[3])
{
    uint64_t samples = into->cost.samples;
    cost_add(&into->cost, next->cost);
    into->end = next->end;
    if (into->frame == next->frame && into->lock == next->lock &&
        into->is_on_pipe == next->is_on_pipe)
        return;
    into->cost.samples = samples;
    if (erand48(dice) * cost_seconds(into->cost) < cost_seconds(next->cost)) {
        into->frame = next->frame;
        into->lock = next->lock;
        into->is_on_pipe = next->is_on_pipe;
        into->cost.samples = next->cost.samples;
    }
}

void thin_entries(struct timeline *timeline, size_t first, struct thinning thinning)
{
    if (!thinning.stride)
        return;
    /* The same files give the same report.  */
    static unsigned short dice[3];
    struct timeline_entry *entries = timeline->entries;
    size_t kept = first, joined = 0;
    for (size_t i = first; i < timeline->entry_count; i++) {
        if (kept > first && ++joined < thinning.stride &&
            may_join(&entries[kept - 1], &entries[i], thinning.cell_seconds)) {
            join(&entries[kept - 1], &entries[i], dice);
        } else {
            entries[kept++] = entries[i];
            joined = 0;
        }
    }
    timeline->entry_count = kept;
    timeline->entries = array_trim(entries, kept, sizeof *entries);
}
