/* Which threads moved in step with the kernel's tick, so that its samples of them cannot be
   trusted. runtime/sample/lock_step.h gathers the evidence.  */
#ifndef REPORTER_LOAD_LOCK_STEP_H
#define REPORTER_LOAD_LOCK_STEP_H

#include "reporter/load/load_thread.h"

/* Judge THREAD, whose nodes weigh NODE_NS, and set how its PART and its PROCESS were sampled. */
void lock_step_judge(struct run *run, const struct companion_thread *thread,
                     const uint64_t *node_ns, struct part *part, struct part *process);

/* Judge the short threads of PROCESS together, as each has too few ticks to tell.  Context: after
   its last thread.  */
void lock_step_judge_short(struct run *run, struct part *process);

/* Add the note on the threads that were found to be in step, if there are any.  */
void lock_step_note(const struct loader *loader);

#endif
