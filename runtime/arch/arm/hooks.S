/* The hooks for 32-bit ARM.  They are ARM code, and return to ARM or Thumb.  __gnu_mcount_nc runs
   while its caller's arguments are live, on a stack that may be misaligned, and changes only ip and
   the flags.  A count goes up by an exclusive store, which fails if a signal came after the load.

   An .ARM.exidx entry holds for a whole function, so each instruction has an .eh_frame row too.  */
#include "runtime/arch/asm.h"
#include "runtime/count/hook.h"

    .syntax unified
    .arm
    .cfi_sections .eh_frame

/* OPERATION is ldr, ldrb, or add for the address.  The offset waits in subsection 1.  */
.macro relative operation, register, symbol
    ldr \register, 9f
.ifc \operation, add
8:  add \register, pc, \register
.else
8:  \operation \register, [pc, \register]
.endif
    .subsection 1
9:  .long \symbol - (8b + 8)
    .subsection 0
.endm

.macro load_thread_pointer register
    mrc p15, 0, \register, c13, c0, 3
.endm

/* Leaves the gate in r3, and the thread pointer in r2.  */
.macro load_gate closed
    relative ldr, r3, hook_gate
    load_thread_pointer r2
    cmp r3, #0
    beq \closed
.endm

/* The site is in lr.  Changes r0 to r3, and leaves the home slot in r2.  */
.macro find_home from, view
    ldrd r0, r1, [\view, #VIEW_MASK]
    ldr r3, =HASH_SITE
    mla r2, \from, r3, lr
    mul r2, r3, r2
    and r2, r2, r0
    add r2, r2, r1
.endm

/* Compare the slot with ip and lr, and leave its site in r1.  */
.macro compare
    ldrd r0, r1, [r2, #SLOT_FROM]
    cmp r0, ip
    cmpeq r1, lr
.endm

.macro increment
1:  ldrexd r0, r1, [r2]
    adds r0, r0, #1
    adc r1, r1, #0
    strexd r3, r0, r1, [r2]
    cmp r3, #0
    bne 1b
.endm

/* Expects the slot's site in r1.  Every table ends in a free slot, so probing needs no bound.  If
   the gate has closed meanwhile, the view cannot be found again, so take the slow path.  */
.macro next_slot probe
    relative ldr, r3, hook_gate
    cmp r1, #0
    cmpne r3, #0
    beq 1f
    load_thread_pointer r0
    add r3, r3, r0
    add r2, r2, #SLOT_SIZE
    ldr r0, [r3, #VIEW_PATIENCE]
    subs r0, r0, #1
    str r0, [r3, #VIEW_PATIENCE]
    bpl \probe
1:
.endm

    .text
/* clang's ordinary call.  The caller's frame pointer is r7 in Thumb code and r11 in ARM code.  */
    .p2align 6
public mcount
    .fnstart
    .cfi_startproc
    tst lr, #1
    ldrne ip, [r7, #4]
    ldreq ip, [r11, #4]
    push {lr}
    .cfi_adjust_cfa_offset 4
    b .Lsite_pushed
    .cfi_endproc
    .fnend
end mcount

/* The caller has pushed its own return address, which is to be popped into lr.  The site takes its
   place, so that the hook ends in a pop of pc, which the processor predicts as a return.  */
public __gnu_mcount_nc
.Lmcount:
    .fnstart
    .save {r0-r3, lr, pc}
    .cfi_startproc
    .cfi_return_column 15
    .cfi_def_cfa_offset 4
    .cfi_register 15, lr
    .cfi_offset lr, -4
    ldr ip, [sp]
    .cfi_register lr, ip
    str lr, [sp]
    .cfi_offset 15, -4
.Lsite_pushed:
    push {r0-r3, ip}
    .cfi_def_cfa_offset 24
    .cfi_offset lr, -8
    load_gate .Lclosed
    ldr r2, [r2, r3] /* VIEW_FRONT */
    lsr r0, ip, #1
    lsl r0, r0, #21
    sub r2, r2, r0, lsr #16
.if FRONT_SIZE != 1 << 16 || SLOT_SIZE != 1 << (21 - 16)
    .error "the shifts above take FRONT_HASH modulo the number of slots"
.endif
    compare
    bne .Lnot_in_front
.Lfound:
    increment
.Ldone:
    .cfi_remember_state
    pop {r0-r3, lr}
    .cfi_def_cfa_offset 4
    .cfi_same_value lr
    pop {pc}
    .cfi_restore_state

.Lnot_in_front:
    load_thread_pointer r2
    add r3, r3, r2
    ldr r0, [r3, #VIEW_FRONT_PATIENCE]
    subs r0, r0, #1
    str r0, [r3, #VIEW_FRONT_PATIENCE]
    bmi .Lslow
    find_home ip, r3
.Lprobe:
    compare
    beq .Lfound
    next_slot .Lprobe
.Lslow:
    relative add, r3, hook_count
.Lcall_c:
    mov r0, ip
    mov r1, lr
    mov r2, #0
    bl call_keeping_arguments
    b .Ldone

.Lclosed:
    relative ldr, r0, hook_forward + 4 * HOOK_MCOUNT
    cmp r0, #0
    bne .Lforward
    relative ldrb, r0, hook_idle
    cmp r0, #0
    bne .Ldone
    relative add, r3, hook_count_early
    b .Lcall_c
.Lforward:
    .cfi_register 15, lr
    str ip, [sp, #20]
    .cfi_offset lr, -4
    str r0, [sp, #16]
    pop {r0-r3, ip}
    .cfi_def_cfa_offset 4
    bx ip
    .cfi_endproc
    .fnend
end __gnu_mcount_nc

/* Call r3 on an aligned stack, and keep the floating-point argument registers.  */
private call_keeping_arguments
    .fnstart
    .cfi_startproc
    push {r11, lr}
    .save {r11, lr}
    .cfi_def_cfa_offset 8
    .cfi_offset r11, -8
    .cfi_offset lr, -4
    mov r11, sp
    .setfp r11, sp
    .cfi_def_cfa_register r11
    bic sp, sp, #7
#ifdef __ARM_FP
    vpush {d0-d7}
#endif
    blx r3
#ifdef __ARM_FP
    vpop {d0-d7}
#endif
    mov sp, r11
    pop {r11, pc}
    .cfi_endproc
    .fnend
end call_keeping_arguments

/* An ordinary call, with the function in r0 and its return address in r1.  */
    .p2align 6
public __cyg_profile_func_enter
.Lenter:
    .fnstart
    .cfi_startproc
    push {r4-r6, lr}
    .save {r4-r6, lr}
    .cfi_def_cfa_offset 16
    .cfi_offset r4, -16
    .cfi_offset r5, -12
    .cfi_offset r6, -8
    .cfi_offset lr, -4
    mov r4, r0
    mov r5, r1
    load_gate .Lenter_closed
    add r6, r2, r3
    find_home r5, r6
.Lenter_probe:
    ldrd r0, r1, [r2, #SLOT_FROM]
    ldr r3, [r2, #SLOT_FUNCTION]
    cmp r0, r5
    cmpeq r1, lr
    cmpeq r3, r4
    bne .Lenter_miss
    increment
    ldr r0, [r6, #VIEW_DEPTH]
    ldr r1, [r6, #VIEW_ENTERED]
    add r0, r0, #1
    str r0, [r6, #VIEW_DEPTH]
    lsl r0, r0, #23
    str lr, [r1, r0, lsr #21]
.if ENTERED_SIZE != 1 << (32 - 23)
    .error "the shifts above take the depth modulo ENTERED_SIZE"
.endif
.Lenter_done:
    pop {r4-r6, pc}

.Lenter_miss:
    next_slot .Lenter_probe
    relative add, ip, hook_count
.Lenter_c:
    mov r0, r5
    mov r1, lr
    mov r2, r4
    blx ip
    b .Lenter_done

.Lenter_closed:
    relative ldr, ip, hook_forward + 4 * HOOK_ENTER
    cmp ip, #0
    bne .Lenter_forward
    relative ldrb, r0, hook_idle
    cmp r0, #0
    bne .Lenter_done
    relative add, ip, hook_count_early
    b .Lenter_c
.Lenter_forward:
    pop {r4-r6, lr}
    .cfi_def_cfa_offset 0
    .cfi_same_value r4
    .cfi_same_value r5
    .cfi_same_value r6
    .cfi_same_value lr
    bx ip
    .cfi_endproc
    .fnend
end __cyg_profile_func_enter

    .p2align 5
public __cyg_profile_func_exit
.Lexit:
    .fnstart
    .cfi_startproc
    load_gate .Lexit_closed
    add r3, r3, r2
    ldr r2, [r3, #VIEW_DEPTH]
    sub r2, r2, #1
    str r2, [r3, #VIEW_DEPTH]
    bx lr
.Lexit_closed:
    relative ldr, ip, hook_forward + 4 * HOOK_EXIT
    cmp ip, #0
    bxne ip
    bx lr
    .cfi_endproc
    .fnend
end __cyg_profile_func_exit
    .ltorg

    buckets
    entries .Lmcount, .Lmcount, .Lenter, .Lexit
