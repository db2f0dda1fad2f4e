/* A perf event that signals the calling thread after each period of its time in user mode.  It is
   held by a mapping and not by a descriptor, which the program could see or close.  */
#ifndef RUNTIME_SAMPLE_PERF_EVENT_H
#define RUNTIME_SAMPLE_PERF_EVENT_H

#include <stdint.h>

/* Returns 0 or -errno.  Async-signal-safe after the first call.  */
long perf_event_start(void **event, uint64_t period_ns, int signal);

void perf_event_stop(void *event);

#endif
