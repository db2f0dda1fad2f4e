/* Every thread needs a signal stack, for a sample may find it on a coroutine's tiny stack and a
   fault may find its stack used up.  Ours is there whenever the program's is not, and the wrapper
   of sigaltstack hides it.  */
#ifndef RUNTIME_SAMPLE_SIGNAL_STACK_H
#define RUNTIME_SAMPLE_SIGNAL_STACK_H

#include "runtime/thread/thread_record.h"

/* Context: start-up.  */
void signal_stack_init(void);

/* Context: THREAD itself, with signals blocked.  */
void signal_stack_provide(struct thread *thread);

#endif
