/* The hooks for 32-bit x86.  The -pg hooks run while their caller's arguments are live, on a stack
   that may be misaligned, and change nothing but the flags.

   The low half of a count goes up by one cmpxchg, which needs no lock to be safe from signals.  A
   call that would carry takes the slow path, which adds to both halves at once, so neither a reader
   nor a handler that never returns can catch a count half changed.  */
#include "runtime/arch/asm.h"
#include "runtime/count/hook.h"

/* SYMBOL as an operand, once ecx has been through find_base.  */
#define GLOBAL(symbol) symbol - 9b(%ecx)

.macro find_base
    call return_address
9:
.endm

.macro save registers:vararg
    .irp register, \registers
    push \register
    .cfi_adjust_cfa_offset 4
    .endr
.endm

.macro restore registers:vararg
    .irp register, \registers
    pop \register
    .cfi_adjust_cfa_offset -4
    .endr
.endm

.macro load_gate
    find_base
    mov GLOBAL(hook_gate), %ecx
.endm

/* With the gate in ecx.  Leaves the slot in edx.  */
.macro find_home from, site
    imul $HASH_FROM, \from, %edx
    imul $HASH_SITE, \site, %eax
    add %eax, %edx
    and %gs:VIEW_MASK(%ecx), %edx
    add %gs:VIEW_SLOTS(%ecx), %edx
.endm

.macro compare operand, member, miss
    mov \operand, %eax
    cmp %eax, \member(%edx)
    jne \miss
.endm

.macro increment scratch, carry
    mov SLOT_COUNT(%edx), %eax
1:  mov %eax, \scratch
    inc \scratch
    jz \carry
    cmpxchg \scratch, SLOT_COUNT(%edx)
    jne 1b
.endm

/* Every table ends in a free slot, so probing needs no bound.  */
.macro next_slot probe
    cmpl $0, SLOT_SITE(%edx)
    je 1f
    add $SLOT_SIZE, %edx
    decl %gs:VIEW_PATIENCE(%ecx)
    jns \probe
1:
.endm

/* Leaves in eax the slow path for an open gate.  */
.macro choose_count
    find_base
    lea GLOBAL(hook_count), %eax
.endm

/* Leaves in eax the hook to forward to, or else the slow path.  */
.macro choose_when_closed kind, forward, idle
    find_base
    mov GLOBAL(hook_forward + 4 * \kind), %eax
    test %eax, %eax
    jnz \forward
    cmpb $0, GLOBAL(hook_idle)
    jne \idle
    lea GLOBAL(hook_count_early), %eax
.endm

#define SITE 12(%esp)

/* In a nested function, or a Fortran internal procedure, gcc pushes the static chain around the
   call of __fentry__.  The function's return address is then one word further up, and the hook
   returns to this instruction.  */
#define POP_ECX 0x59

/* FROM is the operand that holds the instrumented function's return address.  A static chain
   in its place matches no slot, so only a miss has to look for one, and then goes to NESTED.  */
.macro count_call from, kind, nested
    load_gate
    jecxz .Lnear_closed\@
    imul $FRONT_MULTIPLIER, \from, %eax
    /* The front is aligned to 64 KiB, so its last slot's low 16 bits are the mask.  */
    mov %gs:VIEW_FRONT(%ecx), %edx
    and %ax, %dx
    cmp %eax, SLOT_FROM(%edx)
    jne .Lnot_in_front\@
    compare SITE, SLOT_SITE, .Lnot_in_front\@
.Lfound\@:
    increment %ecx, .Labsent\@
.Ldone\@:
    .cfi_remember_state
    restore %edx, %ecx, %eax
    ret
    .cfi_restore_state

    /* jecxz cannot jump far.  */
.Lnear_closed\@:
    jmp .Lclosed\@

.Lnot_in_front\@:
    decl %gs:VIEW_FRONT_PATIENCE(%ecx)
    js .Labsent\@
    find_home \from, SITE
.Lprobe\@:
    compare SITE, SLOT_SITE, .Lmiss\@
    mov \from, %eax
    cmp %eax, SLOT_FROM(%edx)
    je .Lfound\@
.Lmiss\@:
.ifnb \nested
    mov SITE, %eax
    cmpb $POP_ECX, (%eax)
    je \nested
.endif
    next_slot .Lprobe\@
.Labsent\@:
    choose_count
    jmp .Lcall_c\@
.Lclosed\@:
    choose_when_closed \kind, .Lforward\@, .Ldone\@
.Lcall_c\@:
    mov SITE, %edx
    mov \from, %ecx
