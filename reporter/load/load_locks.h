/* The locks that one process's threads waited for and held.  */
#ifndef REPORTER_LOAD_LOAD_LOCKS_H
#define REPORTER_LOAD_LOAD_LOCKS_H

#include "reporter/load/load_thread.h"

/* Add to RECORD what THREAD's frames had to do with locks, and set the lock of each of its LOADED
   nodes.  Not every futex is a lock: that goes by what the runtime saw of it, and by the names on
   the stack.  WHOLE is THREAD before it was cut to --from and --to.  */
void load_locks(struct run *run, struct record *record, const struct companion_thread *thread,
                const struct companion_thread *whole, struct loaded_node *loaded);

/* THREAD is left out of the profile, so the locks that it held had an unknown holder.  */
void load_unknown_holder(struct run *run, struct record *record,
                         const struct companion_thread *thread);

#endif
