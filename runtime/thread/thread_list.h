/* The list of threads, and how a thread joins and leaves it.  A thread attaches itself without a
   lock.  As it ends it stops its sampler but goes on counting, since libc may yet call instrumented
   code.  Once the kernel no longer knows it, another thread keeps its results and frees the record.
 */
#ifndef RUNTIME_THREAD_THREAD_LIST_H
#define RUNTIME_THREAD_THREAD_LIST_H

#include "runtime/thread/thread_record.h"

struct thread_list_observer {
    /* A counted thread is about to begin (+1) or is ending (-1).  */
    void (*count_changed)(int change);
    /* THREAD is gone, and its record about to be freed.  Context: the control lock's holder.  */
    void (*retired)(struct thread *thread);
};

/* Attach the calling thread, as the first.  Context: start-up.  */
void thread_list_init(struct thread_list_observer chosen);

/* The calling thread's sampler, or NULL: for sampler_init.  */
struct sampler *thread_current_sampler(void);

/* Keep only the calling thread, and start it from zero.  Context: a forked child, signals blocked.
 */
void thread_list_after_fork(void);

/* A record for a thread about to be created, or NULL.  The new thread passes it to thread_attach;
   if there is none after all, the creator passes it to thread_cancel.  */
struct thread *thread_prepare(uintptr_t routine, void *argument);
void thread_attach(struct thread *thread);
void thread_cancel(struct thread *thread);

/* The calling thread is about to clone one that runs on the same TLS.  */
void thread_share_tls(void);

/* Wait until the side threads that were opening perf events are gone.  */
void thread_list_await_openers(void);

/* The list of records, oldest first, linked by NEXT.  Context: the control lock's holder.  */
struct thread *thread_list_first(void);

/* waits_sample for every thread; true if any needs another try.  Context: the one thread that looks
   at waits, which needs no control lock.  */
bool thread_list_sample_waits(unsigned attempt);

/* Keep that thread out, while changing the list, the stopwatches or the epoch.  The pair may nest.
   Context: the control lock's holder.  */
void thread_list_hold_looks(void);
void thread_list_allow_looks(void);

#endif
