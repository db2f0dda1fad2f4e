/* Starting, stopping and writing, from any thread.  Each function takes the control lock, and does
   nothing unless this copy of the runtime is in charge of this process.  Async-signal-safe.  */
#ifndef RUNTIME_PROCESS_CONTROL_H
#define RUNTIME_PROCESS_CONTROL_H

#include "runtime/output/output.h"

/* Start or stop recording.  */
void control_record(bool on);

/* Discard all that has been recorded.  */
void control_reset(void);

/* Write the profile and go on.  Returns 0 or -errno.  */
long control_dump(const char *path, bool unasked);

/* The process is about to exit, exec or die of SIGNAL.  Only after an exit is the profile final. */
void control_end(enum companion_ending ending, int signal);

/* The same at the end of exit.  Unprofiled the process would be gone by now, so a thread that
   crashes meanwhile, as on what a destructor has freed, does not change the status.  */
void control_exit(void);

/* The same for an ending that stops all threads at once: a fatal signal or _exit.  Every signal
   stays blocked afterwards.  */
void control_end_now(enum companion_ending ending, int signal);

/* Start a new profile if the last one is final.  */
void control_reopen(void);

/* Objects have been unloaded, or the one that holds the address LEAVING (unless 0) is about to. */
void control_unloaded(uintptr_t leaving);

/* Context: the child of a fork.  */
void control_after_fork(void);

#endif
