/* The part of arch.h that is the same for every port.  README lists the rest.  */
#ifndef RUNTIME_ARCH_COMMON_H
#define RUNTIME_ARCH_COMMON_H

#include "runtime/arch/go_exit.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

#pragma GCC visibility push(hidden)

/* Add to a count, aligned to 8 bytes, that other threads and signal handlers add to as well.  */
static inline void arch_count_add(uint64_t *count, uint64_t amount)
{
    atomic_fetch_add_explicit((_Atomic uint64_t *)count, amount, memory_order_relaxed);
}

/* Read a count whole while a hook may be adding to it.  */
static inline uint64_t arch_count_read(const uint64_t *count)
{
    return atomic_load_explicit((const _Atomic uint64_t *)count, memory_order_relaxed);
}

/* Call FUNCTION(ARGUMENT) on the stack that ends at TOP.  */
void arch_call_on_stack(void *argument, void (*function)(void *), void *top);

/* The same, saving on that stack the registers that a hook's slow path does not: FUNCTION may call
   into libc.  */
void arch_call_preserving(void *argument, void (*function)(void *), void *top);

/* The call of a signal handler.  SP is the stack pointer at its first instruction.  */
struct arch_handler_call {
    uintptr_t signal;
    uintptr_t info;
    uintptr_t context;
    uintptr_t sp;
    void (*function)(int signal, siginfo_t *info, void *context);
};

/* A signal handler.  It describes its own call to dispatch_prepare, which may change any of it, and
   then jumps to FUNCTION with those arguments and that stack pointer.  */
void arch_dispatch(int signal, siginfo_t *info, void *context);

#ifndef ARCH_DESCRIBES_TLS
/* The argument of libc's clone that gives a thread this THREAD_POINTER.  It may point to ROOM.  */
static inline void *arch_clone_tls(const uint32_t room[4], void *thread_pointer)
{
    (void)room;
    return thread_pointer;
}
#endif

#ifndef ARCH_RESERVES_STACK
/* The stack from BOTTOM to TOP, which no function has claimed, is about to be used.  */
static inline void arch_reserve_stack(uintptr_t bottom, uintptr_t top)
{
    (void)bottom;
    (void)top;
}
#endif

#pragma GCC visibility pop

#endif
