/* Sorting and searching without libc, for records whose first member is a uint64_t key.  */
#ifndef GMONFMT_BASE_SORT_H
#define GMONFMT_BASE_SORT_H

#include "gmonfmt/base/buffer.h"

/* Sort the records of SIZE bytes that fill RECORDS, in linear time.  Equal keys keep their order.
   The records may move to other memory.  False if memory ran out, now or earlier.  */
bool sort_by_key(struct buffer *records, size_t size);

/* How many of the sorted RECORDS have a key of at most KEY.  */
size_t sort_rank(const struct buffer *records, size_t size, uint64_t key);

#endif
