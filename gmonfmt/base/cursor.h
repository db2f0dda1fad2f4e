/* The one way to read untrusted bytes.  A read past the end fails the cursor; from then on it stays
   where it is and yields zeros, so a whole record needs one check.  */
#ifndef GMONFMT_BASE_CURSOR_H
#define GMONFMT_BASE_CURSOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct cursor {
    const uint8_t *data;
    size_t offset; /* of the next byte, from DATA; never beyond END */
    size_t end;
    unsigned pointer_size; /* for cursor_addr */
    bool big_endian;
    bool failed;
};

/* Why a parser gave up.  CAUSE is static text, and NULL while there is no error.  */
struct parse_error {
    const char *cause;
    uint64_t offset; /* or PARSE_NO_OFFSET if the cause concerns the whole file */
};

#define PARSE_NO_OFFSET UINT64_MAX

/* Fill in ERROR and return false.  */
static inline bool parse_fail(struct parse_error *error, uint64_t offset, const char *cause)
{
    *error = (struct parse_error){cause, offset};
    return false;
}

static inline struct cursor cursor_make(const void *data, size_t size, unsigned pointer_size,
                                        bool big_endian)
{
    return (struct cursor){data, 0, size, pointer_size, big_endian, false};
}

/* The bytes still to be read: none after a failure.  */
static inline size_t cursor_left(const struct cursor *cursor)
{
    return cursor->failed ? 0 : cursor->end - cursor->offset;
}

/* Step over SIZE bytes and return them, or NULL.  */
static inline const uint8_t *cursor_bytes(struct cursor *cursor, uint64_t size)
{
    if (cursor->failed || size > cursor->end - cursor->offset) {
        cursor->failed = true;
        return NULL;
    }
    const uint8_t *bytes = cursor->offset ? cursor->data + cursor->offset : cursor->data;
    cursor->offset += (size_t)size;
    return bytes;
}

/* An unsigned number of SIZE bytes.  A size above 8 fails the cursor.  */
static inline uint64_t cursor_uint(struct cursor *cursor, unsigned size)
{
    const uint8_t *bytes = cursor_bytes(cursor, size <= sizeof(uint64_t) ? size : UINT64_MAX);
    uint64_t value = 0;
    if (!bytes)
        return 0;
    if (!cursor->big_endian && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ &&
        __builtin_constant_p(size)) {
        __builtin_memcpy(&value, bytes, size);
        return value;
    }
    for (unsigned i = 0; i < size; i++)
        value = value << 8 | bytes[cursor->big_endian ? i : size - 1 - i];
    return value;
}

static inline uint8_t cursor_u8(struct cursor *cursor)
{
    return (uint8_t)cursor_uint(cursor, 1);
}

static inline uint16_t cursor_u16(struct cursor *cursor)
{
    return (uint16_t)cursor_uint(cursor, 2);
}

static inline uint32_t cursor_u32(struct cursor *cursor)
{
    return (uint32_t)cursor_uint(cursor, 4);
}

static inline uint64_t cursor_u64(struct cursor *cursor)
{
    return cursor_uint(cursor, 8);
}

static inline uint64_t cursor_addr(struct cursor *cursor)
{
    return cursor->pointer_size == 8 ? cursor_u64(cursor)
                                     : cursor_uint(cursor, cursor->pointer_size);
}

/* LEB128 numbers.  Bits beyond the 64th are dropped.  */
uint64_t cursor_uleb(struct cursor *cursor);
int64_t cursor_sleb(struct cursor *cursor);

/* A NUL-terminated string, in place; "" on failure.  */
const char *cursor_string(struct cursor *cursor);

/* Go to OFFSET from the start of the data.  */
void cursor_seek(struct cursor *cursor, uint64_t offset);

/* Step over SIZE bytes and return a cursor that ends with them.  Its offsets count from the same
   start as CURSOR's.  If the bytes are not there, both cursors fail.  */
struct cursor cursor_take(struct cursor *cursor, uint64_t size);

#endif
