/* The stacks at which a thread held locks that others waited for.

   The helper thread can tell which thread holds a lock, but not where that thread is unless it is
   blocked, and its latest sample is seldom inside a short critical section.  So the helper leaves
   the lock with its holder, whose sample handler then checks at each sample whether the thread has
   that lock in hand, with waiters.  The waiting goes to the latest stack that was caught so, or
   failing that to the next.  Until there is one it counts as an unknown holder's.

   All zeros is empty.  Context: holding the claim on the thread's tree; async-signal-safe.  */
#ifndef RUNTIME_SAMPLE_HOLDS_H
#define RUNTIME_SAMPLE_HOLDS_H

#include "gmonfmt/base/hash_table.h"
#include "runtime/sample/futex.h"

struct holds {
    struct buffer watches;    /* the few locks that the handler checks */
    struct hash_table blames; /* struct companion_blame */
    uint32_t samples;         /* serves as the clock by which watches and sightings expire */
};

/* Others waited NS for the lock NUMBER while it was held at NODE, which is 0 if unknown, as
   SAMPLES show.  */
void holds_blame(struct holds *holds, uint32_t node, uint32_t number, uint64_t ns,
                 uint64_t samples);

/* The same for a holder that is not blocked, so that only its own samples can tell the node.  */
void holds_blame_running(struct holds *holds, struct futex_lock lock, uint32_t number, uint64_t ns);

/* The calling thread, TID, has been sampled at NODE.  Context: the sample handler.  */
void holds_check(struct holds *holds, int tid, uint32_t node);

static inline const struct companion_blame *holds_blames(const struct holds *holds)
{
    return (const struct companion_blame *)holds->blames.bytes.data;
}

void holds_fini(struct holds *holds);

#endif
