/* A thread's samples, as a tree of stacks in the companion's terms.  All zeros is empty.  Whoever
   reads or changes a tree holds its claim.  Everything here is async-signal-safe.  */
#ifndef RUNTIME_SAMPLE_TREE_H
#define RUNTIME_SAMPLE_TREE_H

#include "gmonfmt/companion/companion.h"
#include "runtime/base/rows.h"
#include "runtime/unwind/unwind.h"

#include <stdatomic.h>

struct tree {
    atomic_bool claimed;
    struct rows nodes; /* struct companion_node */
    uint64_t handler_ns;
};

/* For the sample handler, which never waits: its time goes to the next sample instead.  */
bool tree_try_claim(struct tree *tree);

/* For the control lock's holder, who waits for one sample at most.  */
void tree_claim(struct tree *tree);

void tree_release(struct tree *tree);

/* The number of the node for STACK, whose innermost frame is of KIND, or 0 if memory ran out.  The
   runtime's own frames are left out; an innermost one makes the sample overhead.  */
uint32_t tree_find(struct tree *tree, const struct stack *stack, enum companion_node_kind kind);

/* Add a sample to the node NUMBER, or count its loss if that is 0.  */
void tree_charge(struct tree *tree, uint32_t number, uint64_t ns);

/* Add all of FROM's samples to INTO.  */
void tree_merge(struct tree *into, const struct tree *from);

void tree_clear(struct tree *tree);
void tree_fini(struct tree *tree);

/* Context: the child of a fork, which abandons all trees.  */
void tree_after_fork(void);

#endif
