/* What shared code needs to know about 32-bit x86, from the Pentium on.  */
#ifndef RUNTIME_ARCH_H
#define RUNTIME_ARCH_H

#define HASH_FROM 0x2c1b3c6d
#define HASH_SITE 0x297a2d39
#define FRONT_MULTIPLIER 159
#define FRONT_HASH(key) (~(key) / SLOT_SIZE)

/* A return address, three arguments and the siginfo_t come before the context.  */
#define ARCH_RED_ZONE 0
#define ARCH_CONTEXT_OFFSET (16 + 128)

/* glibc keeps versions of its functions from that release; see base/real_libc.c.  */
#define ARCH_HAS_GLIBC_2_0

/* arch_syscall is not inline, so calls.S has a second one for base/sys.h's PROGRAM_SYS.  */
#define ARCH_HAS_PROGRAM_SYSCALL

#define ARCH_DESCRIBES_TLS

#ifndef __ASSEMBLER__

#include "runtime/arch/common.h"
#include "runtime/arch/vdso_action.h"

/* In calls.S, as seven operands leave the compiler no register.  */
__attribute__((visibility("hidden"))) long arch_syscall(long number, long a, long b, long c, long d,
                                                        long e, long f);

static inline uintptr_t arch_thread_pointer(void)
{
    uintptr_t pointer;
    __asm__("mov %%gs:0, %0" : "=r"(pointer));
    return pointer;
}

/* glibc's clone takes the kernel's struct user_desc, and musl's makes one.  */
static inline void *arch_clone_tls(uint32_t room[4], void *thread_pointer)
{
#ifdef __GLIBC__
    const uint32_t all_pages = 0xfffff, usable_32_bit_in_pages = 0x51;
    uint16_t selector;
    __asm__("mov %%gs, %0" : "=r"(selector));
    room[0] = selector >> 3;
    room[1] = (uintptr_t)thread_pointer;
    room[2] = all_pages;
    room[3] = usable_32_bit_in_pages;
    return room;
#else
    (void)room;
    return thread_pointer;
#endif
}

static inline uintptr_t arch_code_address(uintptr_t pointer)
{
    return pointer;
}

static inline void arch_context_moved(ucontext_t *context, uintptr_t distance)
{
    if (context->uc_mcontext.fpregs)
        context->uc_mcontext.fpregs = (void *)((uintptr_t)context->uc_mcontext.fpregs + distance);
}

#endif
#endif
