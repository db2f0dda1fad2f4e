/* What one thread, or a sum of threads, has recorded, in the companion's terms.  All zeros is
   empty.  Context: the control lock's holder, while the thread's samples may go on; or the sole
   owner of an unlisted record.  */
#ifndef RUNTIME_THREAD_THREAD_DATA_H
#define RUNTIME_THREAD_THREAD_DATA_H

#include "runtime/count/arcs.h"
#include "runtime/sample/stack_tree.h"

struct thread_data {
    struct hash_table calls; /* struct companion_arc */
    struct stack_tree stacks;
    struct companion_sampling sampling; /* guarded by the claim on STACKS */
};

/* Add ARC to DATA, a struct thread_data, with its addresses turned into places.  For arcs_take.  */
void thread_data_add_arc(void *data, const struct raw_arc *arc);

/* DATA is about to hold at least COUNT arcs.  Only a hint.  */
void thread_data_expect_arcs(struct thread_data *data, size_t count);

uint64_t thread_data_count_calls(const struct thread_data *data);

/* Add all of FROM, whose thread is gone, to INTO.  */
void thread_data_merge(struct thread_data *into, struct thread_data *from);

/* Put DATA into the companion image OUT as the thread that RECORD describes, unless it is empty.
   Its timeline goes with it if RECORD's is known.  */
void thread_data_write(struct thread_data *data, struct companion_thread record,
                       struct buffer *out);

/* Empty DATA, and keep a little memory for what comes next.  */
void thread_data_clear(struct thread_data *data);

/* Empty DATA without freeing it, as another thread may have left it half changed.  Context: a
   forked child.  */
void thread_data_after_fork(struct thread_data *data);

void thread_data_fini(struct thread_data *data);

#endif
