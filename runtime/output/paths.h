/* The name of this process's profile; mcountmt(7) has the rules.  Async-signal-safe.  */
#ifndef RUNTIME_OUTPUT_PATHS_H
#define RUNTIME_OUTPUT_PATHS_H

#include "runtime/base/text.h"

/* What sets a process's profile apart from those of the rest of its run.  */
struct process_name {
    int pid;
    bool forked;
};

struct process_name paths_own_name(void);

/* Put into NAME the profile's path, without the directory that a relative one starts from.  */
void paths_name(struct text *name, struct process_name process);

/* The same, starting from the directory that was current at start-up.  */
void paths_in_start_directory(struct text *path, struct process_name process);

/* Whether the first process's profile goes to the directory that is current at its end.  */
bool paths_follow_directory(void);

/* Put into PATH where the profile should go, and into SPARE where it may go if that fails.  SPARE
   stays empty if there is no such place.  Returns whether PATH leads to the same file as that of
   paths_in_start_directory.  */
bool paths_choose(struct text *path, struct text *spare);

/* Context: the child of a fork.  */
void paths_after_fork(void);

#endif
