/* gcc passes _mcount the return address, and keeps no frame pointer.  clang 14 passes nothing, but
   always has a frame pointer, with the return address just below it.

   Code is read backwards by halfwords, so the upper half of a long instruction is tried as a short
   one.  To be taken for a move to a0 or a store of ra it would have to have a base register and
   an offset that no prologue uses.  */
#include "runtime/arch/prologue.h"

#include <stdbool.h>

enum {
    NO_OFFSET = -1,
    REGISTER_RA = 1,
    REGISTER_A0 = 10
};

/* COUNT bits of CODE, from bit FIRST up, moved to bit PLACE.  */
static int field(uint32_t code, unsigned first, unsigned count, unsigned place)
{
    return (int)((code >> first & ((1U << count) - 1)) << place);
}

/* The register that CODE copies to TARGET; or TARGET itself, if it is no such move.  */
static int source_of(uint32_t code, int target)
{
    if (field(code, 7, 5, 0) != target)
        return target;
    if ((code & 0xf003) == 0x8002 && field(code, 2, 5, 0)) /* c.mv rd, rs */
        return field(code, 2, 5, 0);
    if ((code & 0xfff0707f) == 0x00000013) /* addi rd, rs, 0 */
        return field(code, 15, 5, 0);
    return target;
}

/* With -msave-restore, a routine that is called through t0 stores ra.  */
static bool calls_save_routine(uint32_t code)
{
    return (code & 0xfff) == 0x2ef || /* jal t0, N */
           (code & 0x7fff) == 0x02e7; /* jalr t0, N(rs) */
}

/* N, if CODE is sd ra, N(sp).  */
static int ra_offset(uint32_t code)
{
    if ((code & 0xe07f) == 0xe006)
        return field(code, 10, 3, 3) | field(code, 7, 3, 6);
    if ((code & 0x81fff07f) == 0x00113023)
        return field(code, 7, 5, 0) | field(code, 25, 6, 5);
    return NO_OFFSET;
}

/* N, if CODE is addi s0, sp, N.  */
static int frame_offset(uint32_t code)
{
    if ((code & 0xe01f) == 0 && (code & 0xffff) != 0)
        return field(code, 11, 2, 4) | field(code, 7, 4, 6) | field(code, 6, 1, 2) |
               field(code, 5, 1, 3);
    if ((code & 0x800fffff) == 0x00010413)
        return field(code, 20, 11, 0);
    return NO_OFFSET;
}

static bool has_only_a_frame(const uint16_t *site)
{
    int frame = NO_OFFSET;
    /* clang copies ra too, for __builtin_return_address, but not into the argument.  */
    int argument = REGISTER_A0;
    /* The two halfwords before the site are the call.  */
    for (const uint16_t *at = site - 3; at > site - PROLOGUE_LONGEST_BYTES / sizeof *at; at--) {
        uint32_t code = at[0] | (uint32_t)at[1] << 16;
        argument = source_of(code, argument);
        if (argument == REGISTER_RA)
            return false;
        if (ra_offset(code) != NO_OFFSET)
            return frame == ra_offset(code) + 8;
        if (calls_save_routine(code))
            return frame != NO_OFFSET;
        if (frame_offset(code) != NO_OFFSET)
            frame = frame_offset(code);
    }
    return false;
}

void prologue_count(uintptr_t argument, uintptr_t site, const uintptr_t *frame,
                    void (*count)(uintptr_t from, uintptr_t site, uintptr_t function))
{
    if (has_only_a_frame((const uint16_t *)site))
        count(frame[-1], site + PROLOGUE_UNUSUAL, 0);
    else
        count(argument, site, 0);
}
