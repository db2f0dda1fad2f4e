#include "runtime/thread/thread_list.h"

#include "runtime/base/lock.h"
#include "runtime/base/state.h"
#include "runtime/base/thread_locals.h"
#include "runtime/objects/objects.h"
#include "runtime/sample/contention.h"
#include "runtime/sample/lock_table.h"
#include "runtime/thread/hold.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <sys/prctl.h>

enum {
    /* glibc calls calloc to set a later key, which a hook must not.  */
    KEYS_WITHOUT_MALLOC = 32,
    FIRST_SWEEP = 64,
    /* Of the threads that end without having met a tick, one in so many retires those before it. */
    REAP_INTERVAL = 4,
    /* A thread that was refused a record asks again once in this many calls.  */
    RETRY_INTERVAL = 1 << 16
};

/* Threads push themselves on these two stacks.  The control lock's holder takes each whole, so
   there is no ABA problem.  */
static struct thread *_Atomic new_threads;    /* by NEXT */
static struct thread *_Atomic ending_threads; /* by NEXT_ENDING */

/* Guarded by the control lock.  */
static struct thread *first;
static struct thread **end_link = &first;
static size_t listed;
static size_t next_sweep = FIRST_SWEEP;
static unsigned holds;

/* Taken for a look at the waits, or by the control lock's holder to keep looks out.  */
enum {
    LOOKS_FREE,
    LOOKS_TAKEN,
    LOOKS_CONTENDED
};
static _Atomic int looks;

static struct thread_list_observer observer;
static pthread_key_t key;
static bool has_key;
/* Bound at start-up: lazy binding needs more stack than a hook may have.  */
static int (*volatile set_specific)(pthread_key_t, const void *);

static void push(struct thread *_Atomic *stack, struct thread *thread, struct thread **link)
{
    struct thread *top = *stack;
    do
        *link = top;
    while (!atomic_compare_exchange_weak(stack, &top, thread));
}

static void take_looks(void)
{
    int expected = LOOKS_FREE;
    if (!atomic_compare_exchange_strong(&looks, &expected, LOOKS_TAKEN))
        while (atomic_exchange(&looks, LOOKS_CONTENDED) != LOOKS_FREE)
            sys_wait(&looks, LOOKS_CONTENDED, NS_PER_SECOND);
}

static void release_looks(void)
{
    if (atomic_exchange(&looks, LOOKS_FREE) == LOOKS_CONTENDED)
        sys_wake(&looks);
}

void thread_list_hold_looks(void)
{
    if (holds++ == 0)
        take_looks();
}

void thread_list_allow_looks(void)
{
    if (--holds == 0)
        release_looks();
}

bool thread_list_sample_waits(unsigned attempt)
{
    bool undecided = false;
    /* The last profile waits for a look to end, so hold_others must not stop us in one.  */
    uint64_t mask = sys_block_signals();
    take_looks();
    struct thread *lists[] = {first, new_threads};
    for (size_t i = 0; i < 2 && state_recording(); i++)
        for (struct thread *thread = lists[i]; thread; thread = thread->next)
            undecided |= thread_sample_wait(thread, attempt);
    bool has_holders = contention_find_holders();
    for (size_t i = 0; i < 2 && has_holders; i++)
        for (struct thread *thread = lists[i]; thread; thread = thread->next)
            thread_take_blame(thread);
    contention_end();
    release_looks();
    sys_set_signal_mask(mask);
    return undecided;
}

static void enlist(struct thread *thread)
{
    /* Starting or stopping the recording lists all new threads first, so this one has known no
       other state.  */
    thread->cpu.running = thread->elapsed.running = state_recording();
    thread->ticks.user.running = thread->ticks.system.running = thread->cpu.running;
    thread->next = NULL;
    thread->link = end_link;
    *end_link = thread;
    end_link = &thread->next;
    listed++;
}

struct thread *thread_list_first(void)
{
    if (!new_threads)
        return first;
    thread_list_hold_looks();
    struct thread *oldest = NULL;
    for (struct thread *thread = atomic_exchange(&new_threads, NULL), *next; thread;
         thread = next) {
        next = thread->next;
        thread->next = oldest;
        oldest = thread;
    }
    for (struct thread *next; oldest; oldest = next) {
        next = oldest->next;
        enlist(oldest);
    }
    thread_list_allow_looks();
    return first;
}

