/* The hooks for x86-64.  The -pg hooks run while their caller's arguments are live, on a stack that
   may be misaligned, and change nothing but the flags.  Their two scratch registers wait in the red
   zone, which signal frames skip.  A count goes up by one instruction, which no signal can split. */
#include "runtime/arch/asm.h"
#include "runtime/count/hook.h"

#include <cet.h>

#define SAVED_RAX -8(%rsp)
#define SAVED_RCX -16(%rsp)
#define SITE (%rsp)

/* In a nested function, or a Fortran internal procedure, gcc pushes the static chain around the
   call of __fentry__.  The function's return address is then one word further up, and the hook
   returns to this instruction.  */
#define POP_R10 0x5a41

.macro save_scratch
    mov %rax, SAVED_RAX
    mov %rcx, SAVED_RCX
.endm

.macro restore_scratch
    mov SAVED_RAX, %rax
    mov SAVED_RCX, %rcx
.endm

/* FROM is the operand that holds the instrumented function's return address.  A static chain
   in its place matches no slot, so only a miss has to look for one, and then goes to NESTED.  */
.macro count_call from, kind, slow, nested
    imul $HASH_FROM, \from, %eax
    imul $HASH_SITE, SITE, %ecx
    add %ecx, %eax
    mov hook_gate(%rip), %rcx
    jrcxz .Lclosed\@
    and %fs:VIEW_MASK(%rcx), %eax
    add %fs:VIEW_SLOTS(%rcx), %rax
.Lprobe\@:
    mov SITE, %rcx
    cmp %rcx, SLOT_SITE(%rax)
    jne .Lmiss\@
    mov \from, %rcx
    cmp %rcx, SLOT_FROM(%rax)
    jne .Lmiss\@
    incq SLOT_COUNT(%rax)
.Ldone\@:
    restore_scratch
    ret

.Lclosed\@:
    cmpq $0, hook_forward + 8 * \kind(%rip)
    jne .Lforward\@
    cmpb $0, hook_idle(%rip)
    jne .Ldone\@
    lea hook_count_early(%rip), %rax
    jmp \slow
.Lforward\@:
    restore_scratch
    jmp *hook_forward + 8 * \kind(%rip)

    /* Every table ends in a free slot, so probing needs no bound.  */
.Lmiss\@:
.ifnb \nested
    mov SITE, %rcx
    cmpw $POP_R10, (%rcx)
    je \nested
.endif
    cmpq $0, SLOT_SITE(%rax)
    je .Labsent\@
    add $SLOT_SIZE, %rax
    mov hook_view_offset(%rip), %rcx
    decq %fs:VIEW_PATIENCE(%rcx)
    jns .Lprobe\@
.Labsent\@:
    lea hook_count(%rip), %rax
    jmp \slow
.endm

.macro pg_hook arguments:vararg
    .cfi_startproc
    _CET_ENDBR
    save_scratch
    count_call \arguments
    .cfi_endproc
.endm

    .text
    .p2align 6
public mcount
public _mcount
.Lmcount:
    pg_hook 8(%rbp), HOOK_MCOUNT, mcount_slow
end mcount, _mcount

    .p2align 6
public __fentry__
.Lfentry:
    pg_hook 8(%rsp), HOOK_FENTRY, fentry_slow, fentry_nested
end __fentry__

private fentry_nested
    .cfi_startproc
    count_call 16(%rsp), HOOK_FENTRY, fentry_slow
    .cfi_endproc
end fentry_nested

/* The slow paths start with the C function to call in rax, and the scratch registers saved.  */
private fentry_slow
    .cfi_startproc
    mov SITE, %rcx
    cmpw $POP_R10, (%rcx)
    mov 8(%rsp), %rcx
    jne .Lcall_c
    mov 16(%rsp), %rcx
    jmp .Lcall_c
    .cfi_endproc
end fentry_slow

private mcount_slow
    .cfi_startproc
    mov 8(%rbp), %rcx
.Lcall_c:
    sub $16, %rsp
    .cfi_adjust_cfa_offset 16
    .irp register, rdx, rsi, rdi, r8, r9, r10, r11, rbp
    push %\register
    .cfi_adjust_cfa_offset 8
    .endr
    .cfi_rel_offset rbp, 0
    mov %rsp, %rbp
    .cfi_def_cfa_register rbp
    and $-16, %rsp
    mov %rcx, %rdi
    mov 80(%rbp), %rsi
    xor %edx, %edx
    call *%rax
    mov %rbp, %rsp
    .cfi_def_cfa_register rsp
    .irp register, rbp, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax
    pop %\register
    .cfi_adjust_cfa_offset -8
    .cfi_restore \register
    .endr
    ret
    .cfi_endproc
end mcount_slow

/* An ordinary call, with the function in rdi and its return address in rsi.  */
    .p2align 6
public __cyg_profile_func_enter
.Lenter:
    .cfi_startproc
    _CET_ENDBR
    mov SITE, %rdx
    mov hook_gate(%rip), %rcx
    jrcxz .Lenter_closed
    imul $HASH_FROM, %esi, %eax
    imul $HASH_SITE, %edx, %r8d
    add %r8d, %eax
    and %fs:VIEW_MASK(%rcx), %eax
    add %fs:VIEW_SLOTS(%rcx), %rax
.Lenter_probe:
    cmp %rdx, SLOT_SITE(%rax)
    jne .Lenter_miss
    cmp %rsi, SLOT_FROM(%rax)
    jne .Lenter_miss
    cmp %rdi, SLOT_FUNCTION(%rax)
    jne .Lenter_miss
    incq SLOT_COUNT(%rax)
    mov %fs:VIEW_DEPTH(%rcx), %rax
    inc %rax
    mov %rax, %fs:VIEW_DEPTH(%rcx)
    and $ENTERED_SIZE - 1, %eax
    mov %fs:VIEW_ENTERED(%rcx), %rcx
    mov %rdx, (%rcx, %rax, 8)
.Lenter_done:
    ret

.Lenter_closed:
    mov hook_forward + 8 * HOOK_ENTER(%rip), %rax
    test %rax, %rax
    jnz .Lenter_jump
    cmpb $0, hook_idle(%rip)
    jne .Lenter_done
    lea hook_count_early(%rip), %rax
    jmp .Lenter_c

.Lenter_miss:
    cmpq $0, SLOT_SITE(%rax)
    je .Lenter_absent
    add $SLOT_SIZE, %rax
    decq %fs:VIEW_PATIENCE(%rcx)
    jns .Lenter_probe
.Lenter_absent:
    lea hook_count(%rip), %rax
.Lenter_c:
    mov %rdi, %rdx
    mov %rsi, %rdi
    mov SITE, %rsi
.Lenter_jump:
    jmp *%rax
    .cfi_endproc
end __cyg_profile_func_enter

    .p2align 5
public __cyg_profile_func_exit
.Lexit:
    .cfi_startproc
    _CET_ENDBR
    mov hook_gate(%rip), %rcx
    jrcxz .Lexit_closed
    decq %fs:VIEW_DEPTH(%rcx)
.Lexit_done:
    ret
.Lexit_closed:
    mov hook_forward + 8 * HOOK_EXIT(%rip), %rcx
    jrcxz .Lexit_done
    jmp *%rcx
    .cfi_endproc
end __cyg_profile_func_exit

    buckets
    entries .Lmcount, .Lfentry, .Lenter, .Lexit
