#include "reporter/model/record.h"

#include <stdlib.h>

uint32_t record_frame(struct record *record, uint32_t parent, uint32_t location)
{
    uint32_t *number = map_at(&record->frame_index, parent, location);
    if (!*number) {
        *APPEND(record->frames, record->frame_count) =
            (struct record_frame){.parent = parent, .location = location};
        *number = (uint32_t)record->frame_count;
    }
    return *number;
}

void record_charge(struct record *record, uint32_t frame, struct cost cost)
{
    cost_add(&record->frames[frame - 1].self, cost);
}

void record_add_call(struct record *record, struct record_call call)
{
    uint32_t *number = map_at(&record->call_index, call.site, call.callee);
    if (*number) {
        record->calls[*number - 1].count += call.count;
        record->calls[*number - 1].ambiguous |= call.ambiguous;
        return;
    }
    *APPEND(record->calls, record->call_count) = call;
    *number = (uint32_t)record->call_count;
}

void record_add_lock(struct record *record, struct record_lock use)
{
    uint32_t *number = map_at(&record->lock_index, use.frame, use.lock);
    if (*number) {
        cost_add(&record->locks[*number - 1].waited, use.waited);
        record->locks[*number - 1].blame += use.blame;
        record->locks[*number - 1].holder_samples += use.holder_samples;
        return;
    }
    *APPEND(record->locks, record->lock_count) = use;
    *number = (uint32_t)record->lock_count;
}

uint32_t *record_add_frames(struct record *record, const struct record *other)
{
    uint32_t *numbers = xcalloc(other->frame_count + 1, sizeof *numbers);
    for (size_t i = 0; i < other->frame_count; i++) {
        const struct record_frame *frame = &other->frames[i];
        numbers[i + 1] = record_frame(record, numbers[frame->parent], frame->location);
    }
    return numbers;
}

void record_merge(struct record *record, const struct record *other)
{
    uint32_t *numbers = record_add_frames(record, other);
    for (size_t i = 0; i < other->frame_count; i++)
        record_charge(record, numbers[i + 1], other->frames[i].self);
    for (size_t i = 0; i < other->lock_count; i++) {
        struct record_lock use = other->locks[i];
        use.frame = numbers[use.frame];
        record_add_lock(record, use);
    }
    free(numbers);
    for (size_t i = 0; i < other->call_count; i++)
        record_add_call(record, other->calls[i]);
}

void record_seal(struct record *record)
{
    map_fini(&record->frame_index);
    map_fini(&record->call_index);
    map_fini(&record->lock_index);
}

void record_fini(struct record *record)
{
    record_seal(record);
    free(record->frames);
    free(record->calls);
    free(record->locks);
    *record = (struct record){0};
}
