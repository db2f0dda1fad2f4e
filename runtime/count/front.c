#include "runtime/count/front.h"

#include "gmonfmt/base/pages.h"
#include "runtime/base/sys.h"

/* KEY is the return address times FRONT_MULTIPLIER.  */
struct front_slot {
    _Alignas(SLOT_SIZE) uint64_t count;
    uintptr_t key;
    _Atomic uintptr_t site;
    uint64_t taken; /* of the count, by front_take */
};

_Static_assert(sizeof(struct front_slot) == SLOT_SIZE &&
                   offsetof(struct front_slot, key) == SLOT_FROM &&
                   offsetof(struct front_slot, site) == SLOT_SITE,
               "hook.h describes struct front_slot");
_Static_assert(FRONT_MULTIPLIER % 2 != 0, "no two return addresses have the same key");

enum {
    SLOTS = FRONT_SIZE / SLOT_SIZE,
    /* A table is aligned to its size.  */
    MAPPING_SIZE = 2 * FRONT_SIZE,
    /* The second table is due after this many conflicts, and each further one after four times as
       many as the last.  Some conflicts remain in any table.  */
    FIRST_CONFLICTS = 1 << 20
};

_Alignas(SLOT_SIZE) char front_nothing[FRONT_SIZE + SLOT_SIZE];

static uintptr_t key_of(uintptr_t from)
{
    return from * (uintptr_t)FRONT_MULTIPLIER;
}

/* Undo key_of.  Each of Newton's steps doubles the bits of the inverse that are right.  */
static uintptr_t from_of(uintptr_t key)
{
    uintptr_t inverse = 1;
    while (key_of(inverse) != 1)
        inverse *= 2 - key_of(inverse);
    return key * inverse;
}

static struct front_slot *table_in(char *mapping)
{
    return (struct front_slot *)(mapping + -(uintptr_t)mapping % FRONT_SIZE);
}

static struct front_slot *slot_in(char *mapping, uintptr_t key)
{
    return table_in(mapping) + (SLOTS - 1 - FRONT_HASH(key) % SLOTS);
}

static size_t table_count(const struct front *front)
{
    size_t count = 0;
    while (count < FRONT_MOST_TABLES && front->mappings[count])
        count++;
    return count;
}

static char *newest_mapping(const struct front *front)
{
    size_t count = table_count(front);
    return count ? front->mappings[count - 1] : NULL;
}

const char *front_for_view(const struct front *front)
{
    char *mapping = newest_mapping(front);
    return mapping ? (const char *)(table_in(mapping) + SLOTS - 1) : FRONT_NONE;
}

bool front_count(struct front *front, uintptr_t from, uintptr_t site)
{
    char *mapping = newest_mapping(front);
    struct front_slot *slot = mapping ? slot_in(mapping, key_of(from)) : NULL;
    if (!slot || slot->site != site || slot->key != key_of(from))
        return false;
    arch_count_add(&slot->count, 1);
    return true;
}

static void add_table_if_due(struct front *front)
{
    size_t count = table_count(front);
    if (count == FRONT_MOST_TABLES ||
        (count && front->conflicts < (uint64_t)FIRST_CONFLICTS << 2 * (count - 1)))
        return;
    char *mapping = pages_new(MAPPING_SIZE);
    if (!mapping)
        return;
    sys_populate(table_in(mapping), FRONT_SIZE, true);
    /* A hook may read a slot's key, and its site only after a signal handler has filled the slot.
       So no free slot may have a key that leads to it, not even zero.  */
    slot_in(mapping, 0)->key = SLOT_SIZE;
    /* Releases the table to front_take.  */
    if (!atomic_compare_exchange_strong(&front->mappings[count], &(char *){NULL}, mapping))
        pages_free(mapping, MAPPING_SIZE);
    front->interval = 0;
    front->conflicts = 0;
}

static bool move_in(struct front *front, char *mapping, uintptr_t key, uintptr_t site)
{
    struct front_slot *slot = slot_in(mapping, key);
    if (!atomic_compare_exchange_strong(&slot->site, &(uintptr_t){0}, SITE_CLAIMED)) {
        if (slot->key != key)
            front->conflicts += front->interval;
        return false;
    }
    slot->key = key;
    /* A real site marks the slot as filled, so it is stored last.  Pairs with the load in
       front_take.  */
    atomic_store_explicit(&slot->site, site, memory_order_release);
    return true;
}

intptr_t front_offer(struct front *front, uintptr_t from, uintptr_t site)
{
    add_table_if_due(front);
    char *mapping = newest_mapping(front);
    /* Offers come often as long as some succeed.  Those of a site's further targets never do.  */
    unsigned interval = mapping && move_in(front, mapping, key_of(from), site)
                            ? front->interval / 4
                            : front->interval + front->interval / 8;
    if (interval < FRONT_SHORTEST_INTERVAL)
        interval = FRONT_SHORTEST_INTERVAL;
    /* A constant interval could fall in step with a loop, and always meet the same arc.  */
    if (interval > FRONT_LONGEST_INTERVAL)
        interval = FRONT_LONGEST_INTERVAL - (FRONT_LONGEST_INTERVAL - front->interval + 1) % 64;
    front->interval = interval;
    return (intptr_t)interval;
}

void front_take(struct front *front, arc_receiver *receive, void *data)
{
    for (size_t i = 0, tables = table_count(front); i < tables; i++) {
        struct front_slot *table = table_in(front->mappings[i]);
        for (struct front_slot *slot = table; slot < table + SLOTS; slot++) {
            uintptr_t site = atomic_load_explicit(&slot->site, memory_order_acquire);
            if (site <= SITE_CLAIMED)
                continue;
            struct raw_arc arc = {.from = from_of(slot->key),
                                  .site = site,
                                  .count = arch_count_read(&slot->count) - slot->taken};
            slot->taken += arc.count;
            if (arc.count && receive)
                receive(data, &arc);
        }
    }
}

void front_fini(struct front *front)
{
    for (size_t i = table_count(front); i--;)
        pages_free(front->mappings[i], MAPPING_SIZE);
    *front = (struct front){.interval = 0};
}
