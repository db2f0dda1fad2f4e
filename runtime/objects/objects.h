/* The executable, libraries and plugins that are or were loaded.  Nothing here waits, faults or
   calls into libc, except where it says so.  */
#ifndef RUNTIME_OBJECTS_OBJECTS_H
#define RUNTIME_OBJECTS_OBJECTS_H

#include "gmonfmt/companion/companion.h"

/* Context: start-up, once; calls libc.  */
void objects_init(void);

/* Context: the child of a fork, which another thread may have interrupted in any function here.  */
void objects_after_fork(void);

/* Learn of objects loaded since the last look.  A newcomer that overlaps an object not yet
   forgotten takes over its addresses, which counts as a loss.  Context: any thread;
   async-signal-safe.  */
void objects_discover(void);

/* Whether a known object has left the process.  Context: the control lock's holder.  */
bool objects_any_unloaded(void);

/* Release the addresses of the objects that have left, and of the one holding the address LEAVING
   (unless 0), which is about to.  They keep their numbers, and get them again if loaded again.
   Context: the control lock's holder, after turning all recorded addresses into places.  */
void objects_forget_unloaded(uintptr_t leaving);

/* Context: any thread; async-signal-safe.  */
place_t objects_place(uintptr_t address);

/* Take the digests (gmonfmt/companion/digest.h) that objects with no build ID need: of the loaded
   libraries that some place refers to, and of the executable from its FILE, which may be empty.
   Context: the control lock's holder.  */
void objects_digest_libraries(void);
void objects_digest_executable(const uint8_t *file, size_t size);

/* Put every object ever known into a companion image, and add this module's losses to LOSSES.
   Context: the control lock's holder.  */
void objects_write(struct buffer *out);
void objects_add_losses(uint64_t losses[LOSS_KINDS]);

/* The executable's absolute path, also where the loader was run by hand.  */
const char *objects_executable_path(void);

#endif
