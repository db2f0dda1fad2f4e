/* What shared code needs to know about x86-64.  */
#ifndef RUNTIME_ARCH_H
#define RUNTIME_ARCH_H

#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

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

/* Add to a count that other threads and signal handlers add to as well.  */
static inline void arch_count_add(uint64_t *count, uint64_t amount)
{
    __atomic_fetch_add(count, amount, __ATOMIC_RELAXED);
}

/* Read a count whole while a hook may be adding to it.  */
static inline uint64_t arch_count_read(const uint64_t *count)
{
    return __atomic_load_n(count, __ATOMIC_RELAXED);
}

/* A return address or function pointer as the address of an instruction.  */
static inline uintptr_t arch_code_address(uintptr_t pointer)
{
    return pointer;
}

/* Whether a signal arrived at the end of a system call, which leaves its return address in rcx.  */
static inline bool arch_left_system_call(const ucontext_t *context)
{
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

/* Call FUNCTION(ARGUMENT) on the stack that ends at TOP.  */
void arch_call_on_stack(void *argument, void (*function)(void *), void *top);

/* The same, saving on that stack the registers that a hook's slow path does not: FUNCTION may call
   into libc.  */
void arch_call_preserving(void *argument, void (*function)(void *), void *top);

#pragma GCC visibility pop

#endif
