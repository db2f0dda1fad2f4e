/* arch_dispatch, the handler that stands in for those of the program; see common.h.  */
#include "runtime/arch/asm.h"

    .syntax unified
    .arm
    .cfi_sections .eh_frame

    .text
private arch_dispatch
    .fnstart
    .cantunwind
    .cfi_startproc
    mov r3, sp
    push {r0-r3, ip, lr}
    .cfi_def_cfa_offset 24
    .cfi_offset lr, -4
    mov r0, sp
    bl dispatch_prepare
    pop {r0-r3, ip, lr}
    .cfi_def_cfa_offset 0
    .cfi_restore lr
    mov sp, r3
    bx ip
    .cfi_endproc
    .fnend
end arch_dispatch
