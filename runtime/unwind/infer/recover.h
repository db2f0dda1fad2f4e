/* For a blocked thread the kernel gives only sp and pc.  When a walk needs another register, and no
   inner frame has saved it, this module searches the stack for a frame to continue from.  */
#ifndef RUNTIME_UNWIND_INFER_RECOVER_H
#define RUNTIME_UNWIND_INFER_RECOVER_H

#include "runtime/unwind/walk.h"

/* Move AT, from which walk_step failed, to a frame from which a walk reaches the outermost one.
 *BETWEEN is the entry of a function that lies between the two, or 0.  */
bool recover_step(struct walker *walker, struct position *at, uintptr_t *between);

#endif
