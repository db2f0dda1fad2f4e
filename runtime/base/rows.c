#include "runtime/base/rows.h"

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

static const void *row_at(const struct rows *rows, struct row_shape shape, uint32_t number)
{
    return rows->bytes.data + (number - 1) * shape.size;
}

/* The index entry that holds KEY's row, or the free one where it belongs.  */
static uint32_t *entry_for(const struct rows *rows, struct row_shape shape, const key_word_t *key)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < shape.key_size / sizeof *key; i++)
        hash = (hash ^ hash >> 32 ^ key[i]) * UINT64_C(0x9e3779b97f4a7c15);
    uint32_t *entries = (uint32_t *)rows->index.data;
    size_t mask = rows->index.size / sizeof *entries - 1;
    size_t at = (size_t)(hash >> 32) & mask;
    while (entries[at] && !same_key(row_at(rows, shape, entries[at]), key, shape))
        at = (at + 1) & mask;
    return &entries[at];
}

/* Keep the index at most half full.  */
static bool make_index_room(struct rows *rows, struct row_shape shape)
{
    size_t size = rows->index.size;
    if (rows->count < size / sizeof(uint32_t) / 2)
        return true;
    if (!buffer_extend(&rows->index, size ? size : FIRST_INDEX_SIZE)) {
        buffer_truncate(&rows->index, size);
        return false;
    }
    memset(rows->index.data, 0, size);
    for (uint32_t number = 1; number <= rows->count; number++)
        *entry_for(rows, shape, row_at(rows, shape, number)) = number;
    return true;
}

uint32_t rows_find(struct rows *rows, struct row_shape shape, const void *key, bool may_add)
{
    uint32_t number = rows->count ? *entry_for(rows, shape, key) : 0;
    if (number || !may_add || !make_index_room(rows, shape))
        return number;
    void *row = buffer_extend(&rows->bytes, shape.size);
    if (!row) {
        buffer_truncate(&rows->bytes, rows->bytes.size);
        return 0;
    }
    memcpy(row, key, shape.key_size);
    *entry_for(rows, shape, key) = ++rows->count;
    return rows->count;
}

void rows_clear(struct rows *rows)
{
    if (rows->bytes.capacity > KEPT_SIZE)
        rows_fini(rows);
    buffer_truncate(&rows->bytes, 0);
    buffer_truncate(&rows->index, 0);
    rows->count = 0;
}

void rows_fini(struct rows *rows)
{
    buffer_fini(&rows->bytes);
    buffer_fini(&rows->index);
    rows->count = 0;
}
