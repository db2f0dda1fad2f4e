/* A perf event that signals a thread after each period of its CPU time, unless the thread is then
   in the kernel.  A mapping keeps it alive, not a descriptor, which the program could see or close.
 */
#ifndef RUNTIME_SAMPLE_PERF_EVENT_H
#define RUNTIME_SAMPLE_PERF_EVENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct perf_event_request {
    int tid;
    int signal;
    uint64_t period_ns;
    unsigned most_signals; /* the last of which has the code POLL_HUP; 0 for no limit */
};

/* False if this kernel sends an event's signal late, when the thread may have begun a system call
   that would fail with EINTR.  Context: start-up.  */
bool perf_event_init(void);

/* Returns 0 or -errno.  It uses a descriptor for a moment.  Both are async-signal-safe.  */
long perf_event_start(void **event, const struct perf_event_request *request);
void perf_event_stop(void *event);

size_t perf_event_page_size(void);

/* Map SIZE bytes of an event that records the context switches of the thread TID, each as a header
   and a time by the monotonic clock.  NULL before Linux 5.13, or on any other failure.  It ends
   when it is unmapped.  */
const void *perf_event_log_switches(int tid, size_t size);

#endif
