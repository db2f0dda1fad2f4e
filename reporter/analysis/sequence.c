#include "reporter/analysis/sequence.h"

#include <stdlib.h>

void sequence_init(struct sequence *sequence, const struct part *part, const struct tally *shown)
{
    *sequence = (struct sequence){0};
    const struct record *record = &part->record;
    struct {
        uint32_t stack;
        bool is_shown;
    } *frames = xcalloc(record->frame_count + 1, sizeof *frames);
    for (size_t i = 0; i < record->frame_count; i++) {
        const struct record_frame *frame = &record->frames[i];
        uint32_t function = shown->profile->locations[frame->location].function;
        frames[i + 1].stack = frames[frame->parent].stack;
        frames[i + 1].is_shown = tally_row(shown, function) != NULL;
        if (!frames[i + 1].is_shown)
            continue;
        frames[i + 1].stack = record_frame(&sequence->stacks, frames[i + 1].stack, function);
        record_charge(&sequence->stacks, frames[i + 1].stack, frame->self);
    }
    record_seal(&sequence->stacks);

    for (size_t i = 0; i < part->timeline.entry_count; i++) {
        struct timeline_entry entry = part->timeline.entries[i];
        if (!frames[entry.frame].is_shown)
            continue;
        entry.frame = frames[entry.frame].stack;
        *APPEND(sequence->timeline.entries, sequence->timeline.entry_count) = entry;
    }
    free(frames);
}

void sequence_fini(struct sequence *sequence)
{
    record_fini(&sequence->stacks);
    timeline_fini(&sequence->timeline);
}
