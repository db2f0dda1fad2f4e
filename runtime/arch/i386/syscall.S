/* The entry of syscall(2); runtime/arch/syscall.h says why it is not C.  */
#include "runtime/arch/syscall.h"

#include <cet.h>

syscall_entry
    .cfi_startproc
    _CET_ENDBR
    cmpl $CLONE3, 4(%esp)
    je .Lclone
    cmpl $SYS_clone, 4(%esp)
    jne syscall_wrapper
    testl $CLONE_VM, 8(%esp)
    jnz .Lclone
    cmpl $0, 12(%esp)
    jne .Lclone
    jmp syscall_wrapper
    .cfi_endproc
end syscall

clone_entry
    .cfi_startproc
    .irp register, ebp, edi, esi, ebx
    push %\register
    .cfi_adjust_cfa_offset 4
    .cfi_rel_offset \register, 0
    .endr
    .set argument, 20
    .irp register, eax, ebx, ecx, edx, esi, edi
    mov argument(%esp), %\register
    .set argument, argument + 4
    .endr
    int $0x80
    .irp register, ebx, esi, edi, ebp
    pop %\register
    .cfi_adjust_cfa_offset -4
    .cfi_restore \register
    .endr
    test %eax, %eax
    js 1f
    ret
1:  mov %eax, 4(%esp)
    jmp syscall_failed
    .cfi_endproc
end __mcountmt_clone
