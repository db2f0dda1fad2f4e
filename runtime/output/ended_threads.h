/* The results of threads that are gone.  Each keeps a record of its own until these fill 32 MiB;
   later threads are summed.  Context: the control lock's holder.  */
#ifndef RUNTIME_OUTPUT_ENDED_THREADS_H
#define RUNTIME_OUTPUT_ENDED_THREADS_H

#include "runtime/thread/thread_record.h"

/* Keep the results of THREAD, whose record is about to be freed.  */
void ended_threads_add(struct thread *thread);

bool ended_threads_any(void);

/* Append them all to the companion image OUT.  */
void ended_threads_write(struct buffer *out);

void ended_threads_discard(void);

/* Discard them without freeing anything.  Context: a forked child.  */
void ended_threads_after_fork(void);

#endif
