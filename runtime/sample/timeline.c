#include "runtime/sample/timeline.h"

#include "gmonfmt/base/number.h"
#include "runtime/base/lineage.h"

enum {
    NS_PER_US = 1000,
    /* An entry goes on from the last across a gap of this part of its length, and no more than so
       many microseconds.  */
    GAP_SHARE = 32,
    LONGEST_GAP_US = 250
};

static uint64_t us_of(uint64_t monotonic_ns)
{
    return (monotonic_ns - least(monotonic_ns, lineage.start_monotonic_ns)) / NS_PER_US;
}

static bool goes_on(const struct companion_entry *last, const struct companion_entry *next)
{
    uint64_t gap_us = least((next->end_us - next->start_us) / GAP_SHARE, LONGEST_GAP_US);
    return last->node == next->node && next->start_us <= last->end_us + gap_us;
}

/* Move TRACK's pending entries to the store, as far as it has room.  Context: holding its claim. */
static void store_pending(struct timeline *timeline, enum companion_track track)
{
    struct timeline_pending *pending = &timeline->pending[track];
    size_t stored = 0;
    while (stored < pending->count &&
           timeline_store_push(&timeline->stored.tracks[track], &pending->entries[stored]))
        stored++;
    pending->count -= stored;
    for (size_t i = 0; i < pending->count; i++)
        pending->entries[i] = pending->entries[stored + i];
}

void timeline_add(struct timeline *timeline, enum companion_track track, uint32_t node,
                  uint32_t samples, uint64_t ns, uint64_t now)
{
    struct timeline_pending *pending = &timeline->pending[track];
    struct companion_entry entry = {us_of(now - least(now, ns)), us_of(now), ns, node, samples};
    bool extends = pending->count && track != TRACK_RUNNING &&
                   goes_on(&pending->entries[pending->count - 1], &entry);
    if (!extends && pending->count >= TIMELINE_PENDING / 2 && timeline_store_try_claim()) {
        store_pending(timeline, track);
        timeline_store_release();
    }
    /* While the store stays busy or full, this thread's entries are coarser.  */
    if (extends || pending->count == TIMELINE_PENDING) {
        timeline_store_absorb(&pending->entries[pending->count - 1], &entry);
    } else {
        pending->entries[pending->count++] = entry;
        timeline->count++;
    }
}

void timeline_take_back(struct timeline *timeline, uint32_t node, uint64_t ns)
{
    struct timeline_pending *pending = &timeline->pending[TRACK_WAITING];
    struct companion_entry *last = pending->count ? &pending->entries[pending->count - 1] : NULL;
    if (!last || last->node != node)
        return;
    last->ns -= least(last->ns, ns);
    last->end_us -= least(last->end_us - last->start_us, ns / NS_PER_US);
}

struct companion_timeline timeline_life(const struct stopwatch *elapsed, uint64_t now)
{
    uint64_t end_us = us_of(elapsed->running ? now : elapsed->since_ns);
    return (struct companion_timeline){.known = true,
                                       .start_us = least(us_of(stopwatch_first(elapsed)), end_us),
                                       .end_us = end_us};
}

void timeline_write(const struct timeline *timeline, const struct companion_timeline *head,
                    struct buffer *out)
{
    struct timeline_writer writer = companion_begin_timeline(out, head);
    for (enum companion_track track = 0; track < TRACKS; track++) {
        const struct timeline_pending *pending = &timeline->pending[track];
        for (size_t i = pending->count; i > 0; i--)
            companion_put_entry(&writer, &pending->entries[i - 1]);
        timeline_store_write(timeline->stored.tracks[track], &writer);
    }
    companion_end_timeline(&writer);
}

struct timeline_lists timeline_detach(struct timeline *timeline)
{
    for (enum companion_track track = 0; track < TRACKS; track++) {
        struct timeline_pending *pending = &timeline->pending[track];
        if (!pending->count)
            continue;
        timeline_store_claim();
        store_pending(timeline, track);
        for (size_t i = 0; i < pending->count; i++)
            timeline_store_add_to_newest(timeline->stored.tracks[track], &pending->entries[i]);
        timeline_store_release();
        pending->count = 0;
    }
    struct timeline_lists lists = timeline->stored;
    timeline->stored = (struct timeline_lists){0};
    timeline->count = 0;
    return lists;
}

void timeline_shrink(struct timeline *timeline)
{
    if (timeline->count <= TIMELINE_FEW)
        return;
    timeline->stored = timeline_detach(timeline);
    timeline_store_shrink(timeline->stored.tracks, TRACKS, TIMELINE_FEW);
}

void timeline_merge(struct timeline *into, struct timeline *from, const uint32_t *numbers)
{
    struct timeline_lists lists = timeline_detach(from);
    for (enum companion_track track = 0; track < TRACKS; track++)
        timeline_store_merge(&into->stored.tracks[track], lists.tracks[track], numbers);
}

void timeline_clear(struct timeline *timeline)
{
    for (enum companion_track track = 0; track < TRACKS; track++) {
        timeline_store_free(timeline->stored.tracks[track]);
        timeline->stored.tracks[track] = 0;
        timeline->pending[track].count = 0;
    }
    timeline->count = 0;
}
