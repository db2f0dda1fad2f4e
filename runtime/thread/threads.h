/* The life of a thread's record.  A thread attaches itself without a lock.  As it ends it stops its
   timer but goes on counting, since libc may yet call instrumented code.  Once the kernel no longer
   knows it, another thread moves its results to the archive and frees the record.  */
#ifndef RUNTIME_THREAD_THREADS_H
#define RUNTIME_THREAD_THREADS_H

#include "runtime/thread/thread.h"

/* Calls made before start-up, or by a thread for which no record could be had.  */
extern struct arcs threads_stray_arcs __attribute__((visibility("hidden")));

struct threads_observer {
    /* A counted thread is about to begin (+1) or is ending (-1).  */
    void (*count)(int change);
    /* THREAD is gone, and its record about to be freed.  Context: the control lock's holder.  */
    void (*retired)(struct thread *thread);
};

/* Attach the calling thread, as the first.  Context: start-up.  */
void threads_init(struct threads_observer chosen);

/* Keep only the calling thread, and start it from zero.  Context: a forked child, signals blocked.
 */
void threads_after_fork(void);

/* A record for a thread about to be created, or NULL.  The new thread passes it to threads_attach;
   if there is none after all, the creator passes it to threads_cancel.  */
struct thread *threads_prepare(uintptr_t routine, void *argument);
void threads_attach(struct thread *thread);
void threads_cancel(struct thread *thread);

/* Attach a thread whose creation was not seen.  NULL if memory ran out.  Context: a hook.  */
struct thread *threads_attach_from_hook(void);

/* The calling thread is about to clone one that runs on the same TLS.  */
void threads_share_tls(void);

/* The list of records, oldest first, linked by NEXT.  Context: the control lock's holder.  */
struct thread *threads_first(void);

#endif
