/* What shared code needs to know about x86-64.  */
#ifndef RUNTIME_ARCH_H
#define RUNTIME_ARCH_H

/* See hook.h.  Two multipliers keep regularly spaced callers and callees from piling up.  */
#define HASH_FROM 0x2c1b3c6d
#define HASH_SITE 0x297a2d39

/* Addresses have at most 56 bits.  With a multiplier from -255 to -1 no key is itself the address
   of code, which hooks.S relies on.  */
#define FRONT_MULTIPLIER (-159)
#define FRONT_HASH(key) (~(key) / SLOT_SIZE)

/* The bytes below the stack pointer that a signal frame leaves alone, and the distance from a
   handler's first stack pointer to its ucontext_t.  */
#define ARCH_RED_ZONE 128
#define ARCH_CONTEXT_OFFSET 8
#define ARCH_RESERVES_STACK

#ifndef __ASSEMBLER__

#include "runtime/arch/common.h"

#pragma GCC visibility push(hidden)

static inline long arch_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    register long r10 __asm__("r10") = d;
    register long r8 __asm__("r8") = e;
    register long r9 __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}

static inline uintptr_t arch_thread_pointer(void)
{
    uintptr_t pointer;
    __asm__("mov %%fs:0, %0" : "=r"(pointer));
    return pointer;
}

/* A return address or function pointer as the address of an instruction.  */
static inline uintptr_t arch_code_address(uintptr_t pointer)
{
    return pointer;
}

/* CONTEXT is in a signal frame that was copied from DISTANCE bytes before.  Mend its pointers.  */
static inline void arch_context_moved(ucontext_t *context, uintptr_t distance)
{
    if (context->uc_mcontext.fpregs)
        context->uc_mcontext.fpregs = (void *)((uintptr_t)context->uc_mcontext.fpregs + distance);
}

void arch_reserve_stack(uintptr_t bottom, uintptr_t top);

/* The kernel's own struct sigaction.  */
struct arch_sigaction {
    uintptr_t handler;
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
};

void arch_sigreturn(void);

/* Give ACTION a way back from its handler.  */
static inline void arch_set_restorer(struct arch_sigaction *action)
{
    action->flags |= 0x04000000; /* SA_RESTORER */
    action->restorer = arch_sigreturn;
}

#pragma GCC visibility pop

#endif
#endif
