/* Whether a system call is safe to try under a seccomp filter that filters.h has not seen, such as
   one that came with the process.  It may answer by killing the process, and the kernel does not
   tell for which calls.  Everything here is async-signal-safe.  */
#ifndef RUNTIME_BASE_SECCOMP_H
#define RUNTIME_BASE_SECCOMP_H

#include <stdbool.h>

/* Whether the calling thread is under any filter.  */
bool seccomp_is_active(void);

/* A number that changes when the calling thread comes under one more filter.  Before Linux 5.9 it
   changes only with the first filter that is installed without privilege.  Uses a descriptor for a
   moment, and 2 KiB of stack.  */
unsigned seccomp_generation(void);

/* The same with no descriptor, and as on those older kernels.  */
unsigned seccomp_confinement(void);

/* Call TRIAL in a child process, of which the program sees nothing.  Returns its result, which is
   from 0 to 255, or -1 if the child was killed or could not be made.  Context: signals blocked.  */
int seccomp_try(int (*trial)(void));

/* If the process came with a filter, find out which of the calls that the runtime can do without it
   kills for, so that SYS does not make them.  Context: start-up.  */
void seccomp_init(void);

#endif
