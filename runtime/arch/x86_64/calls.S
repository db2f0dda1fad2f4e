/* Calls that C cannot express; common.h has their contracts.  */
#include "runtime/arch/asm.h"

#include <cet.h>
#include <sys/syscall.h>

/* x87, SSE, AVX and AVX-512 state; tiles are left out, as libc does not touch them.  */
#define XSAVE_PARTS 0xe7
#define XSAVE_SIZE 3072
#define XSAVE_HEADER 512
#define CPUID_OSXSAVE (1 << 27)
#define RED_ZONE 128

/* Valgrind takes a short move of the stack pointer for a push or pop, and marks the memory in
   between as undefined.  So go by way of a distant address; the load makes Valgrind notice that
   move.  Signals are blocked.  */
.macro move_stack_to register
    movabs $1 << 46, %rsp
    mov (%rbp), %rax
    mov \register, %rsp
.endm

.macro enter_stack
    push %rbp
    .cfi_adjust_cfa_offset 8
    .cfi_rel_offset rbp, 0
    mov %rsp, %rbp
    .cfi_def_cfa_register rbp
    and $-64, %rdx
    move_stack_to %rdx
.endm

.macro leave_stack
    move_stack_to %rbp
    pop %rbp
    .cfi_def_cfa rsp, 8
    .cfi_restore rbp
    ret
.endm

    .text
private arch_call_on_stack
    .cfi_startproc
    enter_stack
    call *%rsi
    leave_stack
    .cfi_endproc
end arch_call_on_stack

/* Valgrind lets nobody write below the stack pointer, and grows the main stack to reach it when a
   system call is made.  So take the stack pointer down over the memory, touching none of it.  */
private arch_reserve_stack
    .cfi_startproc
    push %rbp
    .cfi_adjust_cfa_offset 8
    .cfi_rel_offset rbp, 0
    mov %rsp, %rbp
    .cfi_def_cfa_register rbp
    add $RED_ZONE, %rsi
    move_stack_to %rsi
    mov (%rbp), %rdx
    mov %rdi, %rsp
    mov $SYS_getpid, %eax
    syscall
    leave_stack
    .cfi_endproc
end arch_reserve_stack

private arch_call_preserving
    .cfi_startproc
    enter_stack
    sub $XSAVE_SIZE, %rsp
    /* CPUID traps in a virtual machine, so ask once.  */
    cmpl $0, features(%rip)
    jne 1f
    mov %rbx, %r8
    mov $1, %eax
    cpuid
    mov %r8, %rbx
    or $1, %ecx
    mov %ecx, features(%rip)
1:  testl $CPUID_OSXSAVE, features(%rip)
    jz 2f
    .irp offset, 0, 8, 16, 24, 32, 40, 48, 56
    movq $0, XSAVE_HEADER + \offset(%rsp)
    .endr
    mov $XSAVE_PARTS, %eax
    xor %edx, %edx
    xsave64 (%rsp)
    call *%rsi
    mov $XSAVE_PARTS, %eax
    xor %edx, %edx
    xrstor64 (%rsp)
    jmp 3f
2:  fxsave64 (%rsp)
    call *%rsi
    fxrstor64 (%rsp)
3:  leave_stack
    .cfi_endproc
end arch_call_preserving

/* Unwinders know a signal frame by these very bytes, once they find no table for the byte before. */
    .p2align 4
    .skip 16, 0x90
private arch_sigreturn
    movq $SYS_rt_sigreturn, %rax
    syscall
end arch_sigreturn

    .lcomm features, 4
