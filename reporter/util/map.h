/* Hash tables.  All zeros is an empty one.  */
#ifndef REPORTER_MAP_H
#define REPORTER_MAP_H

#include <stddef.h>
#include <stdint.h>

/* From a pair of numbers to a nonzero number, often one more than an index into an array.  */
struct map {
    struct map_slot *slots;
    size_t capacity;
    size_t count;
};

/* The value of the key (A, B), or 0.  */
uint32_t map_get(const struct map *map, uint64_t a, uint64_t b);

/* Where that value is kept.  A new key's is 0 and must be set before the map's next use.  */
uint32_t *map_at(struct map *map, uint64_t a, uint64_t b);

void map_fini(struct map *map);

/* Two small numbers as one half of a key.  */
static inline uint64_t map_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

/* Distinct strings, numbered from 0 in order of arrival.  */
struct string_set {
    char **items;
    size_t count;
    struct map index;
};

/* The number of TEXT, which is copied if it is new.  */
uint32_t string_set_add(struct string_set *set, const char *text);

/* The set's own copy of TEXT, added if need be.  */
const char *string_set_keep(struct string_set *set, const char *text);

/* The same, and free TEXT.  */
const char *string_set_take(struct string_set *set, char *text);

void string_set_fini(struct string_set *set);

#endif
