/* What the decoders of machine code share: reading instructions, and the numbers in them.  */
#ifndef GMONFMT_SYMBOLS_MACHINE_FIELDS_H
#define GMONFMT_SYMBOLS_MACHINE_FIELDS_H

#include "gmonfmt/base/number.h"
#include "gmonfmt/symbols/machine.h"

/* Instructions are little-endian whatever the data are.  Bytes outside the code read as zero.  */
static inline uint32_t word_at(const struct machine_code *code, uint64_t offset)
{
    struct cursor cursor = cursor_make(code->bytes, code->size, 0, false);
    cursor_bytes(&cursor, offset);
    return cursor_left(&cursor) >= 4 ? cursor_u32(&cursor)
                                     : (uint32_t)cursor_uint(&cursor, cursor_left(&cursor) % 4);
}

static inline uint64_t extend_sign(uint64_t value, unsigned width)
{
    uint64_t sign = UINT64_C(1) << (width - 1);
    return (value ^ sign) - sign;
}

static inline uint64_t wrap(const struct machine_code *code, uint64_t address)
{
    return code->elf->pointer_size == 8 ? address : (uint32_t)address;
}

static inline uint64_t riscv_upper(uint32_t word)
{
    return extend_sign(word & 0xfffff000, 32);
}

static inline uint64_t riscv_lower(uint32_t word)
{
    return extend_sign(word >> 20, 12);
}

/* How far jal goes.  */
static inline uint64_t riscv_distance(uint32_t word)
{
    return extend_sign(bit_field(word, 31, 1) << 20 | bit_field(word, 12, 8) << 12 |
                           bit_field(word, 20, 1) << 11 | bit_field(word, 21, 10) << 1,
                       21);
}

#endif
