#include "gmonfmt/base/hash_table.h"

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
                           const key_word_t *key, bool is_new)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < shape.key_size / sizeof *key; i++)
        hash = (hash ^ hash >> 32 ^ key[i]) * UINT64_C(0x9e3779b97f4a7c15);
    uint32_t *entries = (uint32_t *)table->index.data;
    size_t mask = table->index.size / sizeof *entries - 1;
    size_t at = (size_t)(hash >> 32) & mask;
    while (entries[at] && (is_new || !same_key(row_at(table, shape, entries[at]), key, shape)))
        at = (at + 1) & mask;
    return &entries[at];
}

/* The index is kept at most half full.  */
static size_t room_in(size_t index_size)
{
    return index_size / sizeof(uint32_t) / 2;
}

bool hash_table_reserve(struct hash_table *table, struct row_shape shape, size_t rows)
{
    size_t size = table->index.size;
    if (rows <= room_in(size))
        return true;
    size_t new_size = size ? size : FIRST_INDEX_SIZE;
    while (rows > room_in(new_size))
        new_size *= 2;
    if (!buffer_extend(&table->index, new_size - size)) {
        buffer_truncate(&table->index, size);
        return false;
    }
    memset(table->index.data, 0, new_size);
    for (uint32_t number = 1; number <= table->count; number++)
        *entry_for(table, shape, row_at(table, shape, number), true) = number;
    return true;
}

uint32_t hash_table_find(struct hash_table *table, struct row_shape shape, const void *key,
                         bool may_add)
{
    uint32_t *entry = table->index.size ? entry_for(table, shape, key, false) : NULL;
    if (entry && *entry)
        return *entry;
    if (!may_add)
        return 0;
    if (!entry || table->count == room_in(table->index.size)) {
        if (!hash_table_reserve(table, shape, table->count + 1))
            return 0;
        entry = entry_for(table, shape, key, true);
    }
    void *row = buffer_extend(&table->bytes, shape.size);
    if (!row) {
        buffer_truncate(&table->bytes, table->bytes.size);
        return 0;
    }
    memcpy(row, key, shape.key_size);
    *entry = ++table->count;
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

struct buffer hash_table_take_rows(struct hash_table *table)
{
    struct buffer rows = table->bytes;
    table->bytes = (struct buffer){0};
    hash_table_fini(table);
    return rows;
}

void hash_table_fini(struct hash_table *table)
{
    buffer_fini(&table->bytes);
    buffer_fini(&table->index);
    table->count = 0;
}
