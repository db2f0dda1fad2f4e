/* The runtime's own threads: one samples waits for the wall clock, and one writes snapshots for
   MCOUNTMT_FLUSH and MCOUNTMT_DUMP_SIGNAL.  They run while any counted thread does, and so never
   keep a process alive.  */
#ifndef RUNTIME_PROCESS_HELPER_THREAD_H
#define RUNTIME_PROCESS_HELPER_THREAD_H

#include <stdbool.h>
#include <sys/types.h>

/* A counted thread is about to begin (+1) or is ending (-1).  Calls libc.  */
void helper_count_thread(int change);

/* Call FORK_FUNCTION.  The child's helper starts only after all fork handlers have run, since one
   of them may be what unlocks the allocator.  */
pid_t helper_around_fork(pid_t (*fork_function)(void));

/* Have the profile written soon.  Async-signal-safe.  */
void helper_ask_for_dump(void);

/* Whether the dump signal is the runtime's to handle.  Async-signal-safe.  */
void helper_take_dump_signal(bool take);

/* Context: the child of a fork, before any thread is counted.  */
void helper_after_fork(void);

#endif
