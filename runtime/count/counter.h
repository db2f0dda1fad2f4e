/* Counting calls.  The hooks' state (hook.h) changes only through these functions, all of which
   are async-signal-safe.  */
#ifndef RUNTIME_COUNT_COUNTER_H
#define RUNTIME_COUNT_COUNTER_H

#include "runtime/base/thread_locals.h"
#include "runtime/count/front.h"

/* What one thread's hooks count in.  */
struct counter {
    struct front front;
    struct arcs arcs;
    int tid;
    uintptr_t own_frame;    /* an address on the stack at which TID was last found to be running */
    atomic_bool shares_tls; /* with threads made by clone, so all of them count by atomic adds */
    bool sees_empty_table;  /* its fast path does, since then */
    _Atomic unsigned view_updates;   /* asked for and not yet made */
    uintptr_t entered[ENTERED_SIZE]; /* see struct hook_view */
};

/* Start with a table in MEMORY, as for arcs_init.  COUNTER is zeroed, or has been through
   counter_fini.  */
void counter_init(struct counter *counter, void *memory);
void counter_fini(struct counter *counter);

/* arcs_take and arcs_drain, for all that COUNTER has counted.  */
void counter_take(struct counter *counter, arc_receiver *receive, void *data);
void counter_drain(struct counter *counter, arc_receiver *receive, void *data);

/* Give threads a view each.  Without this, all calls are stray.  Context: start-up, with static
 * TLS.  */
void counter_use_tls(void);

/* A hook on a thread that has no counter calls ATTACH_THREAD, which is to call counter_attach.
   Context: start-up, before counting is switched on.  */
void counter_on_new_thread(void (*attach_thread)(void));

/* Have the hooks of the calling thread, TID, count in COUNTER.  Context: signals blocked.  */
void counter_attach(struct counter *counter, int tid);

/* The calling thread's counter, or NULL.  */
static inline struct counter *counter_current(void)
{
    const struct hook_view *view = thread_local_at(hook_view_offset);
    return view ? view->counter : NULL;
}

/* The calling thread, which has a counter, is about to clone one that runs on the same TLS.  */
void counter_share_tls(void);

/* Switch counting on or off in all threads.  Context: the control lock's holder.  */
void counter_switch(bool on);

/* Send this copy's hooks on to HOOKS, the hook_entries of the copy of the runtime in charge.  */
void counter_forward(void (*const *hooks)(void));

/* Stray calls are those made before start-up, or by a thread that could get no counter.
   counter_take_strays works like arcs_take.  */
void counter_add_stray(const struct raw_arc *arc);
void counter_take_strays(arc_receiver *receive, void *data);

/* From Linux 4.14 on, a child knows that it was forked even if no fork handler has run.  Its hooks
   then call RESTART, until that calls counter_acknowledge_fork and counter_switch.  Context:
   start-up.  */
void counter_watch_for_forks(void (*restart)(void));
bool counter_has_seen_fork(void);
void counter_acknowledge_fork(void);

/* Forget the stray calls and the calling thread's.  Context: a forked child, signals blocked.  */
void counter_after_fork(void);

#endif
