/* One thread's record, and the memory that holds it.  */
#ifndef RUNTIME_THREAD_THREAD_RECORD_H
#define RUNTIME_THREAD_THREAD_RECORD_H

#include "runtime/base/cpus.h"
#include "runtime/count/counter.h"
#include "runtime/sample/sampler.h"
#include "runtime/sample/waits.h"
#include "runtime/thread/thread_data.h"

struct thread {
    /* Set before the thread is published.  */
    int tid;
    uintptr_t routine;
    void *argument;
    place_t start;
    bool counted; /* among the live threads; the helper thread ends with the last */

    /* Used only by the thread itself.  */
    unsigned destructor_rounds; /* how often our key's destructor has run */
    struct signal_stack signal_stack;

    /* Written by the thread before it sets ENDED.  */
    atomic_bool ended;
    uint64_t end_cpu_ns;
    uint64_t end_at_ns;
    struct companion_ticks end_ticks;
    char end_name[COMPANION_NAME_SIZE];

    /* Guarded by the control lock, once the thread is published.  */
    struct thread *next;
    struct thread **link;
    struct thread *next_ending;
    struct stopwatch cpu;
    struct stopwatch elapsed;
    struct tick_watch ticks;
    struct waits waits;
    atomic_bool vanished; /* a look found it gone without ENDED; WAITS does not change after that */

    /* These keep their memory when the record is used again.  */
    struct thread_data data;
    struct counter counter;
    struct sampler sampler; /* used only by the thread itself */
};

/* A blank record, or NULL.  Both functions are async-signal-safe.  Nobody else may be using the
 * record that is freed.  */
struct thread *thread_record_new(void);
void thread_record_free(struct thread *thread);

/* The calling thread's record, or NULL.  Async-signal-safe.  */
static inline struct thread *thread_current(void)
{
    struct counter *counter = counter_current();
    return counter ? (struct thread *)((char *)counter - offsetof(struct thread, counter)) : NULL;
}

/* The rest is for the control lock's holder.  */

/* Unmap the freed records that are kept for new threads.  */
void thread_record_drop_spares(void);

/* Undo what mlockall did to THREAD's record.  */
void thread_record_unlock(const struct thread *thread);

/* Move the counts in THREAD's arc tables to its data.  IS_LAST says that the thread or the
   recording has ended, as arcs_drain needs.  */
void thread_collect_calls(struct thread *thread, bool is_last);

/* Apply ACTION to THREAD's stopwatches.  NOW is the monotonic clock's reading.  */
void thread_update_clocks(struct thread *thread, enum stopwatch_action action, uint64_t now);

/* THREAD's identity and times, for thread_data_write.  */
struct companion_thread thread_describe(const struct thread *thread);

/* waits_sample and waits_blame for THREAD.  Context: thread_list_sample_waits.  */
bool thread_sample_wait(struct thread *thread, unsigned attempt);
void thread_take_blame(struct thread *thread);

#endif
