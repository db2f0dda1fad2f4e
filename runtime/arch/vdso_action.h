/* For arch.h: the kernel's struct sigaction on ports where it has a restorer field that can stay
   empty, as the kernel supplies a restorer that unwinders recognise.  */
#ifndef RUNTIME_ARCH_VDSO_ACTION_H
#define RUNTIME_ARCH_VDSO_ACTION_H

#include <stdint.h>

struct __attribute__((packed, aligned(sizeof(long)))) arch_sigaction {
    uintptr_t handler;
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
};

static inline void arch_set_restorer(struct arch_sigaction *action)
{
    (void)action;
}

#endif
