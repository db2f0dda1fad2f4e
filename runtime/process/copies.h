/* The executable, its libraries and a preloaded library may each hold a copy of the runtime.  One
   takes charge; the others forward their hooks and functions to it.  */
#ifndef RUNTIME_PROCESS_COPIES_H
#define RUNTIME_PROCESS_COPIES_H

#include "runtime/count/arcs.h"

/* How copies call each other.  They may be of different releases, so add only at the end.  */
struct copy {
    size_t size;
    /* Settle which copy is in charge, if that is still open, and return it.  */
    const struct copy *(*start)(void);
    /* The copy in charge if that is settled for this one, else NULL.  */
    const struct copy *(*leader)(void);
    void (*const *hooks)(void);
    void (*add_arc)(void *unused, const struct raw_arc *arc);
    void (*object_loaded)(void);
    void (*object_leaving)(uintptr_t address);
    void (*record)(bool on);
    void (*reset)(void);
    long (*dump)(const char *path);
    void (*reopen)(void);
    void (*cleanup)(uintptr_t return_address);
};

/* The copy in charge, which this call starts if need be.  Calls libc the first time.  */
const struct copy *copies_start(void);

#endif
