/* What shared code needs to know about AArch64.  */
#ifndef RUNTIME_ARCH_H
#define RUNTIME_ARCH_H

/* Sixteen bits load in one instruction, and serve for both multipliers.  */
#define HASH_SITE 0x6d39
#define HASH_FROM (1U * HASH_SITE * HASH_SITE)
#define FRONT_MULTIPLIER 1
#define FRONT_HASH(key) ((key) / 4)

/* The siginfo_t comes before the context.  */
#define ARCH_RED_ZONE 0
#define ARCH_CONTEXT_OFFSET 128

#ifndef __ASSEMBLER__

#include "runtime/arch/common.h"

#pragma GCC visibility push(hidden)

static inline long arch_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    register long x8 __asm__("x8") = number;
    register long x0 __asm__("x0") = a;
    register long x1 __asm__("x1") = b;
    register long x2 __asm__("x2") = c;
    register long x3 __asm__("x3") = d;
    register long x4 __asm__("x4") = e;
    register long x5 __asm__("x5") = f;
    __asm__ volatile("svc #0"
                     : "+r"(x0)
                     : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
                     : "memory");
    return x0;
}

static inline uintptr_t arch_thread_pointer(void)
{
    return (uintptr_t)__builtin_thread_pointer();
}

/* The low bit marks a site; see prologue.h.  */
static inline uintptr_t arch_code_address(uintptr_t pointer)
{
    return pointer & ~(uintptr_t)1;
}

/* Records follow the registers.  If they need more room, as for SVE, one points to the rest.  */
static inline void arch_context_moved(ucontext_t *context, uintptr_t distance)
{
    const uint32_t extra_magic = 0x45585401;
    struct __attribute__((may_alias)) record {
        uint32_t magic, size;
        uintptr_t rest;
    } *record = (struct record *)context->uc_mcontext.__reserved;
    while (record->magic && record->magic != extra_magic)
        record = (struct record *)((char *)record + record->size);
    if (record->magic)
        record->rest += distance;
}

#include "runtime/arch/vdso_action.h"

#pragma GCC visibility pop

#endif
#endif
