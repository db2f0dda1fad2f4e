/* Calls that C cannot express; common.h has their contracts.  */
#include "protection.h"
#include "runtime/arch/asm.h"

    .text
/* No register is live across a hook that an ordinary call does not keep.  */
private arch_call_preserving
private arch_call_on_stack
    .cfi_startproc
    PACIASP
    stp x29, x30, [sp, #-16]!
    .cfi_adjust_cfa_offset 16
    .cfi_rel_offset x29, 0
    .cfi_rel_offset x30, 8
    mov x29, sp
    .cfi_def_cfa_register x29
    and sp, x2, #-16
    blr x1
    mov sp, x29
    ldp x29, x30, [sp], #16
    .cfi_def_cfa sp, 0
    .cfi_restore x29
    .cfi_restore x30
    AUTIASP
    ret
    .cfi_endproc
end arch_call_preserving, arch_call_on_stack
