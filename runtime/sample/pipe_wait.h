/* A thread that waits on a pipe may be waiting for another of the run, and not for a device.  */
#ifndef RUNTIME_SAMPLE_PIPE_WAIT_H
#define RUNTIME_SAMPLE_PIPE_WAIT_H

#include <stdbool.h>
#include <stdint.h>

/* Whether the thread TID, blocked in the system call NUMBER with a first ARGUMENT, is reading or
   writing an unnamed pipe.  Async-signal-safe.  */
bool is_pipe_wait(int tid, uint64_t number, uint64_t argument);

#endif
