/* The wall clock: samples of blocked threads, taken from outside so that they never wake.  */
#ifndef RUNTIME_SAMPLE_WAITS_H
#define RUNTIME_SAMPLE_WAITS_H

#include "runtime/base/stopwatch.h"
#include "runtime/sample/stack_tree.h"

/* What the last look saw of one thread.  All zeros before the first.  */
struct waits {
    unsigned epoch;
    uint64_t seen_at_ns;
    uint64_t cpu_ns;
    uint64_t off_cpu_ns; /* not yet charged */
    uint32_t node;       /* where it was blocked, or 0 */
};

struct watched_thread {
    int tid;
    const atomic_bool *ended;
    const struct stopwatch *cpu;
    const struct stopwatch *elapsed;
    struct stack_tree *stacks;
};

/* Look once at THREAD.  Context: the helper thread, holding the control lock.  */
void waits_sample(struct waits *waits, const struct watched_thread *thread);

#endif
