#include "gmonfmt/base/pair_map.h"

enum {
    FIRST_SLOTS = 16
};

struct slot {
    uint64_t a, b;
    uint32_t value;
};

/* The slot that holds the key, or the free one that would.  */
static struct slot *find(const struct buffer *store, uint64_t a, uint64_t b)
{
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    struct slot *slots = (struct slot *)store->data;
    size_t mask = store->size / sizeof *slots - 1;
    uint64_t hash = a * odd + b;
    size_t i = (size_t)((hash ^ hash >> 32) * odd >> 32) & mask;
    while (slots[i].value && (slots[i].a != a || slots[i].b != b))
        i = (i + 1) & mask;
    return &slots[i];
}

static bool grow(struct pair_map *map)
{
    struct buffer old = map->slots;
    if (!buffer_extend(&map->spare, old.size ? 2 * old.size : FIRST_SLOTS * sizeof(struct slot)))
        return false;
    const struct slot *slots = (const struct slot *)old.data;
    for (size_t i = 0; i < old.size / sizeof *slots; i++)
        if (slots[i].value)
            *find(&map->spare, slots[i].a, slots[i].b) = slots[i];
    buffer_truncate(&old, 0);
    map->slots = map->spare;
    map->spare = old;
    return true;
}

uint32_t pair_map_get(const struct pair_map *map, uint64_t a, uint64_t b)
{
    return map->count ? find(&map->slots, a, b)->value : 0;
}

void pair_map_set(struct pair_map *map, uint64_t a, uint64_t b, uint32_t value)
{
    if (map->failed || (2 * map->count >= map->slots.size / sizeof(struct slot) && !grow(map))) {
        map->failed = true;
        return;
    }
    struct slot *slot = find(&map->slots, a, b);
    map->count += !slot->value;
    *slot = (struct slot){a, b, value};
}

void pair_map_clear(struct pair_map *map)
{
    buffer_truncate(&map->slots, 0);
    map->count = 0;
}

void pair_map_fini(struct pair_map *map)
{
    buffer_fini(&map->slots);
    buffer_fini(&map->spare);
    *map = (struct pair_map){0};
}
