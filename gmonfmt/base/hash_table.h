/* A hash table of rows of one size, each of which begins with its key.  Rows stay in the order of
   their arrival.  All zeros is empty.  Not thread-safe.  */
#ifndef GMONFMT_BASE_HASH_TABLE_H
#define GMONFMT_BASE_HASH_TABLE_H

#include "gmonfmt/base/buffer.h"

/* Both sizes are multiples of eight bytes.  */
struct row_shape {
    size_t key_size;
    size_t size;
};

struct hash_table {
    struct buffer bytes;
    struct buffer index; /* uint32_t: a row's number, or 0 */
    uint32_t count;
};

/* The number, from 1, of the row that starts with KEY.  If there is none and MAY_ADD is set, it is
   added, zero after the key; rows may move.  Returns 0 if that is not possible.  */
uint32_t hash_table_find(struct hash_table *table, struct row_shape shape, const void *key,
                         bool may_add);

/* Make the index large enough for so many ROWS in all, which spares growing it step by step.  False
   if memory ran out.  */
bool hash_table_reserve(struct hash_table *table, struct row_shape shape, size_t rows);

/* Remove all rows, and keep a little memory for the next ones.  */
void hash_table_clear(struct hash_table *table);

/* Give the caller the rows, and leave TABLE as hash_table_fini does.  */
struct buffer hash_table_take_rows(struct hash_table *table);

void hash_table_fini(struct hash_table *table);

#endif
