/* When each sample fell.  All threads' entries share one store of bounded size; "The timeline" in
   ../README has the design.  Whoever reads or changes a thread's timeline holds the claim on its
   tree of stacks.  Everything here is async-signal-safe.  Only timeline_add never waits: the rest
   is for the control lock's holder, or for an empty timeline.  */
#ifndef RUNTIME_SAMPLE_TIMELINE_H
#define RUNTIME_SAMPLE_TIMELINE_H

#include "runtime/base/stopwatch.h"
#include "runtime/sample/timeline_store.h"

enum {
    TIMELINE_PENDING = 4,
    /* So few entries may be written with an ended thread's record, where nothing thins them.  */
    TIMELINE_FEW = 8
};

/* The entries that are in the store, as a list for each track.  */
struct timeline_lists {
    timeline_list tracks[TRACKS];
};

/* All zeros is empty.  */
struct timeline {
    struct timeline_lists stored;
    uint64_t count; /* of the entries that were ever begun */
    /* The latest entries, oldest first, which wait here until the store is free.  */
    struct timeline_pending {
        size_t count;
        struct companion_entry entries[TIMELINE_PENDING];
    } pending[TRACKS];
};

/* Note SAMPLES of NODE, which stand for the NS before the monotonic clock read NOW.  Except on
   TRACK_RUNNING, they extend the last entry if they go on from it.  */
void timeline_add(struct timeline *timeline, enum companion_track track, uint32_t node,
                  uint32_t samples, uint64_t ns, uint64_t now);

/* The last NS of the wait at NODE, which was the latest to be noted, were something else.  */
void timeline_take_back(struct timeline *timeline, uint32_t node, uint64_t ns);

/* From when ELAPSED first ran to when it last did.  NOW is the monotonic clock's reading.  */
struct companion_timeline timeline_life(const struct stopwatch *elapsed, uint64_t now);

/* Put TIMELINE's record, which begins with HEAD, into the companion image OUT.  */
void timeline_write(const struct timeline *timeline, const struct companion_timeline *head,
                    struct buffer *out);

/* Empty TIMELINE, and return its entries, which stay in the store.  */
struct timeline_lists timeline_detach(struct timeline *timeline);

/* Thin TIMELINE to TIMELINE_FEW entries, on a grid of its own.  */
void timeline_shrink(struct timeline *timeline);

/* Move FROM's entries to INTO, which gets entries in no other way.  Node N becomes NUMBERS[N].  */
void timeline_merge(struct timeline *into, struct timeline *from, const uint32_t *numbers);

void timeline_clear(struct timeline *timeline);

#endif
