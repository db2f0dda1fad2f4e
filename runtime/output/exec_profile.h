/* The profile that this same process wrote before an exec.  */
#ifndef RUNTIME_OUTPUT_EXEC_PROFILE_H
#define RUNTIME_OUTPUT_EXEC_PROFILE_H

/* If such a profile is at PATH, move it to PATH.exec1 or the next free name, and say so.  Context:
   the control lock's holder, before this program first writes to PATH.  */
void exec_profile_move_aside(const char *path);

/* Context: start-up.  */
void exec_profile_init(void);

#endif
