/* The hooks for AArch64.  All are ordinary calls, so the compiler has saved whatever is live.  A
   count goes up by an exclusive store, which fails if a signal came after the load.  */
#include "protection.h"
#include "runtime/arch/asm.h"
#include "runtime/count/hook.h"

#define VIEW x9
#define SLOT x10

.macro load_gate closed
    adrp VIEW, hook_gate
    ldr VIEW, [VIEW, :lo12:hook_gate]
    cbz VIEW, \closed
.endm

/* With the view's address in VIEW, and HASH_SITE in x11.  */
.macro find_home from, site
    ldp x12, x13, [VIEW, #VIEW_MASK]
    madd w14, \from, w11, \site
    mul w14, w14, w11
    and x14, x14, x12
    add SLOT, x13, x14
.endm

/* Compare the slot with x30 and x15, and leave its site in x13.  */
.macro compare
    ldp x12, x13, [SLOT, #SLOT_FROM]
    cmp x12, x30
    ccmp x13, x15, #0, eq
.endm

.macro increment
1:  ldxr x12, [SLOT]
    add x12, x12, #1
    stxr w13, x12, [SLOT]
    cbnz w13, 1b
.endm

/* With the slot's site in x13.  Every table ends in a free slot, so probing needs no bound.  */
.macro next_slot probe
    cbz x13, 1f
    add SLOT, SLOT, #SLOT_SIZE
    ldr x12, [VIEW, #VIEW_PATIENCE]
    subs x12, x12, #1
    str x12, [VIEW, #VIEW_PATIENCE]
    b.pl \probe
1:
.endm

.macro forward kind
    adrp x16, hook_forward + 8 * \kind
    ldr x16, [x16, :lo12:hook_forward + 8 * \kind]
    cbz x16, 1f
    br x16
1:
.endm

.macro return_if_idle
    adrp x12, hook_idle
    ldrb w12, [x12, :lo12:hook_idle]
    cbz w12, 1f
    ret
1:
.endm

.macro address register, symbol
    adrp \register, \symbol
    add \register, \register, :lo12:\symbol
.endm

    .text
/* The caller's return address comes from its frame record, which serves gcc and clang alike.  */
    .p2align 6
public _mcount
.Lmcount:
    .cfi_startproc
    BTI_C
    load_gate .Lclosed
    /* x29 may be no frame pointer, so follow it only if it is at or a little above sp.  The
       multiplier is as good a bound as any, and may be needed again.  */
    mov x11, #HASH_SITE
    subs x12, sp, x29
    ccmn x12, x11, #2, ne
    b.cc .Labsent
    mov x15, x30
    .cfi_register x30, x15
    ldr x30, [x29, #8]
    XPACLRI
    mrs x14, tpidr_el0
    ldr SLOT, [x14, VIEW] /* VIEW_FRONT */
    and x12, x30, #(FRONT_SIZE - SLOT_SIZE) / 8
    sub SLOT, SLOT, x12, lsl #3
    compare
    b.ne .Lnot_in_front
.Lfound:
    increment
    ret x15

.Lnot_in_front:
    add VIEW, VIEW, x14
    ldr x12, [VIEW, #VIEW_FRONT_PATIENCE]
    subs x12, x12, #1
    str x12, [VIEW, #VIEW_FRONT_PATIENCE]
    b.mi .Lslow
    find_home w30, w15
.Lprobe:
    compare
    b.eq .Lfound
    next_slot .Lprobe
.Lslow:
    mov x30, x15
    .cfi_restore x30
.Labsent:
    address x3, hook_count
    b .Lcall_c
.Lclosed:
    forward HOOK_MCOUNT
    return_if_idle
    address x3, hook_count_early
.Lcall_c:
    mov x1, x30
    mov x2, x29
    b prologue_count
    .cfi_endproc
end _mcount

/* With the function in x0 and its return address in x1.  */
    .p2align 6
public __cyg_profile_func_enter
.Lenter:
    .cfi_startproc
    BTI_C
    load_gate .Lenter_closed
    mrs x12, tpidr_el0
    add VIEW, VIEW, x12
    mov x11, #HASH_SITE
    find_home w1, w30
.Lenter_probe:
    ldp x12, x13, [SLOT, #SLOT_FROM]
    ldr x14, [SLOT, #SLOT_FUNCTION]
    cmp x12, x1
    ccmp x13, x30, #0, eq
    ccmp x14, x0, #0, eq
    b.ne .Lenter_miss
    increment
    ldp x12, x13, [VIEW, #VIEW_DEPTH]
    add x12, x12, #1
    str x12, [VIEW, #VIEW_DEPTH]
    and x12, x12, #ENTERED_SIZE - 1
    str x30, [x13, x12, lsl #3]
    ret

.Lenter_miss:
    next_slot .Lenter_probe
    address x16, hook_count
    b .Lenter_c
.Lenter_closed:
    forward HOOK_ENTER
    return_if_idle
    address x16, hook_count_early
.Lenter_c:
    mov x2, x0
    mov x0, x1
    mov x1, x30
    br x16
    .cfi_endproc
end __cyg_profile_func_enter

    .p2align 5
public __cyg_profile_func_exit
.Lexit:
    .cfi_startproc
    BTI_C
    load_gate .Lexit_closed
    mrs x12, tpidr_el0
    add VIEW, VIEW, x12
    ldr x12, [VIEW, #VIEW_DEPTH]
    sub x12, x12, #1
    str x12, [VIEW, #VIEW_DEPTH]
    ret
.Lexit_closed:
    forward HOOK_EXIT
    ret
    .cfi_endproc
end __cyg_profile_func_exit

    buckets
    entries .Lmcount, .Lmcount, .Lenter, .Lexit
