/* arch_dispatch, the handler that stands in for those of the program; see common.h.  */
#include "runtime/arch/asm.h"

#include <cet.h>

    .text
private arch_dispatch
    .cfi_startproc
    _CET_ENDBR
    mov %rsp, %rax
    .irp register, rax, rax, rdx, rsi, rdi
    push %\register
    .cfi_adjust_cfa_offset 8
    .endr
    mov %rsp, %rdi
    call dispatch_prepare
    .irp register, rdi, rsi, rdx, rcx, rax
    pop %\register
    .cfi_adjust_cfa_offset -8
    .endr
    cmp %rcx, %rsp
    je 1f
    /* By way of a distant address, for Valgrind; see calls.S.  */
    movabs $1 << 46, %rsp
    mov (%rcx), %r8
    mov %rcx, %rsp
1:  jmp *%rax
    .cfi_endproc
end arch_dispatch
