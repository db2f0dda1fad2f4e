/* Reading and writing the entries of a timeline record: when a thread's samples fell, or when a
   process was recording.  Nothing here uses malloc or stdio.  */
#ifndef GMONFMT_COMPANION_TIMELINE_H
#define GMONFMT_COMPANION_TIMELINE_H

#include "gmonfmt/companion/companion.h"

/* SAMPLES of one node, which stand for NS spent between START_US and END_US.  After thinning they
   also stand for the samples that were dropped in that stretch, and NS includes those.  */
struct companion_entry {
    uint64_t start_us, end_us; /* since the process's start_ns */
    uint64_t ns;               /* as in a node, before weigh.h scales it */
    uint32_t node;             /* 1 + its index; 1 in a process's timeline */
    uint32_t samples;
};

/* Thinning never lets a sample on one track stand for time on another.  */
enum companion_track {
    TRACK_RUNNING,
    TRACK_WAITING,
    TRACK_READY,
    TRACKS
};

static inline enum companion_track companion_track_of(const struct companion_node *node)
{
    if (node->kind != NODE_WAITING)
        return TRACK_RUNNING;
    return node->flags & NODE_READY ? TRACK_READY : TRACK_WAITING;
}

/* A record is written after its process's or thread's: begin, the entries, end.  Entries take the
   least room if each is a little older than the one before.  */
struct timeline_writer {
    struct buffer *out;
    size_t start;
    uint64_t last_us;
};

struct timeline_writer companion_begin_timeline(struct buffer *out,
                                                const struct companion_timeline *timeline);
void companion_put_entry(struct timeline_writer *writer, const struct companion_entry *entry);
void companion_end_timeline(struct timeline_writer *writer);

/* Read what RECORD holds before the entries.  RECORD fails if that is damaged.  */
void timeline_read_head(struct cursor *record, struct companion_timeline *timeline);

/* The size of the timeline records among RECORDS, from companion_other_records.  */
uint64_t timeline_size(struct companion_image records);

/* Make ENTRIES those of TIMELINE, in the file's order.  Each names one of NODE_COUNT nodes and does
   not end before it starts.  False on bad input or lack of memory.  */
bool timeline_read_entries(const struct companion_timeline *timeline, size_t node_count,
                           struct buffer *entries, struct parse_error *error);

#endif
