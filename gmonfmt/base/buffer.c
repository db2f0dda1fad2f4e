#include "gmonfmt/base/buffer.h"

#include "gmonfmt/base/pages.h"

#include <string.h>

enum {
    FIRST_CAPACITY = 1 << 14
};

static bool make_room(struct buffer *buffer, size_t size)
{
    if (size > SIZE_MAX / 2 - buffer->size)
        return false;
    size_t capacity = buffer->capacity ? buffer->capacity : FIRST_CAPACITY;
    while (capacity < buffer->size + size)
        capacity *= 2;
    if (capacity == buffer->capacity)
        return true;
    uint8_t *data =
        buffer->data ? pages_resize(buffer->data, buffer->capacity, capacity) : pages_new(capacity);
    if (!data)
        return false;
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

void *buffer_extend(struct buffer *buffer, size_t size)
{
    bool fits = size < buffer->capacity - buffer->size;
    if (buffer->failed || (!fits && !make_room(buffer, size))) {
        buffer->failed = true;
        return NULL;
    }
    /* Bytes past the end are always zero: new pages come zeroed, and buffer_truncate clears what it
       drops.  */
    uint8_t *added = buffer->data + buffer->size;
    buffer->size += size;
    return added;
}

void buffer_append(struct buffer *buffer, const void *bytes, size_t size)
{
    void *added = buffer_extend(buffer, size);
    if (added && size)
        memcpy(added, bytes, size);
}

void buffer_truncate(struct buffer *buffer, size_t size)
{
    if (size < buffer->size) {
        memset(buffer->data + size, 0, buffer->size - size);
        buffer->size = size;
    }
    buffer->failed = false;
}

void buffer_fini(struct buffer *buffer)
{
    if (buffer->data)
        pages_free(buffer->data, buffer->capacity);
    *buffer = (struct buffer){0};
}
