#include "gmonfmt/companion/companion_wire.h"

#include "gmonfmt/base/cursor.h"

/* One-to-one in each argument, so a change to any one word changes the checksum.  */
static uint64_t mix(uint64_t sum, uint64_t word)
{
    sum = (sum ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return sum ^ sum >> 32;
}

uint64_t companion_checksum(const uint8_t *bytes, size_t size)
{
    struct cursor cursor = cursor_make(bytes, size, 8, false);
    uint64_t sum = size;
    /* A large gmon.out is nearly all empty bins, which cost no multiplication.  */
    while (cursor_left(&cursor) >= sizeof sum) {
        uint64_t offset = cursor.offset;
        uint64_t word = cursor_u64(&cursor);
        if (word)
            sum = mix(sum + offset, word);
    }
    return mix(sum, cursor_uint(&cursor, (unsigned)cursor_left(&cursor)));
}
