/* The CPUs that the process may use, and how the kernel splits the time that it spends on them.  */
#ifndef RUNTIME_BASE_CPUS_H
#define RUNTIME_BASE_CPUS_H

#include "gmonfmt/companion/companion.h"
#include "runtime/base/stopwatch.h"

/* Count the CPUs that thread TID may run on among the process's.  Async-signal-safe.  */
void cpus_add_thread(int tid);

/* Those CPUs, and the cgroup's quota.  Context: the control lock's holder; uses a descriptor.  */
struct companion_cpus cpus_describe(void);

/* Context: the child of a fork.  */
void cpus_after_fork(void);

/* The ticks of thread TID so far, or with 0 of the process.  Async-signal-safe.  */
struct companion_ticks cpus_read_ticks(int tid);

struct tick_watch {
    struct stopwatch user, system;
};

void tick_watch_update(struct tick_watch *watch, enum stopwatch_action action,
                       struct companion_ticks now);
struct companion_ticks tick_watch_read(const struct tick_watch *watch, struct companion_ticks now);

#endif
