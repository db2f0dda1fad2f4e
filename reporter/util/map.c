#include "reporter/util/map.h"

#include "reporter/util/alloc.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIRST_CAPACITY = 8,
    BLOCK_SLOTS = 32
};

/* Keys are kept in halves so that a slot needs no padding.  */
struct map_slot {
    uint32_t key[4];
    uint32_t value;
};

static uint64_t mix(uint64_t bits)
{
    bits *= UINT64_C(0x9e3779b97f4a7c15);
    return bits ^ bits >> 32;
}

/* Most keys are numbers that are met in order.  Those that differ only in their last bits are
   hashed as one block and lie side by side, which saves a large table most of its cache misses.
   Blocks would pile up under linear probing, so each has a stride of its own.  */
static struct map_slot *probe(const struct map *map, const uint64_t key[2])
{
    uint64_t offset = (key[1] ? key[1] : key[0]) % BLOCK_SLOTS;
    uint64_t hash =
        mix(mix(mix(key[1] ? key[0] : key[0] - offset) + key[1] / BLOCK_SLOTS) + !key[1]);
    size_t stride = (size_t)(hash >> 32) | 1;
    for (size_t at = (size_t)(hash + offset);; at += stride) {
        struct map_slot *slot = &map->slots[at & (map->capacity - 1)];
        if (!slot->value || memcmp(slot->key, key, sizeof slot->key) == 0)
            return slot;
    }
}

static void grow(struct map *map)
{
    struct map old = *map;
    map->capacity = old.capacity ? old.capacity * 2 : FIRST_CAPACITY;
    map->slots = xcalloc(map->capacity, sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++) {
        uint64_t key[2];
        memcpy(key, old.slots[i].key, sizeof key);
        if (old.slots[i].value)
            *probe(map, key) = old.slots[i];
    }
    free(old.slots);
}

uint32_t map_get(const struct map *map, uint64_t a, uint64_t b)
{
    return map->count ? probe(map, (uint64_t[]){a, b})->value : 0;
}

uint32_t *map_at(struct map *map, uint64_t a, uint64_t b)
{
    const uint64_t key[] = {a, b};
    if (map->count >= map->capacity / 4 * 3)
        grow(map);
    struct map_slot *slot = probe(map, key);
    if (!slot->value) {
        memcpy(slot->key, key, sizeof key);
        map->count++;
    }
    return &slot->value;
}

void map_fini(struct map *map)
{
    free(map->slots);
    *map = (struct map){0};
}

uint32_t string_set_add(struct string_set *set, const char *text)
{
    uint64_t hash = 0;
    for (const char *at = text; *at; at++)
        hash = mix(hash + (unsigned char)*at);

    for (uint64_t collisions = 0;; collisions++) {
        uint32_t *number = map_at(&set->index, hash, collisions);
        if (!*number) {
            *APPEND(set->items, set->count) = xstrdup(text);
            *number = (uint32_t)set->count;
        }
        if (strcmp(set->items[*number - 1], text) == 0)
            return *number - 1;
    }
}

const char *string_set_keep(struct string_set *set, const char *text)
{
    uint32_t number = string_set_add(set, text);
    return set->items[number];
}

const char *string_set_take(struct string_set *set, char *text)
{
    const char *kept = string_set_keep(set, text);
    free(text);
    return kept;
}

void string_set_fini(struct string_set *set)
{
    for (size_t i = 0; i < set->count; i++)
        free(set->items[i]);
    free(set->items);
    map_fini(&set->index);
    *set = (struct string_set){0};
}
