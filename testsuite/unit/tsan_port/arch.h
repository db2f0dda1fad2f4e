/* The machine's own port, with system calls routed through races.c, so that ThreadSanitizer learns
   what the kernel guarantees.  */
#ifndef TSAN_PORT_ARCH_H
#define TSAN_PORT_ARCH_H

#define arch_syscall arch_real_syscall
#include_next "arch.h"
#undef arch_syscall

#include <limits.h>
#include <pthread.h>

/* ThreadSanitizer forgets a thread in the last round of key destructors.  */
#undef PTHREAD_DESTRUCTOR_ITERATIONS
#define PTHREAD_DESTRUCTOR_ITERATIONS 2

long arch_syscall(long number, long a, long b, long c, long d, long e, long f);

#endif
