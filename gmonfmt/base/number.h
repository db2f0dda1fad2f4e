/* Arithmetic that C lacks.  */
#ifndef GMONFMT_BASE_NUMBER_H
#define GMONFMT_BASE_NUMBER_H

#include <stdint.h>

static inline uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* COUNT bits of WORD, from bit LOW up.  */
static inline uint32_t bit_field(uint32_t word, unsigned low, unsigned count)
{
    return word >> low & ((UINT32_C(1) << count) - 1);
}

#endif
