/* The control lock guards the list of threads, their results and the output files.  Hooks and the
   sample handler never take it.  Its holder has every signal blocked and works on a stack of the
   runtime's, so it cannot be interrupted, cancelled or short of stack, and it calls no code of the
   program's or libc's.  Everything here is async-signal-safe.  */
#ifndef RUNTIME_BASE_LOCK_H
#define RUNTIME_BASE_LOCK_H

#include <stdbool.h>

enum lock_manner {
    LOCK_WAIT,
    LOCK_IF_FREE,
    /* For a thread about to die of a signal.  It gives up after ten seconds, and afterwards holds
       other threads back for a second, so that none of them ends the process its own way.  */
    LOCK_LAST
};

/* Call WORK(DATA) under the lock.  False if the lock was not to be had.  */
bool lock_run(enum lock_manner manner, void (*work)(void *data), void *data);

/* Context: the child of a fork, where the holder no longer exists.  */
void lock_after_fork(void);

#endif