static bool is_gone(const struct thread *thread)
{
    return !thread->counter.shares_tls && SYS(tgkill, state.pid, thread->tid, 0) == -ESRCH;
}

static void retire(struct thread *thread)
{
    thread_list_hold_looks();
    *thread->link = thread->next;
    if (thread->next)
        thread->next->link = thread->link;
    else
        end_link = thread->link;
    listed--;
    thread_list_allow_looks();
    sampler_stop(&thread->sampler);
    waits_fini(&thread->waits);
    observer.retired(thread);
    thread_record_free(thread);
}

/* Retire the threads that ended without running key destructors.  The list must double between two
   sweeps, so each thread costs a constant.  */
static void sweep(void)
{
    for (struct thread *thread = first, *next; thread; thread = next) {
        next = thread->next;
        if (is_gone(thread) && !thread->destructor_rounds)
            retire(thread);
    }
    next_sweep = 2 * listed + FIRST_SWEEP;
}

static void reap(void *unused)
{
    (void)unused;
    /* Ending threads are taken before new ones, so that each of them is on the list.  */
    struct thread *thread = atomic_exchange(&ending_threads, NULL);
    thread_list_first();
    for (struct thread *next; thread; thread = next) {
        next = thread->next_ending;
        if (is_gone(thread))
            retire(thread);
        else
            push(&ending_threads, thread, &thread->next_ending);
    }
    if (listed >= next_sweep)
        sweep();
}

static void finish(struct thread *thread)
{
    sampler_stop(&thread->sampler);
#ifndef __GLIBC__
    /* musl takes the signal at the first pthread_cancel, which is how this thread may be ending. */
    sampler_claim_signal();
#endif
    SYS(prctl, PR_GET_NAME, thread->end_name);
    cpus_add_thread(thread->tid);
    thread->end_ticks = cpus_read_ticks(thread->tid);
    thread->end_cpu_ns = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    thread->end_at_ns = sys_clock_ns(CLOCK_MONOTONIC);
    /* Pairs with the loads of ENDED in thread_record.c.  */
    atomic_store_explicit(&thread->ended, true, memory_order_release);
    if (thread->counted)
        observer.count_changed(-1);
}

static bool is_due_to_reap(const struct thread *thread)
{
    static atomic_uint short_endings;
    return thread->sampler.ticks.all_ns || short_endings++ % REAP_INTERVAL == 0;
}

/* The key's destructor.  It asks to be called again, so as to finish after the program's own.  */
static void key_destructor(void *data)
{
    struct thread *thread = data;
    if (!thread->destructor_rounds && !state_in_charge())
        return;
    if (thread->destructor_rounds++ == 0) {
        if (is_due_to_reap(thread))
            lock_run(LOCK_IF_FREE, reap, NULL);
        push(&ending_threads, thread, &thread->next_ending);
    }
    if (thread->destructor_rounds < PTHREAD_DESTRUCTOR_ITERATIONS)
        set_specific(key, thread);
    else
        finish(thread);
}

static void register_destructor(void *thread)
{
    if (has_key)
        set_specific(key, thread);
}

/* Context: signals blocked.  CPU_NS is where the thread's share of the profile begins.  */
static void publish(struct thread *thread, uint64_t cpu_ns)
{
    thread->tid = (int)SYS(gettid);
    thread->cpu.since_ns = cpu_ns;
    thread->elapsed.since_ns = sys_clock_ns(CLOCK_MONOTONIC);
    if (thread->routine)
        thread->start = objects_place(arch_code_address(thread->routine));
    counter_attach(&thread->counter, thread->tid);
    signal_stack_provide(&thread->signal_stack, thread->tid);
    sampler_start(&thread->sampler, thread->tid,
                  (struct sample_store){&thread->data.stacks, &thread->data.sampling},
                  &thread->signal_stack, cpu_ns, thread->elapsed.since_ns);
    push(&new_threads, thread, &thread->next);
}

