/* How much of a thread's time off the CPU it spent ready to run, and why.  Context: as for
   waits_sample.  */
#ifndef RUNTIME_SAMPLE_RUN_QUEUE_H
#define RUNTIME_SAMPLE_RUN_QUEUE_H

#include <stdbool.h>
#include <stdint.h>

enum thread_state {
    THREAD_RUNNING,
    THREAD_ASLEEP,
    /* These two wait for a CPU.  */
    THREAD_WOKEN,
    THREAD_PREEMPTED
};

/* What the kernel last said of one thread.  */
struct run_queue_reading {
    enum thread_state state;
    uint64_t delay_ns; /* in the run queue, up to the last time that the thread got a CPU */
    uint64_t sleeps, preemptions;
};

/* All zeros for a thread that has just begun.  */
struct run_queue {
    struct run_queue_reading last;
    uint64_t prepaid_ns; /* known to be ready, and not in the kernel's figure yet */
    uint64_t wake_ns;    /* what a wake-up usually takes; 0 if unknown */
};

struct ready_time {
    uint64_t woken_ns; /* between the end of a wait and getting a CPU */
    uint64_t preempted_ns;
};

/* The time that thread TID has spent in the run queue, up to the last time that it got a CPU.  0
   where the kernel keeps no such figure.  */
uint64_t run_queue_delay_ns(int tid);

/* Count from now on, and not from the birth of thread TID.  */
void run_queue_begin(struct run_queue *queue, int tid);

/* The time that thread TID was ready since the last call, in which it was off the CPU for
   OFF_CPU_NS.  A wake-up may reach further back than that.  IS_BLOCKED says that it was just seen
   in a wait, and HAS_WAIT_FRAMES that its stack looks like that of a wait.  */
struct ready_time run_queue_take(struct run_queue *queue, int tid, uint64_t off_cpu_ns,
                                 bool is_blocked, bool has_wait_frames);

/* NS of the time just taken came after the look, and belong to the next.  */
void run_queue_give_back(struct run_queue *queue, uint64_t ns);

#endif
