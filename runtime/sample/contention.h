/* The locks that one look finds threads waiting for, until that time is blamed on their holders.
   Context: as for waits_sample.  */
#ifndef RUNTIME_SAMPLE_CONTENTION_H
#define RUNTIME_SAMPLE_CONTENTION_H

#include "runtime/sample/stack_tree.h"

/* The thread whose tree is WAITER has been charged NS for LOCK, which has NUMBER.  */
void contention_add(struct futex_lock lock, uint32_t number, uint64_t ns,
                    struct stack_tree *waiter);

/* Read the locks' owners, once all threads have been looked at.  True if any has one.  */
bool contention_find_holders(void);

bool contention_has_holder(int tid);

/* Blame the thread TID, whose tree is HOLDER, for the locks that it holds.  NODE is where it was
   blocked all through contention_find_holders, or 0.  AWAITED is the address of the lock that it
   was last seen waiting for, or 0: the kernel may have handed that over, but it is not in use.  */
void contention_blame(int tid, struct stack_tree *holder, uint32_t node, uintptr_t awaited);

/* End the look.  Locks held by readers or by other processes have an unknown holder.  */
void contention_end(void);

/* Context: the child of a fork.  */
void contention_after_fork(void);

#endif
