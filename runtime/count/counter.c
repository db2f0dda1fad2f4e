/* The hooks' state, and their slow paths: a new thread, a new arc, a crowded table.  */
#include "runtime/count/counter.h"

#include "gmonfmt/base/pages.h"
#include "runtime/base/state.h"

#include <sys/auxv.h>

_Static_assert(offsetof(struct hook_view, entered) == (size_t)VIEW_ENTERED,
               "hook.h describes struct hook_view");

static struct arc_slot no_slots[1];

static THREAD_LOCAL struct hook_view views = {.front = FRONT_NONE, .slots = no_slots};
intptr_t hook_view_offset;

/* In a child, however it was forked, the kernel clears these.  So its first hook finds the gate
   closed and calls hook_count_early.  See runtime.ld.  */
#define WIPED_BY_FORK __attribute__((section(".bss.wiped")))
WIPED_BY_FORK _Atomic intptr_t hook_gate;
WIPED_BY_FORK _Atomic bool hook_idle;
WIPED_BY_FORK static atomic_bool is_unforked;
static void (*_Atomic restart_after_fork)(void);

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
    own_view()->patience = arcs_patience(table);
}

/* The fast path gets a table that stays empty, and is as large as the one it had.  */
static void use_empty_table(struct counter *counter)
{
    struct arc_slot *empty = pages_new(own_view()->mask + SLOT_SIZE);
    if (empty)
        own_view()->slots = empty;
    else
        state_lose(LOSS_THREADS, 1);
    counter->sees_empty_table = true;
}

/* Give the fast path the tables that are due.  Of threads that share the view, one at a time does
   that, and does it again for those that came meanwhile.  */
static void update_view(struct counter *counter)
{
    uint64_t mask = sys_block_signals();
    for (unsigned served = counter->view_updates++ == 0; served;
         served = atomic_fetch_sub(&counter->view_updates, served) - served) {
        if (!counter->shares_tls) {
            own_view()->front = front_for_view(&counter->front);
            use_table(counter->arcs.newest);
        } else if (!counter->sees_empty_table) {
            own_view()->front = FRONT_NONE;
            use_empty_table(counter);
        }
    }
    sys_set_signal_mask(mask);
}

static void use_newest_table(struct counter *counter)
{
    const struct arc_table *newest = counter->arcs.newest;
    if (!counter->shares_tls && newest && own_view()->slots != newest->slots)
        update_view(counter);
}

static void count_stray(uintptr_t from, uintptr_t site, uintptr_t function)
{
    count(&stray_arcs, &(struct raw_arc){from, site, function, 0, 1});
}

void hook_count_early(uintptr_t from, uintptr_t site, uintptr_t function)
{
    if (counter_has_seen_fork()) {
        restart_after_fork();
        if (hook_gate) {
            hook_count(from, site, function);
            return;
        }
        if (hook_idle)
            return;
    }
    count_stray(from, site, function);
}

/* A thread that was cloned onto this TLS behind libc's back shows at its first new arc.  Asking the
   kernel costs more than the rest of the slow path, so do that only if the stack pointer has moved:
   another thread has another stack.  */
static void notice_clone(struct counter *counter)
{
    uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
    if (counter->shares_tls || counter->own_frame == frame)
        return;
    if (counter->tid == SYS(gettid))
        counter->own_frame = frame;
    else if (state_in_charge())
        counter_share_tls();
}

static bool count_in_front(struct counter *counter, uintptr_t from, uintptr_t site)
{
    struct hook_view *view = own_view();
    if (view->front_patience < 0) {
        view->front_patience = front_offer(&counter->front, from, site);
        if (view->front != front_for_view(&counter->front))
            update_view(counter);
    }
    return front_count(&counter->front, from, site);
}

void hook_count(uintptr_t from, uintptr_t site, uintptr_t function)
{
    struct hook_view *view = own_view();
    if (!view->counter)
        attach_new_thread();
    struct counter *counter = view->counter;
    if (!counter) {
        count_stray(from, site, function);
        return;
    }
    notice_clone(counter);
    if (!function && !counter->shares_tls && count_in_front(counter, from, site))
        return;
    if (view->patience < 0) {
        view->patience = arcs_patience(counter->arcs.newest);
        arcs_relieve(&counter->arcs);
    }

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
    front_fini(&counter->front);
    arcs_fini(&counter->arcs);
    counter->shares_tls = counter->sees_empty_table = false;
    counter->entered[0] = 0;
}

void counter_take(struct counter *counter, arc_receiver *receive, void *data)
{
    arcs_take(&counter->arcs, receive, data);
    front_take(&counter->front, receive, data);
}

void counter_drain(struct counter *counter, arc_receiver *receive, void *data)
{
    arcs_drain(&counter->arcs, receive, data);
    front_take(&counter->front, receive, data);
}

void counter_use_tls(void)
{
    hook_view_offset = thread_local_offset(&views);
}

void counter_on_new_thread(void (*attach_thread)(void))
{
    attach_new_thread = attach_thread;
}

void counter_attach(struct counter *counter, int tid)
{
    counter->tid = tid;
    counter->own_frame = 0;
    /* Short threads may be many, and are better off with no front.  */
    own_view()->front_patience =
        counter->tid == state.pid ? FRONT_SHORTEST_INTERVAL : FRONT_LONGEST_INTERVAL;
    own_view()->entered = counter->entered;
    own_view()->counter = counter;
    if (!own_view()->mask && !counter->shares_tls && counter->arcs.newest)
        use_table(counter->arcs.newest);
}

void counter_share_tls(void)
{
    struct counter *counter = own_view()->counter;
    if (counter->shares_tls)
        return;
    counter->shares_tls = true;
    update_view(counter);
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

void counter_take_strays(arc_receiver *receive, void *data)
{
    arcs_take(&stray_arcs, receive, data);
}

void counter_watch_for_forks(void (*restart)(void))
{
    const int wipe_on_fork = 18;
    uintptr_t page_size = getauxval(AT_PAGESZ);
    is_unforked = true;
    restart_after_fork = restart;
    SYS(madvise, (uintptr_t)&is_unforked & -page_size, page_size, wipe_on_fork);
}

bool counter_has_seen_fork(void)
{
    return restart_after_fork && !is_unforked;
}

void counter_acknowledge_fork(void)
{
    is_unforked = true;
}

void counter_after_fork(void)
{
    stray_arcs = (struct arcs){.newest = NULL};
    struct counter *counter = counter_current();
    if (!counter)
        return;
    counter->view_updates = 0;
    /* An interrupted hook may yet touch the old front, so that is not freed.  */
    counter->front = (struct front){.interval = 0};
    own_view()->front = FRONT_NONE;
    arcs_restart(&counter->arcs);
    if (!counter->shares_tls && own_view()->mask)
        own_view()->slots = counter->arcs.newest->slots;
}
