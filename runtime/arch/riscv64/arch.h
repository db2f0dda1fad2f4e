/* What shared code needs to know about 64-bit RISC-V.  */
#ifndef RUNTIME_ARCH_H
#define RUNTIME_ARCH_H

/* An instruction holds eleven bits.  So one multiplier serves for both, and half of the front's
   slots go unused.  */
#define HASH_SITE 0x7a5
#define HASH_FROM (HASH_SITE * HASH_SITE)
#define FRONT_MULTIPLIER 1
#define FRONT_BITS 0x7fe
#define FRONT_HASH(key) (((key)&FRONT_BITS) / 2)

/* The first thread-local variable lies right at tp, and a gate of zero would be a closed one.  So
   offsets are reckoned from this far below it.  */
#define THREAD_POINTER_BIAS 8

/* The siginfo_t comes before the context.  */
#define ARCH_RED_ZONE 0
#define ARCH_CONTEXT_OFFSET 128

#ifndef __ASSEMBLER__

#include "runtime/arch/common.h"

static inline long arch_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    register long a7 __asm__("a7") = number;
    register long a0 __asm__("a0") = a;
    register long a1 __asm__("a1") = b;
    register long a2 __asm__("a2") = c;
    register long a3 __asm__("a3") = d;
    register long a4 __asm__("a4") = e;
    register long a5 __asm__("a5") = f;
    __asm__ volatile("ecall"
                     : "+r"(a0)
                     : "r"(a7), "r"(a1), "r"(a2), "r"(a3), "r"(a4), "r"(a5)
                     : "memory");
    return a0;
}

static inline uintptr_t arch_thread_pointer(void)
{
    return (uintptr_t)__builtin_thread_pointer() - THREAD_POINTER_BIAS;
}

/* The low bit marks a site; see prologue.h.  */
static inline uintptr_t arch_code_address(uintptr_t pointer)
{
    return pointer & ~(uintptr_t)1;
}

/* A record of the vector state may begin in the last word of the floating-point state.  It points
   to the vector registers.  */
static inline void arch_context_moved(ucontext_t *context, uintptr_t distance)
{
    const uint32_t vector_magic = 0x53465457;
    struct __attribute__((may_alias)) record {
        uint32_t magic, size;
        uintptr_t control[5], registers;
    } *record = (struct record *)((uintptr_t)(&context->uc_mcontext + 1) - sizeof(uint64_t));
    if (record->magic == vector_magic &&
        record->registers + distance - (uintptr_t)record < record->size)
        record->registers += distance;
}

/* The kernel's own struct sigaction.  Handlers always return through the vDSO.  */
struct arch_sigaction {
    uintptr_t handler;
    unsigned long flags;
    uint64_t mask;
    uint64_t emulator_mask; /* qemu 7.2 reads and writes the mask one word further on */
};

static inline void arch_set_restorer(struct arch_sigaction *action)
{
    action->emulator_mask = action->mask;
}

#endif
#endif
