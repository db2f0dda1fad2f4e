/* An array of equal rows, indexed by their first bytes.  All zeros is empty.  Not thread-safe.  */
#ifndef RUNTIME_BASE_ROWS_H
#define RUNTIME_BASE_ROWS_H

#include "gmonfmt/base/buffer.h"

/* Both sizes are multiples of eight bytes.  */
struct row_shape {
    size_t key_size;
    size_t size;
};

struct rows {
    struct buffer bytes;
    struct buffer index; /* uint32_t: a row's number, or 0 */
    uint32_t count;
};

/* The number, from 1, of the row that starts with KEY.  If there is none and MAY_ADD is set, it is
   added, zero after the key; rows may move.  Returns 0 if that is not possible.  */
uint32_t rows_find(struct rows *rows, struct row_shape shape, const void *key, bool may_add);

/* Remove all rows, and keep a little memory for the next ones.  */
void rows_clear(struct rows *rows);

void rows_fini(struct rows *rows);

#endif
