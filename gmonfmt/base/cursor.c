#include "gmonfmt/base/cursor.h"

#include <string.h>

enum {
    SHORT_LEB = 4
};

static uint64_t read_leb(struct cursor *cursor, bool is_signed)
{
    uint64_t value = 0;
    unsigned shift = 0;
    uint8_t byte;
    do {
        byte = cursor_u8(cursor);
        if (shift < 64) {
            value |= (uint64_t)(byte & 0x7f) << shift;
            shift += 7;
        }
    } while (byte & 0x80);
    if (is_signed && shift < 64 && (byte & 0x40))
        value |= UINT64_MAX << shift;
    return cursor->failed ? 0 : value;
}

uint64_t cursor_uleb(struct cursor *cursor)
{
    /* Most numbers are short, and far from the end.  */
    if (cursor_left(cursor) >= SHORT_LEB) {
        const uint8_t *bytes = cursor->data + cursor->offset;
        uint32_t value = 0;
        for (unsigned i = 0; i < SHORT_LEB; i++) {
            value |= (uint32_t)(bytes[i] & 0x7f) << 7 * i;
            if (!(bytes[i] & 0x80)) {
                cursor->offset += i + 1;
                return value;
            }
        }
    }
    return read_leb(cursor, false);
}

int64_t cursor_sleb(struct cursor *cursor)
{
    return (int64_t)read_leb(cursor, true);
}

const char *cursor_string(struct cursor *cursor)
{
    size_t left = cursor_left(cursor);
    const uint8_t *nul = left ? memchr(cursor->data + cursor->offset, 0, left) : NULL;
    if (!nul) {
        cursor->failed = true;
        return "";
    }
    return (const char *)cursor_bytes(cursor, (size_t)(nul - cursor->data) + 1 - cursor->offset);
}

void cursor_seek(struct cursor *cursor, uint64_t offset)
{
    if (offset > cursor->end)
        cursor->failed = true;
    if (!cursor->failed)
        cursor->offset = (size_t)offset;
}

struct cursor cursor_take(struct cursor *cursor, uint64_t size)
{
    struct cursor part = *cursor;
    cursor_bytes(cursor, size);
    part.end = cursor->offset;
    part.failed = cursor->failed;
    return part;
}
