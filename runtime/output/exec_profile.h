/* The profile that this same process wrote before an exec.  */
#ifndef RUNTIME_OUTPUT_EXEC_PROFILE_H
#define RUNTIME_OUTPUT_EXEC_PROFILE_H

/* If such a profile is at PATH, move it to PATH.exec1 or the next free name.  Returns that number,
   0 if there is none to move, or -errno.  Context: the control lock's holder, before this program
   first writes to PATH.  */
long exec_profile_move_aside(const char *path);

/* Tell the user of that RESULT.  */
void exec_profile_mention(const char *path, long result);

/* Context: start-up.  */
void exec_profile_init(void);

#endif