struct thread *thread_prepare(uintptr_t routine, void *argument)
{
    struct thread *thread = thread_record_new();
    if (!thread)
        return NULL;
    thread->routine = routine;
    thread->argument = argument;
    thread->counted = has_key;
    if (thread->counted)
        observer.count_changed(1);
    return thread;
}

void thread_cancel(struct thread *thread)
{
    if (thread->counted)
        observer.count_changed(-1);
    thread_record_free(thread);
}

static void attach(struct thread *thread, uint64_t cpu_ns)
{
    uint64_t mask = sys_block_signals();
    struct thread *earlier = thread_current();
    if (earlier) {
        /* A signal handler's hook came first.  */
        earlier->counted = thread->counted;
        thread_record_free(thread);
    } else {
        publish(thread, cpu_ns);
    }
    /* Before glibc 2.34, librt's thread for SIGEV_THREAD timers comes this way.  It waits for
       EARLY_SIGNAL, and would lose one that arrived unblocked.  */
    uint64_t in_use = sys_signal_bit(SAMPLER_SIGNAL) | sys_signal_bit(sample_signal());
    sys_set_signal_mask(mask & ~in_use);
    register_destructor(thread_current());
}

void thread_attach(struct thread *thread)
{
    /* This thread may have begun too late to be told.  */
    hold_wait();
    attach(thread, 0);
}

static void attach_on_work_stack(void *thread)
{
    publish(thread, sys_clock_ns(CLOCK_THREAD_CPUTIME_ID));
    if (key < KEYS_WITHOUT_MALLOC)
        register_destructor(thread);
}

/* Attach a thread whose creation was not seen, if there is memory for it.  Context: a hook.  */
static void attach_from_hook(void)
{
    struct thread_locals *own = thread_locals();
    if (!own || (own->refusals && own->refusals++ % RETRY_INTERVAL) || !state_in_charge())
        return;
    uint64_t mask = sys_block_signals();
    if (!thread_current()) {
        struct thread *thread = thread_record_new();
        if (thread)
            arch_call_preserving(thread, attach_on_work_stack,
                                 signal_stack_work_top(&thread->signal_stack));
        else if (!own->refusals++)
            state_lose(LOSS_THREADS, 1);
    }
    sys_set_signal_mask(mask);
}

static void await_openers(void *unused)
{
    (void)unused;
    for (struct thread *thread = thread_list_first(); thread; thread = thread->next)
        side_thread_wait_until_gone(&thread->sampler.events.opener);
}

void thread_list_await_openers(void)
{
    if (state_in_charge())
        lock_run(LOCK_WAIT, await_openers, NULL);
}

void thread_share_tls(void)
{
    if (!thread_current())
        attach_from_hook();
    if (thread_current())
        counter_share_tls();
}

struct sampler *thread_current_sampler(void)
{
    struct thread *thread = thread_current();
    return thread ? &thread->sampler : NULL;
}

void thread_list_init(struct thread_list_observer chosen)
{
    observer = chosen;
    counter_on_new_thread(attach_from_hook);
    set_specific = pthread_setspecific;
    has_key = pthread_key_create(&key, key_destructor) == 0;
    struct thread *thread = thread_prepare(0, NULL);
    if (thread)
        attach(thread, sys_clock_ns(CLOCK_THREAD_CPUTIME_ID));
}

/* Other threads may have left anything half changed, so their memory is abandoned, not freed.  */
void thread_list_after_fork(void)
{
    new_threads = ending_threads = first = NULL;
    end_link = &first;
    listed = holds = 0;
    looks = LOOKS_FREE;
    counter_after_fork();
    stack_tree_after_fork();
    lock_table_after_fork();
    contention_after_fork();
    switch_log_after_fork();
    cpus_after_fork();

    struct thread *thread = thread_current() ? thread_current() : thread_record_new();
    if (!thread)
        return;
    thread_data_after_fork(&thread->data);
    thread->cpu = thread->elapsed = (struct stopwatch){0};
    thread->ticks = (struct tick_watch){0};
    thread->waits = (struct waits){0};
    thread->ended = thread->vanished = false;
    thread->counted = has_key && !thread->destructor_rounds;
    publish(thread, 0);
    if (thread->counted) {
        register_destructor(thread);
        observer.count_changed(1);
    }
}
