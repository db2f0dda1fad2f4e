/* What has been recorded, in the companion's terms: the live threads' and, in the archive, the
   ended ones'.  Context: the control lock's holder.  */
#ifndef RUNTIME_OUTPUT_RESULTS_H
#define RUNTIME_OUTPUT_RESULTS_H

#include "runtime/thread/thread_record.h"

/* Start or stop the clocks, or discard everything.  */
void results_press(enum stopwatch_action action);

/* Turn the addresses in all arc tables into places, while they still mean the same objects.  */
void results_settle(void);

/* Keep the results of THREAD, which is gone.  */
void results_archive(struct thread *thread);

/* Whether so little has happened that a child about to exec need leave no profile.  */
bool results_are_trivial(void);

/* Write a companion image, all but companion_finish, into the empty buffer OUT.  */
void results_write(struct buffer *out, enum companion_ending ending, int signal);

/* Note CPU time that the runtime's own thread used.  */
void results_add_runtime_ns(uint64_t ns);

/* Context: start-up.  */
void results_init(void);

/* Context: the child of a fork.  */
void results_after_fork(void);

#endif
