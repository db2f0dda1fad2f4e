/* System calls that bypass libc: they leave errno and the vector registers alone, are no
   cancellation points, need no relocation or TLS, and cannot be interposed.  */
#ifndef RUNTIME_SYS_H
#define RUNTIME_SYS_H

#include "arch.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>

/* SYS(name, up to six arguments) gives the kernel's result: -errno on failure.  */
#define SYS(...) SYS_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define SYS_PADDED(name, a, b, c, d, e, f, ...)                                                    \
    arch_syscall(SYS_##name, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

static inline bool sys_failed(long result)
{
    return (unsigned long)result > -4096UL;
}

#endif
