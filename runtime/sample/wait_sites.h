/* Where a thread is that was woken and has no CPU yet.

   The kernel shows no sp or pc for it, but its stack is as it was in the wait.  So we remember
   where the return addresses lay in the waits that the thread was seen in, and check whose are in
   place.

   All zeros is empty.  Context: as for waits_sample.  */
#ifndef RUNTIME_SAMPLE_WAIT_SITES_H
#define RUNTIME_SAMPLE_WAIT_SITES_H

#include "runtime/unwind/unwind.h"

/* What was last seen at one stack.  */
struct known_wait {
    uint32_t node;          /* 0 for none */
    uint32_t stack_node;    /* the same without its lock */
    uintptr_t lock_address; /* or 0 */
};

struct wait_sites {
    struct wait_site *items; /* the latest first */
    uint32_t count;
    bool has_gaps; /* some wait that was seen is not among them */
};

/* The thread was seen in WAIT, with STACK from SP on.  MEMORY is a window on that.  */
void wait_sites_note(struct wait_sites *sites, struct known_wait wait, const struct stack *stack,
                     uintptr_t sp, struct window *memory);

/* The latest wait whose return addresses are all on the stack.  They outlast it until the next
   call, so the caller must know that the thread is in some wait, and does not run meanwhile.  The
   node is OFF_CPU_UNKNOWN for a wait that was never seen, and 0 if there is no telling.  */
struct known_wait wait_sites_find(const struct wait_sites *sites);

void wait_sites_fini(struct wait_sites *sites);

#endif
