/* The locks that threads were seen to wait for, by number.  Its size is bounded: once one stack has
   waited for many different locks, further ones share a number.  Context: whoever may look at the
   waits, or keeps looks out.  */
#ifndef RUNTIME_SAMPLE_LOCK_TABLE_H
#define RUNTIME_SAMPLE_LOCK_TABLE_H

#include "gmonfmt/base/buffer.h"
#include "runtime/sample/futex.h"
#include "runtime/unwind/unwind.h"

/* The number of *LOCK, for which STACK waits, or 0 if memory ran out.  If that has to stand for
   unrelated locks, whose holders must not be mixed up, *LOCK forgets where its owner is.  */
uint16_t lock_table_number(struct futex_lock *lock, const struct stack *stack);

/* Put the table into a companion image, after all threads that refer to it.  */
void lock_table_write(struct buffer *out);

/* Context: a reset, which also empties all trees.  */
void lock_table_discard(void);

/* Context: the child of a fork, which abandons the table.  */
void lock_table_after_fork(void);

#endif
