/* All that the process has recorded: its clocks and losses, and its threads, live and ended.
   Context: the control lock's holder.  */
#ifndef RUNTIME_OUTPUT_RESULTS_H
#define RUNTIME_OUTPUT_RESULTS_H

#include "gmonfmt/companion/companion.h"

/* Start or stop the process's and all threads' stopwatches.  */
void results_run_clocks(bool running);

/* Discard everything, and set the stopwatches to zero.  */
void results_reset(void);

/* Move the counts in all arc tables to the threads' data, while their addresses still mean the same
   objects, and take the digests of those.  */
void results_collect_calls(void);

/* Whether so little has happened that a child about to exec need leave no files.  */
bool results_are_trivial(void);

/* Whether there is no call, and less than a millisecond.  */
bool results_are_empty(void);

/* Write a companion image, all but companion_finish, into the empty buffer OUT.  With
   ENDING_EXIT, counting must be switched off and stay so until results_reset.  */
void results_write(struct buffer *out, enum companion_ending ending, int signal);

/* Note CPU time that the runtime's own thread used.  */
void results_add_runtime_ns(uint64_t ns);

/* Context: start-up.  */
void results_init(void);

/* Context: the child of a fork.  */
void results_after_fork(void);

#endif
