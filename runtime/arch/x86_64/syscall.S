/* The entry of syscall(2); runtime/arch/syscall.h says why it is not C.  */
#include "runtime/arch/syscall.h"

#include <cet.h>

syscall_entry
    .cfi_startproc
    _CET_ENDBR
    cmp $CLONE3, %edi
    je .Lclone
    cmp $SYS_clone, %edi
    jne syscall_wrapper
    test $CLONE_VM, %esi
    jnz .Lclone
    test %rdx, %rdx
    jnz .Lclone
    jmp syscall_wrapper
    .cfi_endproc
end syscall

clone_entry
    .cfi_startproc
    mov %rdi, %rax
    mov %rsi, %rdi
    mov %rdx, %rsi
    mov %rcx, %rdx
    mov %r8, %r10
    mov %r9, %r8
    syscall
    mov %rax, %rdi
    test %rax, %rax
    js syscall_failed
    ret
    .cfi_endproc
end __mcountmt_clone
