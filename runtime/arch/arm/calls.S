/* Calls that C cannot express; common.h has their contracts.  */
#include "runtime/arch/asm.h"

    .syntax unified
    .arm
    .cfi_sections .eh_frame

    .text
/* The hook's slow path has saved the floating-point arguments already.  */
private arch_call_preserving
private arch_call_on_stack
    .fnstart
    .cfi_startproc
    push {r4, lr}
    .save {r4, lr}
    .cfi_def_cfa_offset 8
    .cfi_offset r4, -8
    .cfi_offset lr, -4
    mov r4, sp
    .movsp r4
    .cfi_def_cfa_register r4
    bic sp, r2, #7
    blx r1
    mov sp, r4
    pop {r4, pc}
    .cfi_endproc
    .fnend
end arch_call_preserving, arch_call_on_stack

/* Every .ARM.exidx entry names one of these, only to have the linker bring in an unwinder, which
   then uses its own.  Left undefined, they would make the program need libgcc_s.  */
private __aeabi_unwind_cpp_pr0
private __aeabi_unwind_cpp_pr1
    udf #0
end __aeabi_unwind_cpp_pr0, __aeabi_unwind_cpp_pr1
