/* The entry of syscall(2); runtime/arch/syscall.h says why it is not C.  */
#include "runtime/arch/syscall.h"

    .syntax unified
    .arm
    .cfi_sections .eh_frame

syscall_entry
    .fnstart
    .cfi_startproc
    ldr ip, =CLONE3
    cmp r0, ip
    beq .Lclone
    cmp r0, #SYS_clone
    bne 1f
    and ip, r1, #CLONE_VM
    orrs ip, ip, r2
    bne .Lclone
1:  b syscall_wrapper
    .ltorg
    .cfi_endproc
    .fnend
end syscall

clone_entry
    .fnstart
    .cfi_startproc
    mov ip, sp
    push {r4-r7}
    .save {r4-r7}
    .cfi_def_cfa_offset 16
    .cfi_rel_offset r4, 0
    .cfi_rel_offset r7, 12
    mov r7, r0
    mov r0, r1
    mov r1, r2
    mov r2, r3
    ldm ip, {r3, r4}
    svc #0
    pop {r4-r7}
    .cfi_def_cfa_offset 0
    .cfi_restore r4
    .cfi_restore r7
    cmp r0, #0
    bxge lr
    b syscall_failed
    .cfi_endproc
    .fnend
end __mcountmt_clone
