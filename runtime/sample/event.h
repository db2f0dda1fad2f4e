/* A perf event that signals the calling thread after each period of its time in user mode.  It is
   held by a mapping and not by a descriptor, which the program could see or close.  */
#ifndef RUNTIME_SAMPLE_EVENT_H
#define RUNTIME_SAMPLE_EVENT_H

#include <stdint.h>

/* Returns 0 or -errno.  Async-signal-safe after the first call.  */
long event_open(void **event, uint64_t period_ns, int signal);

void event_close(void *event);

#endif
