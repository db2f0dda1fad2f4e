/* A Go program ends by a system call of its own, past libc, its exit handlers and our wrappers.  */
#ifndef RUNTIME_PROCESS_GO_PROGRAM_H
#define RUNTIME_PROCESS_GO_PROGRAM_H

#include <stdbool.h>

/* Whether this is a Go program that was linked without libc.  It takes over the thread pointer, so
   the runtime must stay out.  Context: start-up, after objects_init.  */
bool go_program_lacks_libc(void);

/* In a Go program, have its exit call EXIT_NOW instead, or else say that it will leave no profile.
   Context: start-up.  */
void go_program_catch_exit(void (*exit_now)(int status));

#endif
