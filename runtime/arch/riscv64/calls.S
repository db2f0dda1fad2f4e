/* Calls that C cannot express; common.h has their contracts.  */
#include "runtime/arch/asm.h"

    .text
/* No register is live across a hook that an ordinary call does not keep.  */
private arch_call_preserving
private arch_call_on_stack
    .cfi_startproc
    addi sp, sp, -16
    .cfi_adjust_cfa_offset 16
    sd ra, 8(sp)
    sd s0, (sp)
    .cfi_rel_offset ra, 8
    .cfi_rel_offset s0, 0
    addi s0, sp, 16
    .cfi_def_cfa s0, 0
    andi sp, a2, -16
    jalr a1
    addi sp, s0, -16
    .cfi_def_cfa sp, 16
    ld ra, 8(sp)
    ld s0, (sp)
    addi sp, sp, 16
    .cfi_def_cfa_offset 0
    .cfi_restore ra
    .cfi_restore s0
    ret
    .cfi_endproc
end arch_call_preserving, arch_call_on_stack

/* gcc 12 leaves this to libatomic, as only whole words have atomic instructions.  It exchanges the
   byte at a0 for a1, in the strongest order whichever is asked for.  */
private __atomic_exchange_1
    .cfi_startproc
    andi a2, a0, -4
    slli a3, a0, 3
    li a4, 0xff
    sllw a4, a4, a3
    sllw a1, a1, a3
1:  lr.w.aqrl a0, (a2)
    xor a5, a0, a1
    and a5, a5, a4
    xor a5, a5, a0
    sc.w.rl a5, a5, (a2)
    bnez a5, 1b
    srlw a0, a0, a3
    andi a0, a0, 0xff
    ret
    .cfi_endproc
end __atomic_exchange_1
