/* The entry of syscall(2); runtime/arch/syscall.h says why it is not C.  */
#include "protection.h"
#include "runtime/arch/syscall.h"

syscall_entry
    .cfi_startproc
    BTI_C
    cmp w0, #CLONE3
    b.eq 1f
    cmp w0, #SYS_clone
    b.ne 2f
    and x9, x1, #CLONE_VM
    orr x9, x9, x2
    cbz x9, 2f
1:  b .Lclone
2:  b syscall_wrapper
    .cfi_endproc
end syscall

clone_entry
    .cfi_startproc
    mov w8, w0
    mov x0, x1
    mov x1, x2
    mov x2, x3
    mov x3, x4
    mov x4, x5
    svc #0
    tbnz x0, #63, 1f
    ret
1:  b syscall_failed
    .cfi_endproc
end __mcountmt_clone
