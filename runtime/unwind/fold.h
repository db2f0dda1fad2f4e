/* Puts a walk's frames into a stack.  When that is full, recursion is folded: a stretch that leads
   from a call site back to the same one is left out, unless it has a site that no other stretch
   has. So every function stays, and each frame still follows one that it called.  */
#ifndef RUNTIME_UNWIND_FOLD_H
#define RUNTIME_UNWIND_FOLD_H

#include "runtime/unwind/unwind.h"

struct folder {
    struct stack *stack;
    bool may_fold;
    size_t newest; /* once folded: the index of the last frame whose pc came for the first time */
};

static inline bool fold_frame(struct folder *folder, uintptr_t pc)
{
    struct stack *stack = folder->stack;
    size_t end = stack->depth;
    while (end && stack->pcs[end - 1] != pc)
        end--;
    if (end > folder->newest) {
        stack->depth = end;
        return true;
    }
    if (stack->depth == UNWIND_MAX_DEPTH)
        return false;
    if (!end)
        folder->newest = stack->depth;
    stack->pcs[stack->depth++] = pc;
    return true;
}

/* Add the caller of the last frame.  False if there is no room.  */
static inline bool folder_add(struct folder *folder, uintptr_t pc)
{
    struct stack *stack = folder->stack;
    if (!stack->deep) {
        if (stack->depth < UNWIND_MAX_DEPTH) {
            stack->pcs[stack->depth++] = pc;
            return true;
        }
        stack->deep = true;
        if (!folder->may_fold)
            return false;
        stack->depth = 0;
        for (size_t i = 0; i < UNWIND_MAX_DEPTH; i++)
            fold_frame(folder, stack->pcs[i]);
    }
    return fold_frame(folder, pc);
}

#endif
