/* What shared code needs to know about x86-64.  */
#ifndef RUNTIME_ARCH_H
#define RUNTIME_ARCH_H

/* See hook.h.  Two multipliers keep regularly spaced callers and callees from piling up.  */
#define HASH_FROM 0x2c1b3c6d
#define HASH_SITE 0x297a2d39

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

/* Whether a signal arrived at the end of a system call, which leaves its return address in rcx.  */
static inline bool arch_left_system_call(const ucontext_t *context, arch_reader *read)
{
    (void)read;
    return context->uc_mcontext.gregs[REG_RCX] == context->uc_mcontext.gregs[REG_RIP];
}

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
