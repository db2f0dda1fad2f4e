/* Calls that C cannot express; common.h has their contracts.  */
#include "runtime/arch/asm.h"

/* x87, SSE, AVX and AVX-512 state.  */
#define XSAVE_PARTS 0x67
#define XSAVE_SIZE 2048
#define XSAVE_HEADER 512
#define CPUID_ECX_OSXSAVE (1 << 27)
#define CPUID_EDX_FXSAVE (1 << 24)

#define ARGUMENT 8(%ebp)
#define FUNCTION 12(%ebp)
#define TOP 16(%ebp)

.macro enter_stack
    push %ebp
    .cfi_adjust_cfa_offset 4
    .cfi_rel_offset ebp, 0
    mov %esp, %ebp
    .cfi_def_cfa_register ebp
    mov TOP, %eax
    and $-64, %eax
    mov %eax, %esp
.endm

.macro call_function
    sub $12, %esp
    push ARGUMENT
    call *FUNCTION
    add $16, %esp
.endm

.macro leave_stack
    leave
    .cfi_def_cfa esp, 4
    .cfi_restore ebp
    ret
.endm

.macro on_parts operation
    mov $XSAVE_PARTS, %eax
    xor %edx, %edx
    \operation (%esp)
.endm

.macro system_call
    .cfi_startproc
    .irp register, ebx, esi, edi, ebp
    push %\register
    .cfi_adjust_cfa_offset 4
    .cfi_rel_offset \register, 0
    .endr
    .set argument, 20
    .irp register, eax, ebx, ecx, edx, esi, edi, ebp
    mov argument(%esp), %\register
    .set argument, argument + 4
    .endr
    int $0x80
    .irp register, ebp, edi, esi, ebx
    pop %\register
    .cfi_adjust_cfa_offset -4
    .cfi_restore \register
    .endr
    ret
    .cfi_endproc
.endm

    .section .program_text, "ax", @progbits
public __mcountmt_syscall
    system_call
end __mcountmt_syscall

    .text
private arch_syscall
    system_call
end arch_syscall

private arch_call_on_stack
    .cfi_startproc
    enter_stack
    call_function
    leave_stack
    .cfi_endproc
end arch_call_on_stack

/* A processor without fxsave has no SSE, and no argument is ever passed in the x87 registers.  */
private arch_call_preserving
    .cfi_startproc
    enter_stack
    sub $XSAVE_SIZE, %esp
    push %ebx
    mov $1, %eax
    cpuid
    pop %ebx
    test $CPUID_ECX_OSXSAVE, %ecx
    jnz .Lxsave
    test $CPUID_EDX_FXSAVE, %edx
    jnz .Lfxsave
    call_function
    jmp .Lreturn
.Lfxsave:
    fxsave (%esp)
    call_function
    fxrstor (%esp)
    jmp .Lreturn
.Lxsave:
    mov $16, %ecx
1:  movl $0, XSAVE_HEADER - 4(%esp, %ecx, 4)
    loop 1b
    on_parts xsave
    call_function
    on_parts xrstor
.Lreturn:
    leave_stack
    .cfi_endproc
end arch_call_preserving
