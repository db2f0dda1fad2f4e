/* One thread's record, and the memory that holds it.  */
#ifndef RUNTIME_THREAD_THREAD_RECORD_H
#define RUNTIME_THREAD_THREAD_RECORD_H

#include "runtime/base/stopwatch.h"
#include "runtime/count/arcs.h"
#include "runtime/sample/stack_tree.h"

#include <signal.h>

/* The thread's own, and its sample handler's.  */
struct thread_sampler {
    bool has_timer;
    int timer;
    void *event; /* the mapping that keeps a perf event alive */
    unsigned epoch;
    uint64_t seen_ns;   /* the CPU clock at the end of the last sample */
    uint64_t cost_ns;   /* of the last sample */
    uint64_t debt_ns;   /* time in the kernel, which a perf event does not see */
    uint64_t kernel_ns; /* sys_kernel_ticks_ns at the timer's last sample */
};

/* The control lock's: what the wall clock last saw of the thread.  */
struct thread_waits {
    unsigned epoch;
    uint64_t seen_at_ns;
    uint64_t cpu_ns;
    uint64_t off_cpu_ns; /* not yet charged */
    uint32_t node;       /* where it was blocked, or 0 */
};

struct thread {
    /* Set before the thread is published.  */
    int tid;
    uintptr_t routine;
    void *argument;
    place_t start;
    bool counted; /* keeps the helper thread alive */

    /* The thread's own.  */
    bool shares_tls; /* with threads made by clone, so all of them count by atomic adds */
    unsigned destructor_rounds;
    stack_t tiny_signal_stack; /* the program's, where ours stands in for it */
    struct thread_sampler sampler;

    /* Written by the thread before it sets ENDED.  */
    atomic_bool ended;
    uint64_t end_cpu_ns;
    uint64_t end_at_ns;
    char end_name[COMPANION_NAME_SIZE];

    /* The control lock's, once published.  */
    struct thread *next;
    struct thread **link;
    struct thread *next_ending;
    struct stopwatch cpu;
    struct stopwatch elapsed;
    struct thread_waits waits;

    struct arcs arcs;

    /* These two keep their memory when the record is used again.  */
    struct hash_table calls; /* struct companion_arc; the control lock's */
    struct stack_tree tree;

    uintptr_t entered[ENTERED_SIZE];
};

/* A blank record, or NULL.  Both functions are lock-free and async-signal-safe.  */
struct thread *thread_record_new(void);
void thread_record_free(struct thread *thread);

/* Where the kernel puts this thread's signal frames, unless the program has a stack for them.  */
stack_t thread_signal_stack(const struct thread *thread);

/* Whether the caller runs on that stack, with as much room left as the work stack has.  */
bool thread_is_on_signal_stack(const struct thread *thread);

/* The top of a stack for the thread to use while it has all signals blocked.  */
void *thread_work_stack(struct thread *thread);

#endif
