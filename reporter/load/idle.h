/* Threads that only wait for something to do.  A server has many, and on the wall clock each would
   weigh as much as one that never stops working.  */
#ifndef REPORTER_LOAD_IDLE_H
#define REPORTER_LOAD_IDLE_H

#include "reporter/load/load_thread.h"

/* Decide whether THREAD is idle, once its nodes are LOADED with their locks, and say so in its
   PART.  With LOAD_IDLE_APART the loader notes its waits.  */
void idle_judge(struct run *run, struct part *part, const struct companion_thread *thread,
                const struct loaded_node *loaded);

/* Move the waits that were noted from the profile's whole to its idle part, if they would bury the
   rest.  Context: all is loaded, and the processes are still in the order read.  */
void idle_set_apart(struct loader *loader);

#endif
