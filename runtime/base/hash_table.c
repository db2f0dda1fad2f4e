#include "runtime/base/hash_table.h"

#include <string.h>

enum {
    FIRST_INDEX_SIZE = 64 * sizeof(uint32_t),
    KEPT_SIZE = 1 << 14
};

typedef uint64_t __attribute__((may_alias)) key_word_t;

static bool same_key(const key_word_t *left, const key_word_t *right, struct row_shape shape)
{
    for (size_t i = 0; i < shape.key_size / sizeof *left; i++)
        if (left[i] != right[i])
            return false;
    return true;
}

static const void *row_at(const struct hash_table *table, struct row_shape shape, uint32_t number)
{
    return table->bytes.data + (number - 1) * shape.size;
}

/* The index entry that holds KEY's row, or the free one where it belongs.  */
static uint32_t *entry_for(const struct hash_table *table, struct row_shape shape,
                           const key_word_t *key)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < shape.key_size / sizeof *key; i++)
        hash = (hash ^ hash >> 32 ^ key[i]) * UINT64_C(0x9e3779b97f4a7c15);
    uint32_t *entries = (uint32_t *)table->index.data;
    size_t mask = table->index.size / sizeof *entries - 1;
    size_t at = (size_t)(hash >> 32) & mask;
    while (entries[at] && !same_key(row_at(table, shape, entries[at]), key, shape))
        at = (at + 1) & mask;
    return &entries[at];
}

/* Keep the index at most half full.  */
static bool make_index_room(struct hash_table *table, struct row_shape shape)
{
    size_t size = table->index.size;
    if (table->count < size / sizeof(uint32_t) / 2)
        return true;
    if (!buffer_extend(&table->index, size ? size : FIRST_INDEX_SIZE)) {
        buffer_truncate(&table->index, size);
        return false;
    }
    memset(table->index.data, 0, size);
    for (uint32_t number = 1; number <= table->count; number++)
        *entry_for(table, shape, row_at(table, shape, number)) = number;
    return true;
}

uint32_t hash_table_find(struct hash_table *table, struct row_shape shape, const void *key,
                         bool may_add)
{
    uint32_t number = table->count ? *entry_for(table, shape, key) : 0;
    if (number || !may_add || !make_index_room(table, shape))
        return number;
    void *row = buffer_extend(&table->bytes, shape.size);
    if (!row) {
        buffer_truncate(&table->bytes, table->bytes.size);
        return 0;
    }
    memcpy(row, key, shape.key_size);
    *entry_for(table, shape, key) = ++table->count;
    return table->count;
}

void hash_table_clear(struct hash_table *table)
{
    if (table->bytes.capacity > KEPT_SIZE)
        hash_table_fini(table);
    buffer_truncate(&table->bytes, 0);
    buffer_truncate(&table->index, 0);
    table->count = 0;
}

void hash_table_fini(struct hash_table *table)
{
    buffer_fini(&table->bytes);
    buffer_fini(&table->index);
    table->count = 0;
}
