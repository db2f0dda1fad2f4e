/* The hooks' state, and their slow paths: a new thread, a new arc, a crowded table.  */
#include "runtime/count/counter.h"

#include "gmonfmt/base/pages.h"
#include "runtime/base/state.h"

_Static_assert(offsetof(struct hook_view, entered) == (size_t)VIEW_ENTERED,
               "hook.h describes struct hook_view");

static struct arc_slot no_slots[1];

static THREAD_LOCAL struct hook_view views = {.slots = no_slots, .patience = 1 << 15};
intptr_t hook_view_offset;
_Atomic intptr_t hook_gate;
_Atomic bool hook_idle;
void (*hook_forward[HOOK_KINDS])(void);

static struct arcs stray_arcs;
static void (*attach_new_thread)(void);

static struct hook_view *own_view(void)
{
    return thread_local_at(hook_view_offset);
}

static void count(struct arcs *arcs, const struct raw_arc *arc)
{
    if (!arcs_add(arcs, arc))
        state_lose(LOSS_CALLS, arc->count);
}

/* Point this thread's fast path at a TABLE at least as large as its last.  Context: signals
   blocked, or a handler could do the same between the two stores and leave its larger mask with our
   table.  */
static void use_table(struct arc_table *table)
{
    own_view()->slots = table->slots;
    own_view()->mask = (table->homes - 1) * SLOT_SIZE;
}

static void use_newest_table(struct counter *counter)
{
    const struct arc_table *newest = counter->arcs.newest;
    if (counter->shares_tls || !newest || own_view()->slots == newest->slots)
        return;
    uint64_t mask = sys_block_signals();
    use_table(counter->arcs.newest);
    sys_set_signal_mask(mask);
}

void hook_count_early(uintptr_t from, uintptr_t site, uintptr_t function)
{
    count(&stray_arcs, &(struct raw_arc){from, site, function, 0, 1});
}

void hook_count(uintptr_t from, uintptr_t site, uintptr_t function)
{
    struct hook_view *view = own_view();
    if (!view->counter)
        attach_new_thread();
    struct counter *counter = view->counter;
    if (!counter) {
        hook_count_early(from, site, function);
        return;
    }
    if (view->patience < 0)
        view->patience = arcs_relieve(&counter->arcs);

    struct raw_arc arc = {from, site, function, 0, 1};
    if (function && !counter->shares_tls) {
        arc.context = counter->entered[view->depth % ENTERED_SIZE];
        uintptr_t depth = ++view->depth;
        /* A handler that runs now must find the new depth, or it overwrites the entry.  */
        atomic_signal_fence(memory_order_seq_cst);
        counter->entered[depth % ENTERED_SIZE] = site;
    }
    count(&counter->arcs, &arc);
    use_newest_table(counter);
}

void counter_init(struct counter *counter, void *memory)
{
    arcs_init(&counter->arcs, memory);
}

void counter_fini(struct counter *counter)
{
    arcs_fini(&counter->arcs);
    counter->shares_tls = false;
    counter->entered[0] = 0;
}

void counter_use_tls(void)
{
    hook_view_offset = thread_local_offset(&views);
}

void counter_on_new_thread(void (*attach_thread)(void))
{
    attach_new_thread = attach_thread;
}

void counter_attach(struct counter *counter)
{
    own_view()->entered = counter->entered;
    own_view()->counter = counter;
    if (!own_view()->mask && !counter->shares_tls && counter->arcs.newest)
        use_table(counter->arcs.newest);
}

void counter_share_tls(void)
{
    if (own_view()->counter->shares_tls)
        return;
    /* The fast path gets a table that stays empty, and is as large as the one it had.  */
    uint64_t mask = sys_block_signals();
    struct arc_slot *empty = pages_new(own_view()->mask + SLOT_SIZE);
    if (empty)
        own_view()->slots = empty;
    else
        state_lose(LOSS_THREADS, 1);
    own_view()->counter->shares_tls = true;
    sys_set_signal_mask(mask);
}

void counter_switch(bool on)
{
    if (!hook_view_offset) {
        hook_idle = !on;
        return;
    }
    /* Before start-up the gate is closed and hook_idle clear, so hooks count stray calls.  Later a
       closed gate must mean "paused", so hook_idle is set in between, and stays set.  */
    if (on)
        hook_gate = hook_view_offset;
    hook_idle = true;
    if (!on)
        hook_gate = 0;
}

void counter_forward(void (*const *hooks)(void))
{
    for (size_t i = 0; i < HOOK_KINDS; i++)
        hook_forward[i] = hooks[i];
}

void counter_add_stray(const struct raw_arc *arc)
{
    count(&stray_arcs, arc);
}

void counter_take_strays(void (*receive)(void *data, const struct raw_arc *arc), void *data)
{
    arcs_take(&stray_arcs, receive, data);
}

void counter_after_fork(void)
{
    stray_arcs = (struct arcs){.newest = NULL};
    struct counter *counter = counter_current();
    if (!counter)
        return;
    arcs_restart(&counter->arcs);
    if (!counter->shares_tls && own_view()->mask)
        own_view()->slots = counter->arcs.newest->slots;
}
