/* Keeps the cost of very deep stacks down.  Only a walk over all its frames can tell a stack's
   outer ones, so where that is slow only one deep sample in several is walked.  The others add
   their time to that one's stack, and do not count as samples.  Which are walked is settled
   beforehand, whatever they turn out to hold, so this lowers the rate for deep stacks and biases
   nothing.  */
#ifndef RUNTIME_SAMPLE_DEEP_STACKS_H
#define RUNTIME_SAMPLE_DEEP_STACKS_H

#include "runtime/unwind/unwind.h"

/* Part of a thread's tree of stacks.  All zeros at first.  */
struct deep_stacks {
    struct range known; /* for unwind_own */
    uint32_t node;      /* of the last that was walked */
    uint32_t skips;     /* how many are to go to that node */
    uint32_t walks, skipped;
    uint32_t cost_ns; /* of a walk, on average */
};

/* Calls unwind_own, so a deep stack may come back as skipped.  Context: the sample handler,
   holding the claim on the tree.  */
void deep_stacks_unwind(struct deep_stacks *deep, struct stack *stack, const ucontext_t *context);

#endif
