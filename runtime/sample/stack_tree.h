/* A thread's samples, as a tree of stacks in the companion's terms.  All zeros is empty.  Whoever
   reads or changes a tree holds its claim.  Everything here is async-signal-safe.  */
#ifndef RUNTIME_SAMPLE_STACK_TREE_H
#define RUNTIME_SAMPLE_STACK_TREE_H

#include "gmonfmt/base/hash_table.h"
#include "gmonfmt/companion/companion.h"
#include "runtime/sample/deep_stacks.h"
#include "runtime/sample/holds.h"
#include "runtime/sample/timeline.h"

#include <stdatomic.h>

struct stack_tree {
    atomic_bool claimed;
    struct hash_table nodes; /* struct companion_node */
    uint64_t handler_ns;
    uint32_t last_running; /* the node of the latest sample on a CPU, or 0 */
    struct holds holds;
    struct deep_stacks deep;
    struct timeline timeline;
};

/* For the sample handler, which never waits: its time goes to the next sample instead.  */
bool stack_tree_try_claim(struct stack_tree *tree);

/* For the control lock's holder, who waits for one sample at most.  */
void stack_tree_claim(struct stack_tree *tree);

void stack_tree_release(struct stack_tree *tree);

/* The number of the node for STACK, whose innermost frame has KIND and FLAGS, or 0 if memory ran
   out.  The runtime's own frames are left out; an innermost one makes the sample overhead.  A
   skipped stack gets a number that only stack_tree_charge understands.  */
uint32_t stack_tree_find(struct stack_tree *tree, const struct stack *stack,
                         enum companion_node_kind kind, unsigned flags);

/* The node for a whole STACK that has been seen waiting before, or 0.  */
uint32_t stack_tree_find_known_wait(struct stack_tree *tree, const struct stack *stack);

/* The node for the wait at the node NUMBER when that has FLAGS too and is for LOCK, which may be 0.
   NUMBER if there is no room.  */
uint32_t stack_tree_refine_wait(struct stack_tree *tree, uint32_t number, unsigned flags,
                                uint16_t lock);

/* Charge the NS that have just passed as time ready to run at the stack of the node NUMBER, which
   is 0 if none is known.  That stack was sampled before, so this is no new sample.  */
void stack_tree_charge_ready(struct stack_tree *tree, uint32_t number, uint64_t ns);

/* Charge SAMPLES, and the NS up to the monotonic clock's END_NS, to the wait at the node NUMBER. */
void stack_tree_charge_wait(struct stack_tree *tree, uint32_t number, uint32_t samples, uint64_t ns,
                            uint64_t end_ns);

/* Undo the last NS that were charged to the wait at the node NUMBER.  */
void stack_tree_take_back(struct stack_tree *tree, uint32_t number, uint64_t ns);

/* Add a sample to the node NUMBER, for the NS that have just passed, or count its loss if that
   is 0.  */
void stack_tree_charge(struct stack_tree *tree, uint32_t number, uint64_t ns);

/* Add all of FROM's samples to INTO, and move its timeline there.  */
void stack_tree_merge(struct stack_tree *into, struct stack_tree *from);

void stack_tree_clear(struct stack_tree *tree);
void stack_tree_fini(struct stack_tree *tree);

/* Context: the child of a fork, which abandons all trees.  */
void stack_tree_after_fork(void);

#endif
