/* Holding the other threads while the process ends.  Unprofiled they would be gone at once, so they
   must not run on while the profile is written.  Each gets libc's private signal, which no program
   blocks, and sleeps in its handler.  All of this is async-signal-safe.  */
#ifndef RUNTIME_THREAD_HOLD_H
#define RUNTIME_THREAD_HOLD_H

/* Let the other threads run on, but have those that would end the process sleep in hold_wait.  */
void hold_endings(void);

/* Stop every other thread before its next instruction of the program's.  */
void hold_others(void);

/* The process is about to end.  If it lives on after all, the threads go on a little later.  */
void hold_finish(void);

/* Sleep as long as another thread holds the rest.  */
void hold_wait(void);

/* The caller has sent SIGNAL, whose handler calls hold_others, to the thread TID, or to the process
   if that is 0.  Return only if no thread is on its way into that handler.  */
void hold_after_sending(int signal, int tid);

/* Wait until each other thread has been outside the runtime's work, which blocks all signals.  No
   thread is disturbed.  Gives up after two seconds, or at once without /proc.  */
void hold_until_runtime_is_left(void);

/* Context: the child of a fork.  */
void hold_after_fork(void);

#endif
