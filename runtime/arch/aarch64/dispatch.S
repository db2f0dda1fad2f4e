/* arch_dispatch, the handler that stands in for those of the program; see common.h.  */
#include "protection.h"
#include "runtime/arch/asm.h"

    .text
/* x29 points into the frame, and so moves with it.  A branch through x16 may land on bti c.  */
private arch_dispatch
    .cfi_startproc
    BTI_C
    mov x3, sp
    stp x0, x1, [sp, #-48]!
    .cfi_adjust_cfa_offset 48
    stp x2, x3, [sp, #16]
    str x30, [sp, #40]
    .cfi_rel_offset x30, 40
    mov x0, sp
    bl dispatch_prepare
    ldp x0, x1, [sp]
    ldp x2, x3, [sp, #16]
    ldp x16, x30, [sp, #32]
    .cfi_restore x30
    add x4, sp, #48
    sub x4, x3, x4
    add x29, x29, x4
    mov sp, x3
    .cfi_def_cfa_offset 0
    br x16
    .cfi_endproc
end arch_dispatch
