/* A forked child cannot know in which directory the first process will end, so it writes to the one
   that was current at start-up.  If the first process ends in another, it takes the finished
   profiles of its descendants along.  Async-signal-safe.  */
#ifndef RUNTIME_OUTPUT_CHILD_PROFILES_H
#define RUNTIME_OUTPUT_CHILD_PROFILES_H

/* Context: any thread, about to fork.  */
void child_profiles_before_fork(void);

/* This child has written its last profile to the start-up directory.  */
void child_profiles_add(void);

/* Move those profiles to the current directory.  */
void child_profiles_gather(void);

#endif
