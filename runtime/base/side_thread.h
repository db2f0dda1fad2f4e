/* A thread that does one job with a descriptor table of its own, so that the program never
   sees the job's descriptors and cannot close them.  libc does not know of it, and so goes on
   as in a program of one thread if it was one.  It starts with every signal blocked, and may call
   nothing but the runtime.  It borrows its creator's TLS, unless it is given some.  */
#ifndef RUNTIME_BASE_SIDE_THREAD_H
#define RUNTIME_BASE_SIDE_THREAD_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

/* All zeros is idle.  */
struct side_thread {
    _Atomic int tid;      /* the kernel clears it when the thread ends */
    _Atomic int last_tid; /* until the kernel is known to have forgotten it */
    /* OWN_TABLE is false if the kernel refused one, and the job shares the program's.  */
    void (*job)(void *data, bool own_table);
    void *data;
    void *thread_pointer; /* NULL to borrow */
};

/* A thread that runs beside its creator for long needs its own errno and thread-local variables of
   the runtime's.  Put them in MEMORY, which is zeroed, aligned to a page and of that size.  */
size_t side_thread_tls_size(void);
void side_thread_give_tls(struct side_thread *thread, char *memory);

/* Start JOB(DATA) on the stack that ends at STACK_TOP.  Returns 0 or -errno.  Context: THREAD is
   idle, and signals are blocked.  Async-signal-safe.  */
long side_thread_start(struct side_thread *thread, void (*job)(void *data, bool own_table),
                       void *data, void *stack_top);

static inline bool side_thread_is_idle(const struct side_thread *thread)
{
    return thread->tid == 0;
}

/* Wait for the job to be done.  */
void side_thread_wait(struct side_thread *thread);

/* The kernel lists a thread a little longer, with the rights that it had, and meanwhile refuses the
   calls that need a single one.  Wait for the end of that, but for about a second at most.  */
void side_thread_wait_until_gone(struct side_thread *thread);

#endif
