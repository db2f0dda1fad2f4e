/* A system call that neither libc nor the runtime sees, on x86.  */
#ifndef RAW_CALL_H
#define RAW_CALL_H

#include "workload.h"

#include <sys/syscall.h>

static inline UNPROFILED long raw_call(long number, long a, long b, long c)
{
#ifdef __x86_64__
    __asm__ volatile("syscall" : "+a"(number) : "D"(a), "S"(b), "d"(c) : "rcx", "r11", "memory");
#else
    __asm__ volatile("int $0x80" : "+a"(number) : "b"(a), "c"(b), "d"(c) : "memory");
#endif
    return number;
}

#endif
