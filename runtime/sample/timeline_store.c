#include "runtime/sample/timeline_store.h"

#include "gmonfmt/base/number.h"
#include "runtime/base/claim.h"

#include <string.h>

/* 10 MiB.  Written out, the same entries take about 3 MiB more.  */
#ifndef TIMELINE_MOST_SLOTS
#define TIMELINE_MOST_SLOTS (1 << 18)
#endif

enum {
    /* A sweep begins at the first, and the grid is doubled until no more than the second is left.
     */
    SWEEP_FROM_SLOTS = TIMELINE_MOST_SLOTS / 8 * 7,
    SWEEP_TO_SLOTS = TIMELINE_MOST_SLOTS / 4 * 3,
    /* The latest entries are not thinned: from this many to twice as many.  */
    RECENT_SLOTS = TIMELINE_MOST_SLOTS / 8,
    /* A few microseconds' work, and enough for 32 sweeps before the store is full.  */
    STEPS_PER_PUSH = 256,
    FINEST_GRID_US = 1 << 10
};

/* A free slot has node 0, and OLDER is then the next free one.  */
struct slot {
    struct companion_entry entry;
    timeline_list older;
};

static atomic_bool claimed;

static struct {
    struct buffer slots;
    timeline_list free;
    uint32_t used;
    struct thinning {
        uint64_t grid_us;     /* a power of two; 0 until the first sweep */
        uint64_t until_us;    /* later entries have been left alone */
        uint32_t next;        /* the slot that the sweep has come to; 0 between sweeps */
        uint32_t pushes;      /* since the later mark */
        uint64_t marks_us[2]; /* the times of the last two rounds of RECENT_SLOTS pushes */
    } thinning;
} store;

bool timeline_store_try_claim(void)
{
    return claim_try(&claimed);
}

void timeline_store_claim(void)
{
    claim_wait(&claimed);
}

void timeline_store_release(void)
{
    claim_release(&claimed);
}

static struct slot *slot_at(timeline_list number)
{
    return (struct slot *)store.slots.data + (number - 1);
}

static uint32_t slot_count(void)
{
    return (uint32_t)(store.slots.size / sizeof(struct slot));
}

/* Free LIST's newest slot, and return the rest.  */
static timeline_list pop(timeline_list list)
{
    struct slot *slot = slot_at(list);
    timeline_list older = slot->older;
    slot->entry.node = 0;
    slot->older = store.free;
    store.free = list;
    store.used--;
    return older;
}

