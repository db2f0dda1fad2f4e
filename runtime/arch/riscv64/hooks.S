/* The hooks for 64-bit RISC-V.  All are ordinary calls, so the compiler has saved whatever is live.
   A count goes up by one instruction, which no signal can split.  */
#include "runtime/arch/asm.h"
#include "runtime/count/hook.h"

/* Jumps go through t1, as one through t0 would be predicted as a return.  */
#define SLOT a5
#define BIASED_VIEW a4
#define IN_VIEW(member) ((member) - THREAD_POINTER_BIAS)(BIASED_VIEW)

.macro find_view closed
    ld BIASED_VIEW, hook_gate
    beqz BIASED_VIEW, \closed
    add BIASED_VIEW, BIASED_VIEW, tp
.endm

.macro find_home from
    li a3, HASH_SITE
    mul a2, a3, \from
    ld t1, IN_VIEW(VIEW_MASK)
    ld SLOT, IN_VIEW(VIEW_SLOTS)
    add a2, a2, ra
    mul a2, a2, a3
    and a2, a2, t1
    add SLOT, SLOT, a2
.endm

.macro compare from, miss
    ld a3, SLOT_SITE(SLOT)
    ld a2, SLOT_FROM(SLOT)
    bne a3, ra, \miss
    bne a2, \from, \miss
.endm

.macro increment
    li a2, 1
    amoadd.d zero, a2, (SLOT)
.endm

/* With the slot's site in a3.  Every table ends in a free slot, so probing needs no bound.  */
.macro next_slot probe
    beqz a3, 1f
    addi SLOT, SLOT, SLOT_SIZE
    ld a2, IN_VIEW(VIEW_PATIENCE)
    addi a2, a2, -1
    sd a2, IN_VIEW(VIEW_PATIENCE)
    bgez a2, \probe
1:
.endm

.macro forward kind
    ld t1, hook_forward + 8 * \kind
    beqz t1, 1f
    jr t1
1:
.endm

.macro return_if_idle
    lbu a2, hook_idle
    beqz a2, 1f
    ret
1:
.endm

    .text
/* With the caller's return address in a0, unless prologue.c finds otherwise.  */
    .p2align 6
public _mcount
.Lmcount:
    .cfi_startproc
    find_view .Lclosed
    ld SLOT, IN_VIEW(VIEW_FRONT)
    andi a2, a0, FRONT_BITS
    slli a2, a2, 4
    sub SLOT, SLOT, a2
    compare a0, .Lnot_in_front
    increment
    ret

.Lnot_in_front:
    ld a2, IN_VIEW(VIEW_FRONT_PATIENCE)
    addi a2, a2, -1
    sd a2, IN_VIEW(VIEW_FRONT_PATIENCE)
    bltz a2, .Lslow
    find_home a0
.Lprobe:
    compare a0, .Lmiss
    increment
    ret

.Lmiss:
    next_slot .Lprobe
.Lslow:
    lla a3, hook_count
    j .Lcall_c
.Lclosed:
    forward HOOK_MCOUNT
    return_if_idle
    lla a3, hook_count_early
.Lcall_c:
    mv a1, ra
    mv a2, s0
    tail prologue_count
    .cfi_endproc
end _mcount

/* With the function in a0 and its return address in a1.  */
    .p2align 6
public __cyg_profile_func_enter
.Lenter:
    .cfi_startproc
    find_view .Lenter_closed
    find_home a1
.Lenter_probe:
    compare a1, .Lenter_miss
    ld a2, SLOT_FUNCTION(SLOT)
    bne a2, a0, .Lenter_miss
    increment
    ld a2, IN_VIEW(VIEW_DEPTH)
    ld a3, IN_VIEW(VIEW_ENTERED)
    addi a2, a2, 1
    sd a2, IN_VIEW(VIEW_DEPTH)
    andi a2, a2, ENTERED_SIZE - 1
    slli a2, a2, 3
    add a3, a3, a2
    sd ra, (a3)
    ret

.Lenter_miss:
    next_slot .Lenter_probe
    lla t1, hook_count
    j .Lenter_c
.Lenter_closed:
    forward HOOK_ENTER
    return_if_idle
    lla t1, hook_count_early
.Lenter_c:
    mv a2, a0
    mv a0, a1
    mv a1, ra
    jr t1
    .cfi_endproc
end __cyg_profile_func_enter

    .p2align 5
public __cyg_profile_func_exit
.Lexit:
    .cfi_startproc
    find_view .Lexit_closed
    ld a2, IN_VIEW(VIEW_DEPTH)
    addi a2, a2, -1
    sd a2, IN_VIEW(VIEW_DEPTH)
    ret
.Lexit_closed:
    forward HOOK_EXIT
    ret
    .cfi_endproc
end __cyg_profile_func_exit

    buckets
    entries .Lmcount, .Lmcount, .Lenter, .Lexit
