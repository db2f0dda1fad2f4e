/* The entry of syscall(2); runtime/arch/syscall.h says why it is not C.  */
#include "runtime/arch/syscall.h"

syscall_entry
    .cfi_startproc
    li t1, CLONE3
    beq a0, t1, 1f
    li t1, SYS_clone
    bne a0, t1, 2f
    andi t1, a1, CLONE_VM
    or t1, t1, a2
    beqz t1, 2f
1:  tail .Lclone
2:  tail syscall_wrapper
    .cfi_endproc
end syscall

clone_entry
    .cfi_startproc
    mv a7, a0
    mv a0, a1
    mv a1, a2
    mv a2, a3
    mv a3, a4
    mv a4, a5
    ecall
    bltz a0, 1f
    ret
1:  tail syscall_failed
    .cfi_endproc
end __mcountmt_clone