static uint64_t scramble(uint64_t bits)
{
    for (int round = 0; round < 3; round++)
        bits = (bits ^ bits >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    return bits ^ bits >> 32;
}

void timeline_store_absorb(struct companion_entry *into, const struct companion_entry *other)
{
    uint64_t ns = into->ns + other->ns;
    if (into->node == other->node) {
        into->samples = (uint32_t)least((uint64_t)into->samples + other->samples, UINT32_MAX);
    } else if (ns && scramble(scramble(into->end_us + ns) ^ other->start_us) % ns < other->ns) {
        into->node = other->node;
        into->samples = other->samples;
    }
    into->ns = ns;
    into->start_us = least(into->start_us, other->start_us);
    into->end_us = into->end_us > other->end_us ? into->end_us : other->end_us;
}

/* Merge SLOT with the next older one, if both lie in one cell of GRID_US.  An entry lies in the
   cell where it ends, unless it began long before, as a long wait does.  */
static bool thin(struct slot *slot, uint64_t grid_us)
{
    if (!slot->older)
        return false;
    const struct companion_entry *older = &slot_at(slot->older)->entry;
    uint64_t cell_us = slot->entry.end_us & ~(grid_us - 1);
    if (older->end_us < cell_us ||
        least(older->start_us, slot->entry.start_us) + grid_us / 2 < cell_us)
        return false;
    timeline_store_absorb(&slot->entry, older);
    slot->older = pop(slot->older);
    return true;
}

static void begin_sweep(struct thinning *thinning)
{
    thinning->grid_us = thinning->grid_us ? thinning->grid_us : FINEST_GRID_US;
    thinning->until_us = thinning->marks_us[0];
    thinning->next = 1;
}

/* Slots are visited as they lie in memory, so a sweep need not know the lists or their owners.  */
static void sweep_on(struct thinning *thinning)
{
    for (int step = 0; step < STEPS_PER_PUSH && thinning->next <= slot_count(); step++) {
        struct slot *slot = slot_at(thinning->next);
        if (!slot->entry.node || slot->entry.end_us > thinning->until_us ||
            !thin(slot, thinning->grid_us))
            thinning->next++;
    }
    if (thinning->next <= slot_count())
        return;
    thinning->next = 0;
    if (store.used > least(SWEEP_TO_SLOTS, slot_count() / 8 * 7) &&
        thinning->grid_us <= thinning->until_us) {
        thinning->grid_us *= 2;
        begin_sweep(thinning);
    }
}

static void mark_time(struct thinning *thinning, uint64_t now_us)
{
    if (++thinning->pushes < least(RECENT_SLOTS, slot_count() / 4))
        return;
    thinning->pushes = 0;
    thinning->marks_us[0] = thinning->marks_us[1];
    /* An entry may have been pending for long.  */
    if (now_us > thinning->marks_us[1])
        thinning->marks_us[1] = now_us;
}

static timeline_list take_slot(void)
{
    timeline_list number = store.free;
    if (number)
        store.free = slot_at(number)->older;
    else if (slot_count() < TIMELINE_MOST_SLOTS && buffer_extend(&store.slots, sizeof(struct slot)))
        number = slot_count();
    else
        buffer_truncate(&store.slots, store.slots.size);
    store.used += number != 0;
    return number;
}

bool timeline_store_push(timeline_list *list, const struct companion_entry *entry)
{
    timeline_list number = take_slot();
    if (number) {
        *slot_at(number) = (struct slot){*entry, *list};
        *list = number;
    }
    struct thinning *thinning = &store.thinning;
    mark_time(thinning, entry->end_us);
    /* Where memory runs out, the store makes do with the slots that it has.  */
    if (!thinning->next && (!number || store.used >= SWEEP_FROM_SLOTS))
        begin_sweep(thinning);
    if (thinning->next)
        sweep_on(thinning);
    return number;
}

void timeline_store_add_to_newest(timeline_list list, const struct companion_entry *entry)
{
    if (list)
        timeline_store_absorb(&slot_at(list)->entry, entry);
}

void timeline_store_write(timeline_list list, struct timeline_writer *writer)
{
    if (!list)
        return;
    timeline_store_claim();
    for (; list; list = slot_at(list)->older)
        companion_put_entry(writer, &slot_at(list)->entry);
    timeline_store_release();
}

void timeline_store_shrink(const timeline_list *lists, size_t count, size_t most)
{
    timeline_store_claim();
    size_t left = most + 1;
    for (uint64_t grid_us = FINEST_GRID_US; left > most; grid_us *= 2) {
        left = 0;
        for (size_t i = 0; i < count; i++)
            for (timeline_list at = lists[i]; at; at = slot_at(at)->older, left++)
                while (thin(slot_at(at), grid_us))
                    continue;
    }
    timeline_store_release();
}

void timeline_store_merge(timeline_list *into, timeline_list from, const uint32_t *numbers)
{
    if (!from)
        return;
    timeline_store_claim();
    while (from) {
        struct slot *slot = slot_at(from);
        slot->entry.node = numbers[slot->entry.node];
        if (!slot->entry.node) {
            from = pop(from);
            continue;
        }
        while (*into && slot_at(*into)->entry.end_us > slot->entry.end_us)
            into = &slot_at(*into)->older;
        timeline_list rest = slot->older;
        slot->older = *into;
        *into = from;
        into = &slot->older;
        from = rest;
    }
    timeline_store_release();
}

void timeline_store_free(timeline_list list)
{
    if (!list)
        return;
    timeline_store_claim();
    while (list)
        list = pop(list);
    timeline_store_release();
}

void timeline_store_describe(struct companion_timeline *timeline)
{
    timeline_store_claim();
    timeline->grid_us = store.thinning.grid_us;
    timeline->thinned_us = store.thinning.until_us;
    timeline_store_release();
}

void timeline_store_reset(void)
{
    timeline_store_claim();
    store.thinning = (struct thinning){0};
    timeline_store_release();
}

void timeline_store_after_fork(void)
{
    memset(&store, 0, sizeof store);
    claimed = false;
}
