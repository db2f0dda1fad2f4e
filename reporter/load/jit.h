/* The names of the code that a process generated, from its perf-PID.map.  */
#ifndef REPORTER_LOAD_JIT_H
#define REPORTER_LOAD_JIT_H

#include "reporter/load/loader.h"

/* Whether THREAD was sampled in, or called from, code that lies in no object.  */
bool jit_is_seen(const struct companion_thread *thread);

/* A module for the process of IMAGE, to be freed with module_free.  It has no symbols unless there
   is a map that can be this process's; one that cannot earns a note.  */
struct module *jit_module_new(struct loader *loader, struct companion_image image);

#endif
