/* Thread-local variables, without the static TLS that libc reserves so little of for plugins.

   An initial-exec variable anywhere in the runtime would make each plugin that links it take from
   that reserve, or fail to load.  The other models may call malloc, which hooks and handlers must
   not.  So the copy in charge looks each variable up once, at start-up, and keeps its offset from
   the thread pointer.  That holds for all threads only if the loader has put this copy's variables
   in static TLS all the same; process/copies.c finds out.  */
#ifndef RUNTIME_BASE_THREAD_LOCALS_H
#define RUNTIME_BASE_THREAD_LOCALS_H

#include "runtime/base/sys.h"

#pragma GCC visibility push(hidden)

/* Name such a variable only in a call of thread_local_offset.  */
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("global-dynamic")))

static inline intptr_t thread_local_offset(const void *variable)
{
    return (intptr_t)((uintptr_t)variable - arch_thread_pointer());
}

/* The calling thread's variable at OFFSET, or NULL if that is zero.  Async-signal-safe.  */
static inline void *thread_local_at(intptr_t offset)
{
    return offset ? (void *)(arch_thread_pointer() + (uintptr_t)offset) : NULL;
}

/* All but the hooks' own.  Each starts as zero.  */
struct thread_locals {
    unsigned refusals; /* thread/thread_list.c */
};

extern intptr_t thread_locals_offset;

/* NULL in a copy that is not in charge, or has no static TLS.  Async-signal-safe.  */
static inline struct thread_locals *thread_locals(void)
{
    return thread_local_at(thread_locals_offset);
}

/* The same by way of the loader, which may allocate them now.  Calls libc.  */
struct thread_locals *thread_locals_look_up(void);

/* Context: start-up, with static TLS.  */
void thread_locals_init(void);

#pragma GCC visibility pop

#endif
