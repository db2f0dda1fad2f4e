/* A growing run of bytes that needs no malloc.  All zeros is an empty buffer.  Once memory runs
   out, FAILED stays set and additions are ignored, so a whole file needs one check.  */
#ifndef GMONFMT_BASE_BUFFER_H
#define GMONFMT_BASE_BUFFER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct buffer {
    uint8_t *data;
    size_t size;
    size_t capacity;
    bool failed;
};

/* Add SIZE zeroed bytes and return them, or NULL.  Earlier contents may move.  */
void *buffer_extend(struct buffer *buffer, size_t size);

void buffer_append(struct buffer *buffer, const void *bytes, size_t size);

/* Go back to an earlier SIZE and forget any failure.  The memory is kept.  */
void buffer_truncate(struct buffer *buffer, size_t size);

/* Give the memory back and leave the buffer empty.  */
void buffer_fini(struct buffer *buffer);

#endif
