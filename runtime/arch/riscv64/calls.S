/* Calls that C cannot express; common.h has their contracts.  */
#include "runtime/asm.h"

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
