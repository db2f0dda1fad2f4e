/* arch_dispatch, the handler that stands in for those of the program; see common.h.  */
#include "runtime/arch/asm.h"

    .text
/* The arguments are part of the frame, so they are set anew once that has moved.  */
private arch_dispatch
    .cfi_startproc
    mov %esp, %eax
    .irp word, %eax, %eax, 12(%eax), 8(%eax), 4(%eax)
    pushl \word
    .cfi_adjust_cfa_offset 4
    .endr
    mov %esp, %eax
    .rept 2
    push %eax
    .cfi_adjust_cfa_offset 4
    .endr
    call dispatch_prepare
    mov 12(%esp), %edx
    mov 16(%esp), %ecx
    mov 24(%esp), %eax
    mov 20(%esp), %esp
    .cfi_def_cfa_offset 4
    mov %edx, 8(%esp)
    mov %ecx, 12(%esp)
    jmp *%eax
    .cfi_endproc
end arch_dispatch
