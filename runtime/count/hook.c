/* The hooks' slow paths: a new thread, a new arc, a crowded table.  */
#include "runtime/count/hook.h"

#include "runtime/base/state.h"
#include "runtime/thread/thread_list.h"

_Static_assert(offsetof(struct hook_view, entered) == (size_t)VIEW_ENTERED,
               "hook.h describes struct hook_view");

static struct arc_slot no_slots[1];

_Thread_local struct hook_view hook_view = {.slots = no_slots, .patience = 1 << 15};
_Atomic intptr_t hook_gate;
_Atomic bool hook_idle;
void (*hook_forward[HOOK_KINDS])(void);

static void count(struct arcs *arcs, const struct raw_arc *arc)
{
    if (!arcs_add(arcs, arc))
        state_lose(LOSS_CALLS, 1);
}

void hook_count_early(uintptr_t from, uintptr_t site, uintptr_t function)
{
    count(&threads_stray_arcs, &(struct raw_arc){from, site, function, 0, 1});
}

void hook_show(struct arc_table *table)
{
    hook_view.slots = table->slots;
    hook_view.mask = (table->homes - 1) * SLOT_SIZE;
}

static void refresh_view(struct thread *thread)
{
    const struct arc_table *newest = thread->arcs.newest;
    if (thread->shares_tls || !newest || hook_view.slots == newest->slots)
        return;
    uint64_t mask = sys_block_signals();
    hook_show(thread->arcs.newest);
    sys_set_signal_mask(mask);
}

void hook_count(uintptr_t from, uintptr_t site, uintptr_t function)
{
    struct hook_view *view = &hook_view;
    struct thread *thread = view->thread ? view->thread : thread_attach_from_hook();
    if (!thread) {
        hook_count_early(from, site, function);
        return;
    }
    if (view->patience < 0)
        view->patience = arcs_relieve(&thread->arcs);

    struct raw_arc arc = {from, site, function, 0, 1};
    if (function && !thread->shares_tls) {
        arc.context = thread->entered[view->depth % ENTERED_SIZE];
        uintptr_t depth = ++view->depth;
        /* A handler that runs now must find the new depth, or it overwrites the entry.  */
        atomic_signal_fence(memory_order_seq_cst);
        thread->entered[depth % ENTERED_SIZE] = site;
    }
    count(&thread->arcs, &arc);
    refresh_view(thread);
}
