#include "reporter/analysis/phases.h"

#include "reporter/model/record.h"

#include <stdlib.h>

/* The least of 1, 2 and 5 times a power of ten, from a millisecond up, that is at least SECONDS. */
static double round_up(double seconds)
{
    static const double digits[] = {1, 2, 5};
    for (uint64_t ms = 1;; ms *= 10)
        for (size_t i = 0; i < COUNT_OF(digits); i++)
            if (digits[i] * (double)ms / 1e3 >= seconds * 0.99 || ms > UINT64_MAX / 100)
                return digits[i] * (double)ms / 1e3;
}

struct slices phases_slices(const struct profile *profile, size_t most, unsigned periods)
{
    const struct timeline *span = &profile->whole.timeline;
    double seconds = span->end - span->start, width = seconds / (double)most;
    if (width < profile->period_seconds * periods)
        width = profile->period_seconds * periods;
    width = round_up(width > profile->resolution_seconds ? width : profile->resolution_seconds);
    size_t count = (size_t)(seconds / width + 0.5);
    return (struct slices){span->start, width, count ? count : 1};
}

struct summing {
    struct phases *phases;
    const struct profile *profile;
    const struct record *record;
    const bool *selected;
    struct map index; /* by phase and function */
};

static void take(void *data, size_t slice, const struct timeline_entry *entry, struct cost cost)
{
    struct summing *summing = data;
    slice = slice < summing->phases->count ? slice : summing->phases->count - 1;
    struct phase *phase = &summing->phases->items[slice];
    uint32_t location = summing->record->frames[entry->frame - 1].location;
    uint32_t function = summing->profile->locations[location].function;
    cost_add(&phase->cost, cost);
    if (!summing->selected[function])
        return;
    uint32_t *number = map_at(&summing->index, slice, function);
    if (!*number) {
        APPEND(phase->functions, phase->function_count)->function = function;
        *number = (uint32_t)phase->function_count;
    }
    cost_add(&phase->functions[*number - 1].self, cost);
}

static int by_time(const void *left, const void *right)
{
    const struct phase_function *a = left, *b = right;
    int order = COMPARE(b->self.running, a->self.running);
    if (!order)
        order = COMPARE(cost_seconds(b->self), cost_seconds(a->self));
    return order ? order : COMPARE(a->function, b->function);
}

void phases_init(struct phases *phases, const struct profile *profile, struct slices slices,
                 const struct part *const *parts, size_t count, const bool *selected)
{
    *phases = (struct phases){xcalloc(slices.count, sizeof *phases->items), slices.count};
    for (size_t i = 0; i < slices.count; i++) {
        phases->items[i].start = slices_start(&slices, i);
        phases->items[i].end = slices_start(&slices, i + 1);
    }
    phases->items[slices.count - 1].end = profile->whole.timeline.end;
    /* One slice more catches what the last must take in.  */
    slices.count++;
    struct summing summing = {.phases = phases, .profile = profile, .selected = selected};
    for (size_t i = 0; i < count; i++) {
        summing.record = &parts[i]->record;
        slices_cut(&slices, &parts[i]->timeline, take, &summing);
    }
    map_fini(&summing.index);
    for (struct phase *phase = phases->items; phase < phases->items + phases->count; phase++)
        array_sort(phase->functions, phase->function_count, sizeof *phase->functions, by_time);
}

void phases_fini(struct phases *phases)
{
    for (size_t i = 0; i < phases->count; i++)
        free(phases->items[i].functions);
    free(phases->items);
}
