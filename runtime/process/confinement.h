/* Getting ready for a seccomp filter that the program installs.  base/filters.h keeps the runtime
   from making a forbidden call.  This gives up, while there is still time, whatever cannot do
   without one: samples, the handlers of fatal signals, its own files, or the whole profile.  */
#ifndef RUNTIME_PROCESS_CONFINEMENT_H
#define RUNTIME_PROCESS_CONFINEMENT_H

#include <stdbool.h>
#include <stdint.h>

/* The calling thread is about to install the struct sock_fprog at PROGRAM, which need not be a
   valid address, for itself or for ALL_THREADS.  */
void confinement_before_filter(uintptr_t program, bool all_threads);

/* The same for strict mode.  */
void confinement_before_strict_mode(void);

#endif
