#include "reporter/analysis/slices.h"

struct slices slices_of(const struct profile *profile, size_t most)
{
    const struct timeline *span = &profile->whole.timeline;
    double seconds = span->end - span->start;
    size_t count = most;
    if (seconds < profile->resolution_seconds * (double)most)
        count = (size_t)(seconds / profile->resolution_seconds);
    count = count ? count : 1;
    return (struct slices){span->start, seconds / (double)count, count};
}

/* What rounding leaves of an entry across a boundary is no piece.  */
#define SLIVER_SECONDS 1e-9

/* How much of ENTRY lies before TIME, from 0 to 1.  */
static double share_before(const struct timeline_entry *entry, double time)
{
    if (time <= entry->start + SLIVER_SECONDS)
        return 0;
    return time < entry->end - SLIVER_SECONDS ? (time - entry->start) / (entry->end - entry->start)
                                              : 1;
}

void slices_cut(const struct slices *slices, const struct timeline *timeline, slice_taker *take,
                void *data)
{
    for (size_t i = 0; i < timeline->entry_count && slices->width > 0; i++) {
        const struct timeline_entry *entry = &timeline->entries[i];
        double first = (entry->start - slices->start) / slices->width;
        if (first >= (double)slices->count)
            continue;
        size_t slice = first > 0 ? (size_t)first : 0;
        double from = share_before(entry, slices_start(slices, slice));
        for (; slice < slices->count && from < 1; slice++) {
            double to = share_before(entry, slices_start(slices, slice + 1));
            if (to > from)
                take(data, slice, entry, cost_between(entry->cost, from, to));
            from = to;
        }
    }
}

void slices_spread(const struct slices *slices, double start, double end, double seconds,
                   slice_taker *take, void *data)
{
    struct timeline_entry entry = {start, end, .cost.running = seconds};
    if (start < end)
        slices_cut(slices, &(struct timeline){.entries = &entry, .entry_count = 1}, take, data);
}
