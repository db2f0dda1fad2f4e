/* Samples on the kernel's tick, by a POSIX timer.  They need no privilege, and see time in the
   kernel. The timer's clock counts the ticks that find the thread running, so each of them gives a
   signal and stands for one tick, however long ago the last one was.  All of it is
   async-signal-safe.  */
#ifndef RUNTIME_SAMPLE_TICK_SOURCE_H
#define RUNTIME_SAMPLE_TICK_SOURCE_H

#include <stdbool.h>
#include <stdint.h>

struct tick_source {
    bool running;
    int timer;
    /* The thread's ticks so far, as time.  */
    uint64_t all_ns;
    uint64_t user_ns;
};

/* The ticks that one signal stands for.  There are several after a long system call, or if the
   signal was blocked.  */
struct ticks {
    uint64_t all_ns;
    uint64_t kernel_ns; /* those that found the thread in the kernel */
};

/* Context: start-up.  */
void tick_source_init(void);

/* False on a kernel where a signal for a tick inside a system call would fail that call with EINTR.
   There only ticks in user mode give a signal.  */
bool tick_source_samples_kernel(void);

/* Whether the program's seccomp filters let a timer be started.  */
bool tick_source_is_allowed(void);

/* The time between ticks.  */
uint64_t tick_source_period_ns(void);

/* Send SIGNAL to the calling thread, TID.  False if there is no timer to be had.  */
bool tick_source_start(struct tick_source *source, int tid, int signal, uint64_t tick_ns);

/* Pass over the calling thread's ticks so far.  SOURCE is all zeros.  */
void tick_source_skip(struct tick_source *source);

/* The calling thread's ticks since the last call.  */
struct ticks tick_source_take(struct tick_source *source);

void tick_source_stop(struct tick_source *source);

#endif
