/* A record lies in one mapping, of which a quiet thread touches a few pages:

       guard | signal stack | struct thread | first arc table  */
#include "runtime/thread/thread_record.h"

#include "gmonfmt/base/pages.h"
#include "runtime/base/sys.h"
#include "runtime/base/thread_locals.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>

enum {
    /* Both from the start of struct thread.  */
    TABLE_OFFSET = (sizeof(struct thread) + 63) / 64 * 64,
    END_OFFSET = TABLE_OFFSET + ARCS_TABLE_SIZE(ARCS_FIRST_HOMES),
    SPARES = 16
};

/* Each place changes hands by one exchange, so a record has one owner and no ABA problem.  */
static struct thread *_Atomic spares[SPARES];

static char *block_of(const struct thread *thread)
{
    return (char *)thread - signal_stack_memory_size();
}

static size_t block_size(void)
{
    return signal_stack_memory_size() + END_OFFSET;
}

static struct thread *map_record(void)
{
    char *block = sys_map(block_size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_STACK, -1);
    if (!block)
        return NULL;
    signal_stack_guard(block);
    return (struct thread *)(block + signal_stack_memory_size());
}

static void unmap_record(struct thread *thread)
{
    thread_data_fini(&thread->data);
    pages_free(block_of(thread), block_size());
}

struct thread *thread_record_new(void)
{
    /* No thread could find its record.  */
    if (!thread_locals())
        return NULL;
    struct thread *thread = NULL;
    for (size_t i = 0; i < SPARES && !thread; i++)
        if (spares[i])
            thread = atomic_exchange(&spares[i], NULL);
    if (!thread)
        thread = map_record();
    if (!thread)
        return NULL;
    thread->signal_stack = signal_stack_in(block_of(thread));
    counter_init(&thread->counter, (char *)thread + TABLE_OFFSET);
    return thread;
}

void thread_record_free(struct thread *thread)
{
    counter_fini(&thread->counter);
    thread_data_clear(&thread->data);
    memset(thread, 0, offsetof(struct thread, data));
    for (size_t i = 0; i < SPARES; i++) {
        struct thread *none = NULL;
        if (atomic_compare_exchange_strong(&spares[i], &none, thread))
            return;
    }
    unmap_record(thread);
}

void thread_record_drop_spares(void)
{
    for (size_t i = 0; i < SPARES; i++) {
        struct thread *thread = atomic_exchange(&spares[i], NULL);
        if (thread)
            unmap_record(thread);
    }
}

void thread_record_unlock(const struct thread *thread)
{
    SYS(munlock, block_of(thread), block_size());
}

void thread_collect_calls(struct thread *thread, bool is_last)
{
    const struct arc_table *newest = thread->counter.arcs.newest;
    thread_data_expect_arcs(&thread->data, newest ? newest->used : 0);
    (is_last ? counter_drain : counter_take)(&thread->counter, thread_data_add_arc, &thread->data);
}

static uint64_t cpu_now(const struct thread *thread)
{
    uint64_t now = thread->ended ? 0 : sys_clock_ns(sys_thread_clock(thread->tid));
    if (thread->ended)
        return thread->end_cpu_ns;
    if (now)
        return now;
    /* It ended without running key destructors, so its last sample is all we know.  */
    return thread->sampler.seen_ns;
}

static uint64_t elapsed_now(const struct thread *thread, uint64_t now)
{
    if (thread->ended)
        return thread->end_at_ns;
    return thread->vanished ? thread->waits.seen_at_ns : now;
}

static struct companion_ticks ticks_now(const struct thread *thread)
{
    return thread->ended ? thread->end_ticks : cpus_read_ticks(thread->tid);
}

static void read_name(const struct thread *thread, char name[COMPANION_NAME_SIZE])
{
    char line[COMPANION_NAME_SIZE + 1];
    if (thread->ended)
        memcpy(name, thread->end_name, COMPANION_NAME_SIZE);
    else if (thread == thread_current()) /* a side thread has its creator's name */
        SYS(prctl, PR_GET_NAME, name);
    else if (sys_read_task_file(thread->tid, "comm", line, sizeof line))
        for (size_t i = 0; line[i] && line[i + 1]; i++) /* all but the newline */
            name[i] = line[i];
}

struct companion_thread thread_describe(const struct thread *thread)
{
    uint64_t now = thread->ended ? 0 : sys_clock_ns(CLOCK_MONOTONIC);
    struct companion_thread record = {
        .tid = (uint32_t)thread->tid,
        .threads = 1,
        .start = thread->start,
        .cpu_ns = stopwatch_read(&thread->cpu, cpu_now(thread)),
        .elapsed_ns = stopwatch_read(&thread->elapsed, elapsed_now(thread, now)),
        .ticks = tick_watch_read(&thread->ticks, ticks_now(thread)),
        .timeline = timeline_life(&thread->elapsed, elapsed_now(thread, now)),
    };
    read_name(thread, record.name);
    return record;
}

void thread_update_clocks(struct thread *thread, enum stopwatch_action action, uint64_t now)
{
    stopwatch_update(&thread->cpu, action, cpu_now(thread));
    stopwatch_update(&thread->elapsed, action, elapsed_now(thread, now));
    tick_watch_update(&thread->ticks, action, ticks_now(thread));
}

static struct watched_thread watched_of(struct thread *thread)
{
    return (struct watched_thread){thread->tid, &thread->ended, &thread->cpu, &thread->elapsed,
                                   &thread->data.stacks};
}

void thread_take_blame(struct thread *thread)
{
    struct watched_thread watched = watched_of(thread);
    if (!thread->ended)
        waits_blame(&thread->waits, &watched);
}

bool thread_sample_wait(struct thread *thread, unsigned attempt)
{
    struct watched_thread watched = watched_of(thread);
    if (thread->ended || thread->vanished)
        return false;
    bool undecided = waits_sample(&thread->waits, &watched, attempt);
    if (thread->waits.is_gone)
        thread->vanished = true;
    return undecided;
}
