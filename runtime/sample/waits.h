/* The wall clock: samples of threads that are off the CPU, taken from outside so that they never
   wake.  */
#ifndef RUNTIME_SAMPLE_WAITS_H
#define RUNTIME_SAMPLE_WAITS_H

#include "runtime/base/stopwatch.h"
#include "runtime/sample/run_queue.h"
#include "runtime/sample/sleeps.h"
#include "runtime/sample/wait_sites.h"

/* What the last look saw of one thread.  All zeros before the first.  */
struct waits {
    unsigned epoch;
    uint32_t node; /* where it was blocked, or 0 */
    uint64_t seen_at_ns;
    uint64_t gap_ns; /* since the look before */
    uint64_t cpu_ns;
    uint64_t off_cpu_ns;    /* not yet charged */
    uintptr_t outermost_sp; /* of its last whole stack */
    bool undecided;
    bool is_gone; /* it ended without telling us */

    /* With NODE: the thread's CPU clock there, and what it waits for.  */
    uint64_t blocked_cpu_ns;
    struct futex_lock lock;
    uint16_t lock_number;
    bool is_woken;           /* it was already in line for a CPU when it was found there */
    bool is_in_unknown_wait; /* without NODE: it was woken from one that no look has met */

    uint32_t last_node;     /* of the latest wait, which may be over */
    uint32_t last_node_age; /* in looks since then */
    uint32_t woken_node;    /* of the latest wait that it was found woken from, or 0 */
    uint64_t assumed_ns;    /* charged to it only because the thread had not run again */
    uint64_t unasked_ns;    /* off the CPU since QUEUE was last read */
    uint64_t first_gap_ns;  /* before the look that found it */
    struct run_queue queue;
    struct off_cpu off_cpu;
    struct wait_sites sites;

    /* Once the thread has a log, that measures its time in place of QUEUE and OFF_CPU_NS.  */
    struct sleeps sleeps;
    uint64_t sleep_start_ns; /* with NODE */
    uint64_t log_tried_at;   /* how often it had slept by then; 0 if never */
};

struct watched_thread {
    int tid;
    const atomic_bool *ended;
    const struct stopwatch *cpu;
    const struct stopwatch *elapsed;
    struct stack_tree *stacks;
};

/* A thread that was just woken, perhaps by the very interrupt that woke us, cannot be seen in its
   wait any more.  If it waits again at once, that wait stands in.  So a look has several tries,
   with a pause between them in which such threads can run.  */
enum {
    WAITS_TRIES = 4,
    WAITS_PAUSE_NS = 20000
};

/* Make try number ATTEMPT, from 0, of a look at THREAD.  True if it needs another.  Context: the
   one thread that looks, while no thread is freed and no recording starts, stops or is reset.  */
bool waits_sample(struct waits *waits, const struct watched_thread *thread, unsigned attempt);

/* Blame THREAD for the contended locks that it holds.  Context: the same, after
   contention_find_holders.  */
void waits_blame(const struct waits *waits, const struct watched_thread *thread);

/* Context: once no look can reach the thread.  */
void waits_fini(struct waits *waits);

#endif
