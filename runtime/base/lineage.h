/* Which run this process belongs to, and where it stands in it.  See "Runs" in ../README.  */
#ifndef RUNTIME_BASE_LINEAGE_H
#define RUNTIME_BASE_LINEAGE_H

#include "gmonfmt/companion/companion.h"

struct lineage {
    uint32_t run;
    int parent_pid;
    /* One moment on two clocks, which ties the timelines of all processes together.  */
    uint64_t start_ns, start_monotonic_ns;
    /* A profiled ancestor, from before an exec, works in this directory and will write there.  */
    bool beside_ancestor;
};

extern struct lineage lineage;

/* Context: start-up, after settings_init.  */
void lineage_init(void);

/* Context: the child of a fork by PARENT_PID.  */
void lineage_after_fork(int parent_pid);

/* Let the programs that this process starts find its run.  It takes a timer, so the sampler should
   have had its own first.  Context: once in each process.  */
void lineage_announce(void);

/* Fill in PROCESS's run, parent, start and birth.  Async-signal-safe; may use a descriptor.  */
void lineage_describe(struct companion_process *process);

#endif
