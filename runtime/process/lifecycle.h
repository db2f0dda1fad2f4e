/* Start-up, fork and exit, for the copy of the runtime that is in charge.  */
#ifndef RUNTIME_PROCESS_LIFECYCLE_H
#define RUNTIME_PROCESS_LIFECYCLE_H

#include <stdbool.h>
#include <stdint.h>

/* Without static TLS, calls are counted all together, and no thread is sampled.  */
void lifecycle_begin(bool has_static_tls);

/* Context: the constructor, by when a -pg start file has passed _mcleanup to atexit.  */
void lifecycle_watch_for_exit(void);

/* The process is about to exit, and nothing more of the program is to run, as in _exit.
   Async-signal-safe.  */
void lifecycle_end_now(void);

/* The process is about to call exec.  Async-signal-safe.  */
void lifecycle_before_exec(void);

/* Start a profile of its own in a child that has just been forked.  Async-signal-safe.  */
void lifecycle_after_fork(void);

/* The same if this is a child that was forked behind libc's back, and has none yet.  Context: any,
   even a hook.  */
void lifecycle_notice_fork(void);

/* _mcleanup: write the profile and stop, unless exit is the caller and destructors are to come.  */
void lifecycle_cleanup(uintptr_t return_address);

/* Context: the destructor.  */
void lifecycle_end_after_destructors(void);

#endif
