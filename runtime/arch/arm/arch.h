/* What shared code needs to know about 32-bit ARM, from ARMv6K on.  */
#ifndef RUNTIME_ARCH_H
#define RUNTIME_ARCH_H

/* One constant serves for both multipliers.  */
#define HASH_SITE 0x297a2d39
#define HASH_FROM (1U * HASH_SITE * HASH_SITE)
#define FRONT_MULTIPLIER 1
#define FRONT_HASH(key) ((key) / 2)

/* The siginfo_t comes before the context.  */
#define ARCH_RED_ZONE 0
#define ARCH_CONTEXT_OFFSET 128

#ifndef __ASSEMBLER__

#include "runtime/arch/common.h"
#include "runtime/arch/vdso_action.h"

/* The runtime is ARM code, in which r7 is no frame pointer.  */
static inline long arch_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    register long r7 __asm__("r7") = number;
    register long r0 __asm__("r0") = a;
    register long r1 __asm__("r1") = b;
    register long r2 __asm__("r2") = c;
    register long r3 __asm__("r3") = d;
    register long r4 __asm__("r4") = e;
    register long r5 __asm__("r5") = f;
    __asm__ volatile("svc #0"
                     : "+r"(r0)
                     : "r"(r7), "r"(r1), "r"(r2), "r"(r3), "r"(r4), "r"(r5)
                     : "memory");
    return r0;
}

static inline uintptr_t arch_thread_pointer(void)
{
    return (uintptr_t)__builtin_thread_pointer();
}

/* The low bit says that the code is Thumb.  */
static inline uintptr_t arch_code_address(uintptr_t pointer)
{
    return pointer & ~(uintptr_t)1;
}

/* The frame has no pointer into itself.  */
static inline void arch_context_moved(ucontext_t *context, uintptr_t distance)
{
    (void)context;
    (void)distance;
}

#endif
#endif
