#include "runtime/unwind/own_stack.h"

#include "runtime/objects/safe_read.h"

enum {
    SMALL_STACK = 8 << 10, /* takes few system calls anyway */
    TRUSTED_BITS = 12
};

static atomic_uintptr_t trusted[1 << TRUSTED_BITS];

struct range own_stack_above(const struct range *known, uintptr_t low)
{
    if (low >= known->high)
        return (struct range){0};
    return (struct range){low > known->low ? low : known->low, known->high};
}

bool own_stack_lacks(const struct range *known, struct range frames)
{
    return frames.high - frames.low > SMALL_STACK &&
           (frames.high != known->high || frames.low < known->low);
}

void own_stack_learn(struct range *known, struct range frames)
{
    if (frames.high != known->high)
        *known = (struct range){frames.high, frames.high};
    /* Frames may have crossed to a stack nearby, so each page is tried once.  */
    for (size_t found = 1; found && known->low > frames.low;) {
        uintptr_t granule = (known->low - 1) & -(uintptr_t)READ_GRANULE;
        found = safe_read_probe(granule, -READ_GRANULE,
                                (granule + READ_GRANULE - 1 - frames.low) / READ_GRANULE + 1);
        if (found)
            known->low = granule - (found - 1) * READ_GRANULE;
    }
}

static atomic_uintptr_t *place_of(uintptr_t pc)
{
    return &trusted[(uint32_t)pc * UINT32_C(0x9e3779b1) >> (32 - TRUSTED_BITS)];
}

void own_stack_trust(uintptr_t pc)
{
    atomic_store_explicit(place_of(pc), pc, memory_order_relaxed);
}

bool own_stack_trusts(uintptr_t pc)
{
    return atomic_load_explicit(place_of(pc), memory_order_relaxed) == pc;
}
