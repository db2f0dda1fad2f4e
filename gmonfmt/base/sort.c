#include "gmonfmt/base/sort.h"

#include <string.h>

enum {
    DIGIT_BITS = 8,
    DIGITS = 1 << DIGIT_BITS,
    /* Up to this many records, comparing them is cheaper than the radix sort.  */
    FEW_RECORDS = 24
};

static uint64_t key_at(const uint8_t *record)
{
    uint64_t key;
    __builtin_memcpy(&key, record, sizeof key);
    return key;
}

static void sort_few(struct buffer *records, size_t size)
{
    for (size_t next = size; next < records->size; next += size) {
        for (uint8_t *at = records->data + next;
             at > records->data && key_at(at - size) > key_at(at); at -= size) {
            for (uint8_t *left = at - size, *right = at; left < at; left++, right++) {
                uint8_t byte = *left;
                *left = *right;
                *right = byte;
            }
        }
    }
}

static void distribute(struct buffer *to, const struct buffer *from, size_t size, unsigned shift)
{
    size_t offsets[DIGITS] = {0};
    for (size_t at = 0; at < from->size; at += size)
        offsets[key_at(from->data + at) >> shift & (DIGITS - 1)] += size;
    for (size_t digit = 0, start = 0; digit < DIGITS; digit++) {
        size_t length = offsets[digit];
        offsets[digit] = start;
        start += length;
    }
    for (size_t at = 0; at < from->size; at += size) {
        size_t *offset = &offsets[key_at(from->data + at) >> shift & (DIGITS - 1)];
        memcpy(to->data + *offset, from->data + at, size);
        *offset += size;
    }
}

bool sort_by_key(struct buffer *records, size_t size)
{
    if (records->failed)
        return false;
    if (records->size <= FEW_RECORDS * size) {
        sort_few(records, size);
        return true;
    }
    uint64_t varying = 0;
    for (size_t at = 0; at < records->size; at += size)
        varying |= key_at(records->data + at) ^ key_at(records->data);

    struct buffer spare = {0};
    if (!buffer_extend(&spare, records->size))
        return false;
    for (unsigned shift = 0; shift < 64; shift += DIGIT_BITS) {
        if (!(varying >> shift & (DIGITS - 1)))
            continue;
        distribute(&spare, records, size, shift);
        struct buffer sorted = spare;
        spare = *records;
        *records = sorted;
    }
    buffer_fini(&spare);
    return true;
}

size_t sort_rank(const struct buffer *records, size_t size, uint64_t key)
{
    size_t low = 0;
    size_t high = records->size / size;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (key_at(records->data + middle * size) <= key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