.if \kind == HOOK_FENTRY
    cmpb $POP_ECX, (%edx)
    jne 1f
    mov 20(%esp), %ecx
1:
.endif
    call call_aligned
    jmp .Ldone\@

    /* No register is free to jump through, so the target takes eax's place and is returned to.  */
.Lforward\@:
    mov 8(%esp), %ecx
    mov %eax, 8(%esp)
    mov %ecx, %eax
    restore %edx, %ecx
    ret
.endm

.macro pg_hook arguments:vararg
    .cfi_startproc
    save %eax, %ecx, %edx
    count_call \arguments
    .cfi_endproc
.endm

.if FRONT_SIZE != 1 << 16
    .error "count_call masks with a 16-bit register"
.endif

    .text
    .p2align 6
public mcount
public _mcount
.Lmcount:
    pg_hook 4(%ebp), HOOK_MCOUNT
end mcount, _mcount

    .p2align 6
public __fentry__
.Lfentry:
    pg_hook 16(%esp), HOOK_FENTRY, fentry_nested
end __fentry__

private fentry_nested
    .cfi_startproc
    .cfi_adjust_cfa_offset 12
    count_call 20(%esp), HOOK_FENTRY
    .cfi_endproc
end fentry_nested

private return_address
    .cfi_startproc
    mov (%esp), %ecx
    ret
    .cfi_endproc
end return_address

/* Call eax(ecx, edx, 0).  call_with_function takes the third argument from ebx.  */
private call_aligned
    .cfi_startproc
    save %ebx
    .cfi_rel_offset ebx, 0
    xor %ebx, %ebx
    call call_with_function
    restore %ebx
    .cfi_restore ebx
    ret
    .cfi_endproc
end call_aligned

private call_with_function
    .cfi_startproc
    save %ebp
    .cfi_rel_offset ebp, 0
    mov %esp, %ebp
    .cfi_def_cfa_register ebp
    and $-16, %esp
    sub $4, %esp
    push %ebx
    push %edx
    push %ecx
    call *%eax
    leave
    .cfi_def_cfa esp, 4
    .cfi_restore ebp
    ret
    .cfi_endproc
end call_with_function

/* An ordinary call.  */
#define ENTER_SITE 4(%esp)
#define ENTER_FUNCTION 8(%esp)
#define ENTER_FROM 12(%esp)

    .p2align 6
public __cyg_profile_func_enter
.Lenter:
    .cfi_startproc
    save %ebx
    .cfi_rel_offset ebx, 0
    load_gate
    test %ecx, %ecx
    jz .Lenter_closed
    find_home ENTER_FROM, ENTER_SITE
.Lenter_probe:
    compare ENTER_SITE, SLOT_SITE, .Lenter_miss
    compare ENTER_FROM, SLOT_FROM, .Lenter_miss
    compare ENTER_FUNCTION, SLOT_FUNCTION, .Lenter_miss
    increment %ebx, .Lenter_absent
    mov %gs:VIEW_DEPTH(%ecx), %eax
    inc %eax
    mov %eax, %gs:VIEW_DEPTH(%ecx)
    and $ENTERED_SIZE - 1, %eax
    mov %gs:VIEW_ENTERED(%ecx), %ecx
    mov ENTER_SITE, %edx
    mov %edx, (%ecx, %eax, 4)
.Lenter_done:
    .cfi_remember_state
    restore %ebx
    .cfi_restore ebx
    ret
    .cfi_restore_state

.Lenter_miss:
    next_slot .Lenter_probe
.Lenter_absent:
    choose_count
    jmp .Lenter_c
.Lenter_closed:
    choose_when_closed HOOK_ENTER, .Lenter_forward, .Lenter_done
.Lenter_c:
    mov ENTER_FROM, %ecx
    mov ENTER_SITE, %edx
    mov ENTER_FUNCTION, %ebx
    call call_with_function
    jmp .Lenter_done
.Lenter_forward:
    restore %ebx
    .cfi_restore ebx
    jmp *%eax
    .cfi_endproc
end __cyg_profile_func_enter

    .p2align 5
public __cyg_profile_func_exit
.Lexit:
    .cfi_startproc
    find_base
    mov GLOBAL(hook_gate), %eax
    test %eax, %eax
    jz .Lexit_closed
    decl %gs:VIEW_DEPTH(%eax)
.Lexit_done:
    ret
.Lexit_closed:
    mov GLOBAL(hook_forward + 4 * HOOK_EXIT), %ecx
    jecxz .Lexit_done
    jmp *%ecx
    .cfi_endproc
end __cyg_profile_func_exit

    buckets
    entries .Lmcount, .Lfentry, .Lenter, .Lexit
