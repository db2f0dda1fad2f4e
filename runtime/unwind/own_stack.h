/* When the calling thread's stack may be read without a system call.  The address must lie in the
   stack that the thread began on, which lasts as long as it does.  A program may still protect a
   page of that, as a coroutine's guard, so the frame must also be at a call that has led to a
   caller before: then the words read are those that the function will return through.  */
#ifndef RUNTIME_UNWIND_OWN_STACK_H
#define RUNTIME_UNWIND_OWN_STACK_H

#include "runtime/objects/object.h"

enum {
    /* A longer step is taken for a change of stacks.  */
    LARGEST_FRAME = 32 << 20
};

/* KNOWN is what has been learnt of the thread's stack, at first all zeros.  */

/* The part of KNOWN from LOW up.  It may be empty.  */
struct range own_stack_above(const struct range *known, uintptr_t low);

/* Whether own_stack_learn would gain from FRAMES.  */
bool own_stack_lacks(const struct range *known, struct range frames);

/* FRAMES lie on one stack, and the outermost of them is the start of the thread.  */
void own_stack_learn(struct range *known, struct range frames);

/* The return address PC has led to a caller.  That may be forgotten.  */
void own_stack_trust(uintptr_t pc);
bool own_stack_trusts(uintptr_t pc);

#endif
