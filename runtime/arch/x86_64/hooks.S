/* The hooks for x86-64.  The -pg hooks run while their caller's arguments are live, on a stack that
   may be misaligned, and change nothing but the flags.  Even r11 is not free: the caller of a
   no_caller_saved_registers function may keep a value in it.  A count goes up by one instruction,
   which no signal can split.  */
#include "runtime/arch/asm.h"
#include "runtime/count/hook.h"

#include <cet.h>

/* The hook's own return address, once the scratch registers are saved.  */
#define SITE 16(%rsp)

/* In a nested function, or a Fortran internal procedure, gcc pushes the static chain around the
   call of __fentry__.  The function's return address is then one word further up, and the hook
   returns to this instruction.  */
#define POP_R10 0x5a41

.macro save_scratch
    push %rax
    .cfi_adjust_cfa_offset 8
    push %rcx
    .cfi_adjust_cfa_offset 8
.endm

/* INSTRUCTION leaves the hook.  */
.macro restore_scratch_and instruction:vararg
    pop %rcx
    .cfi_adjust_cfa_offset -8
    pop %rax
    .cfi_adjust_cfa_offset -8
    \instruction
    .cfi_adjust_cfa_offset 16
.endm

/* Set the zero flag if REGISTER equals FIRST and OPERAND equals SECOND, two members of a slot.
   That takes one branch, not two.  If FIRST differs, it is REGISTER that is compared with OPERAND,
   so those two must never be equal.  */
.macro compare register, first, operand, second
    cmp \register, \first
    cmove \second, \register
    cmp \operand, \register
.endm

/* FROM is the operand that holds the instrumented function's return address.  Leaves the hash in
   eax, and in rcx the view's offset.  */
.macro hash from
    imul $HASH_FROM, \from, %eax
    imul $HASH_SITE, SITE, %ecx
    add %ecx, %eax
    mov hook_view_offset(%rip), %rcx
.endm

/* Count in the arc table and return, or fall through.  A static chain in FROM's place matches
   no slot, so only a miss has to look for one, and then goes to NESTED.  */
.macro count_in_table from, nested
    and %fs:VIEW_MASK(%rcx), %eax
    add %fs:VIEW_SLOTS(%rcx), %rax
.Lprobe\@:
    /* A call of the hook calls no other function, so SITE is never FROM.  */
    mov SITE, %rcx
    compare %rcx, SLOT_SITE(%rax), \from, SLOT_FROM(%rax)
    jne .Lmiss\@
    incq SLOT_COUNT(%rax)
    restore_scratch_and ret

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
.endm

.macro pg_hook from, kind, slow, nested
    .cfi_startproc
    _CET_ENDBR
    save_scratch
    mov hook_gate(%rip), %rcx
    jrcxz .Lclosed\@
    imul $FRONT_MULTIPLIER, \from, %rax
    /* The front is aligned to 64 KiB, so its last slot's low 16 bits are the mask.  */
    mov %fs:VIEW_FRONT(%rcx), %rcx
    and %ax, %cx
    compare %rax, SLOT_FROM(%rcx), SITE, SLOT_SITE(%rcx)
    jne .Lnot_in_front\@
    incq SLOT_COUNT(%rcx)
.Ldone\@:
    restore_scratch_and ret

.Lclosed\@:
    cmpq $0, hook_forward + 8 * \kind(%rip)
    jne .Lforward\@
    cmpb $0, hook_idle(%rip)
    jne .Ldone\@
    lea hook_count_early(%rip), %rax
    jmp \slow
.Lforward\@:
    restore_scratch_and jmp *hook_forward + 8 * \kind(%rip)

    .p2align 6
.Lnot_in_front\@:
    hash \from
    decq %fs:VIEW_FRONT_PATIENCE(%rcx)
    js .Lslow\@
    count_in_table \from, \nested
.Lslow\@:
    lea hook_count(%rip), %rax
    jmp \slow
    .cfi_endproc
.endm

.if FRONT_SIZE != 1 << 16
    .error "pg_hook masks with a 16-bit register"
.endif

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
    pg_hook 24(%rsp), HOOK_FENTRY, fentry_slow, fentry_nested
end __fentry__

private fentry_nested
    .cfi_startproc
    .cfi_adjust_cfa_offset 16
    hash 32(%rsp)
    count_in_table 32(%rsp)
    lea hook_count(%rip), %rax
    jmp fentry_slow
    .cfi_endproc
end fentry_nested

/* The slow paths start with the C function to call in rax, and the scratch registers saved.  */
private fentry_slow
    .cfi_startproc
    .cfi_adjust_cfa_offset 16
    mov SITE, %rcx
    cmpw $POP_R10, (%rcx)
    mov 24(%rsp), %rcx
    jne .Lcall_c
    mov 32(%rsp), %rcx
    jmp .Lcall_c
    .cfi_endproc
end fentry_slow

private mcount_slow
    .cfi_startproc
    .cfi_adjust_cfa_offset 16
    mov 8(%rbp), %rcx
.Lcall_c:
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
    mov (%rsp), %rdx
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
    mov (%rsp), %rsi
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
