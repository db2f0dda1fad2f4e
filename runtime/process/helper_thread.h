/* The runtime's own threads: one samples waits for the wall clock, and one writes snapshots for
   MCOUNTMT_FLUSH and MCOUNTMT_DUMP_SIGNAL.  They run while any counted thread does, and so never
   keep a process alive.  They are side threads, so libc takes no lock on their account.  All of
   this is async-signal-safe.  */
#ifndef RUNTIME_PROCESS_HELPER_THREAD_H
#define RUNTIME_PROCESS_HELPER_THREAD_H

#include <stdbool.h>

/* A counted thread is about to begin (+1) or is ending (-1).  */
void helper_count_thread(int difference);

/* Replace the helpers by new ones, which have the calling thread's rights and namespaces.  */
void helper_restart(void);

/* If the helpers are the only other threads, end them until helper_restart, and return true.  */
bool helper_leave_thread_alone(void);

/* End them for good.  The first returns whether there were any; the second reports the loss.  */
bool helper_stop(void);
void helper_give_up(const char *cause);

/* Have the profile written soon.  */
void helper_ask_for_dump(void);

/* Whether the dump signal is the runtime's to handle.  */
void helper_take_dump_signal(bool take);

/* Context: the child of a fork, before any thread is counted.  */
void helper_after_fork(void);

#endif
