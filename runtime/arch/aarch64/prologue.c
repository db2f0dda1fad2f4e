/* clang 14 passes _mcount nothing, but always has a frame record.  gcc passes the return address,
   and has a frame record too unless an attribute or pragma says omit-frame-pointer.  */
#include "runtime/arch/prologue.h"

#include <stdbool.h>

static bool sets_frame_pointer(uint32_t instruction)
{
    return (instruction & 0xffc003ff) == 0x910003fd; /* add x29, sp, #N */
}

static bool saves_link_register(uint32_t instruction)
{
    return (instruction & 0xfe407fe0) == 0xa8007be0 || /* stp xN, x30, [sp...] */
           (instruction & 0xfec003ff) == 0xf80003fe;   /* str x30, [sp...] */
}

static bool is_branch_or_trap(uint32_t instruction)
{
    return (instruction & 0x1c000000) == 0x14000000 && (instruction & 0xffc00000) != 0xd5000000;
}

/* clang may spill x30 again after making the record, so the search goes on past a save, to the
   branch that ends the function before.  */
static bool has_frame_record(const uint32_t *site)
{
    bool saved = false;
    for (const uint32_t *at = site - 2; at > site - PROLOGUE_LONGEST_BYTES / sizeof *at; at--) {
        if (sets_frame_pointer(*at))
            return true;
        if (saved && is_branch_or_trap(*at))
            break;
        saved |= saves_link_register(*at);
    }
    return !saved;
}

static uintptr_t without_signature(uintptr_t return_address)
{
    register uintptr_t x30 __asm__("x30") = return_address;
    __asm__("hint #7" : "+r"(x30)); /* xpaclri */
    return x30;
}

void prologue_count(uintptr_t argument, uintptr_t site, const uintptr_t *frame,
                    void (*count)(uintptr_t from, uintptr_t site, uintptr_t function))
{
    if (has_frame_record((const uint32_t *)site))
        count(without_signature(frame[1]), site, 0);
    else
        count(without_signature(argument), site + PROLOGUE_UNUSUAL, 0);
}
