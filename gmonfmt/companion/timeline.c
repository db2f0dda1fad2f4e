#include "gmonfmt/companion/timeline.h"

#include "gmonfmt/companion/companion_wire.h"

/* 142 years.  A time up to this is exact as a double, and does not overflow as nanoseconds.  */
#define LATEST_US (UINT64_C(1) << 52)

static uint64_t read_time(struct cursor *record)
{
    uint64_t us = cursor_uleb(record);
    record->failed |= us > LATEST_US;
    return us;
}

void timeline_read_head(struct cursor *record, struct companion_timeline *timeline)
{
    timeline->known = true;
    timeline->start_us = read_time(record);
    timeline->end_us = read_time(record);
    timeline->grid_us = read_time(record);
    timeline->thinned_us = read_time(record);
    record->failed |= timeline->end_us < timeline->start_us;
    timeline->entries = *record;
}

uint64_t timeline_size(struct companion_image records)
{
    uint64_t size = 0;
    for (struct cursor rest = cursor_make(records.data, records.size, 8, false);
         cursor_left(&rest);) {
        uint64_t tag = cursor_uleb(&rest);
        struct cursor record = cursor_take(&rest, cursor_u64(&rest));
        size += tag == TAG_TIMELINE ? cursor_left(&record) : 0;
    }
    return size;
}

bool timeline_read_entries(const struct companion_timeline *timeline, size_t node_count,
                           struct buffer *entries, struct parse_error *error)
{
    struct cursor record = timeline->entries;
    uint64_t end_us = timeline->end_us;
    buffer_truncate(entries, 0);
    for (uint64_t node; timeline->known && (node = cursor_uleb(&record));) {
        end_us -= (uint64_t)cursor_sleb(&record);
        uint64_t length_us = cursor_uleb(&record);
        uint64_t samples = cursor_uleb(&record);
        struct companion_entry entry = {end_us - length_us, end_us, cursor_uleb(&record),
                                        (uint32_t)node, (uint32_t)samples};
        record.failed |=
            node > node_count || end_us > LATEST_US || length_us > end_us || samples > UINT32_MAX;
        buffer_append(entries, &entry, sizeof entry);
    }
    if (entries->failed)
        return parse_fail(error, PARSE_NO_OFFSET, "out of memory");
    return !record.failed || parse_fail(error, record.offset, "timeline record is damaged");
}
