/* arch_dispatch, the handler that stands in for those of the program; see common.h.  */
#include "runtime/arch/asm.h"

    .text
private arch_dispatch
    .cfi_startproc
    mv a3, sp
    addi sp, sp, -48
    .cfi_adjust_cfa_offset 48
    sd a0, (sp)
    sd a1, 8(sp)
    sd a2, 16(sp)
    sd a3, 24(sp)
    sd ra, 40(sp)
    .cfi_rel_offset ra, 40
    mv a0, sp
    call dispatch_prepare
    ld a0, (sp)
    ld a1, 8(sp)
    ld a2, 16(sp)
    ld t1, 32(sp)
    ld ra, 40(sp)
    .cfi_restore ra
    ld sp, 24(sp)
    .cfi_def_cfa_offset 0
    jr t1
    .cfi_endproc
end arch_dispatch
