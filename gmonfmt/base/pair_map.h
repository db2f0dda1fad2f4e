/* A hash table from a pair of numbers to a nonzero number, which needs no malloc.  All zeros is an
   empty one.  Once memory runs out, FAILED stays set and additions are ignored.  */
#ifndef GMONFMT_BASE_PAIR_MAP_H
#define GMONFMT_BASE_PAIR_MAP_H

#include "gmonfmt/base/buffer.h"

struct pair_map {
    bool failed;
    /* The rest is private.  */
    struct buffer slots, spare;
    size_t count;
};

/* The value of the key (A, B), or 0.  */
uint32_t pair_map_get(const struct pair_map *map, uint64_t a, uint64_t b);
void pair_map_set(struct pair_map *map, uint64_t a, uint64_t b, uint32_t value);

/* Forget every key.  The memory is kept.  */
void pair_map_clear(struct pair_map *map);

void pair_map_fini(struct pair_map *map);

#endif
