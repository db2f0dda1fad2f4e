/* Runs through recursion in a few nanoseconds a frame.  A step that a walk has made once becomes a
   shortcut, which follows only the stack pointer and the frame pointer.  Every frame is still read.
 */
#ifndef RUNTIME_UNWIND_RECURSION_H
#define RUNTIME_UNWIND_RECURSION_H

#include "runtime/unwind/fold.h"
#include "runtime/unwind/frame.h"

enum {
    SHORTCUT_BITS = 6
};

struct shortcut {
    uintptr_t pc;
    uint32_t cfa_offset : 31;
    uint32_t from_frame_pointer : 1;
    int16_t return_offset;        /* from the CFA */
    int16_t frame_pointer_offset; /* 0 if it is not saved */
};

/* Good for one walk.  All zeros is empty.  */
struct shortcuts {
    uint32_t changed; /* a bit for each register that one of them may change */
    struct shortcut by_pc[1 << SHORTCUT_BITS];
};

/* RULE has led from the return address PC to a caller.  */
void recursion_learn(struct shortcuts *shortcuts, uintptr_t pc, const struct unwind_rule *rule);

/* Move FRAME outward for as long as its caller has a shortcut too, and add those callers to FOLDER.
   False if that has no room.  */
bool recursion_skip(const struct shortcuts *shortcuts, struct frame *frame, struct memory *memory,
                    struct folder *folder);

#endif
