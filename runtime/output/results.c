#include "runtime/output/results.h"

#include "gmonfmt/companion/weigh.h"
#include "runtime/base/settings.h"
#include "runtime/base/state.h"
#include "runtime/objects/objects.h"
#include "runtime/sample/sampler.h"
#include "runtime/thread/thread_list.h"

#include <string.h>
#include <sys/prctl.h>
#include <time.h>

/* Threads that end after the archive has reached this size are folded together.  */
#ifndef RESULTS_ARCHIVE_SIZE
#define RESULTS_ARCHIVE_SIZE (32 << 20)
#endif

enum {
    TRIVIAL_CALLS = 10000,
    TRIVIAL_CPU_MS = 20
};

/* The context of an arc's first call stands for all: later ones are more likely to be stale.  */
static const struct row_shape call_shape = {offsetof(struct companion_arc, context),
                                            sizeof(struct companion_arc)};

struct fold {
    struct companion_thread sums;
    struct hash_table calls;
    struct stack_tree tree;
};

static struct {
    struct buffer archive;
    struct fold folds[2];
    struct hash_table stray_calls; /* where there is no thread to take them */
    struct stopwatch cpu;
    struct stopwatch elapsed;
    uint64_t runtime_ns;
    uint64_t startup_ns;
} results;

static void add_calls(struct hash_table *calls, const struct companion_arc *arc)
{
    uint32_t number = hash_table_find(calls, call_shape, arc, true);
    if (!number) {
        state_lose(LOSS_CALLS, arc->count);
        return;
    }
    struct companion_arc *row = (struct companion_arc *)calls->bytes.data + (number - 1);
    if (!row->count)
        row->context = arc->context;
    row->count += arc->count;
}

static place_t place_of(uintptr_t address)
{
    address = arch_code_address(address);
    if (!address || state_is_runtime_code(address))
        return 0;
    if (place_object(objects_place(address)) == PLACE_NO_OBJECT)
        objects_discover();
    return objects_place(address);
}

static void settle_arc(void *calls, const struct raw_arc *raw)
{
    struct companion_arc arc = {.from = place_of(raw->from), .count = raw->count};
    if (raw->function) {
        arc.self = place_of(raw->function);
        arc.site = place_of(raw->site);
        arc.context = place_of(raw->context);
    } else {
        arc.self = place_of(raw->site);
    }
    add_calls(calls, &arc);
}

void results_settle(void)
{
    struct thread *first = thread_list_first();
    for (struct thread *thread = first; thread; thread = thread->next)
        arcs_take(&thread->arcs, settle_arc, &thread->calls);
    arcs_take(&threads_stray_arcs, settle_arc, first ? &first->calls : &results.stray_calls);
}

static uint64_t cpu_now(const struct thread *thread)
{
    uint64_t now = thread->ended ? 0 : sys_clock_ns(sys_thread_clock(thread->tid));
    if (thread->ended)
        return thread->end_cpu_ns;
    if (now)
        return now;
    /* It left without its key destructor, so its last sample is all we know.  */
    return thread->sampler.seen_ns;
}

static uint64_t elapsed_now(const struct thread *thread, uint64_t now)
{
    return thread->ended ? thread->end_at_ns : now;
}

static void read_name(const struct thread *thread, char name[COMPANION_NAME_SIZE])
{
    char line[COMPANION_NAME_SIZE + 1];
    if (thread->ended)
        memcpy(name, thread->end_name, COMPANION_NAME_SIZE);
    else if (thread->tid == SYS(gettid))
        SYS(prctl, PR_GET_NAME, name);
    else if (sys_read_task_file(thread->tid, "comm", line, sizeof line))
        for (size_t i = 0; line[i] && line[i + 1]; i++) /* all but the newline */
            name[i] = line[i];
}

static struct companion_thread describe(const struct thread *thread)
{
    uint64_t now = thread->ended ? 0 : sys_clock_ns(CLOCK_MONOTONIC);
    struct companion_thread record = {
        .tid = (uint32_t)thread->tid,
        .threads = 1,
        .start = thread->start,
        .cpu_ns = stopwatch_read(&thread->cpu, cpu_now(thread)),
        .elapsed_ns = stopwatch_read(&thread->elapsed, elapsed_now(thread, now)),
    };
    read_name(thread, record.name);
    return record;
}

static void put_thread(struct buffer *out, struct companion_thread record,
                       const struct hash_table *calls, struct stack_tree *tree)
{
    stack_tree_claim(tree);
    record.arcs = (const struct companion_arc *)calls->bytes.data;
    record.arc_count = calls->count;
    record.nodes = (const struct companion_node *)tree->nodes.bytes.data;
    record.node_count = tree->nodes.count;
    record.handler_ns = tree->handler_ns;
    if (record.cpu_ns || record.arc_count || record.node_count)
        companion_put_thread(out, &record);
    stack_tree_release(tree);
}

static void fold_thread(const struct thread *thread, const struct companion_thread *record)
{
    bool is_short = record->cpu_ns < SHORT_THREAD_PERIODS * sampler_period_ns();
    struct fold *fold = &results.folds[is_short];
    static const char names[2][COMPANION_NAME_SIZE] = {"(ended, long)", "(ended, short)"};
    memcpy(fold->sums.name, names[is_short], COMPANION_NAME_SIZE);
    fold->sums.threads++;
    fold->sums.cpu_ns += record->cpu_ns;
    fold->sums.elapsed_ns += record->elapsed_ns;
    for (uint32_t i = 0; i < thread->calls.count; i++)
        add_calls(&fold->calls, (const struct companion_arc *)thread->calls.bytes.data + i);
    stack_tree_merge(&fold->tree, &thread->tree);
}

void results_archive(struct thread *thread)
{
    arcs_take(&thread->arcs, settle_arc, &thread->calls);
    struct companion_thread record = describe(thread);
    size_t size = results.archive.size;
    if (size < RESULTS_ARCHIVE_SIZE) {
        put_thread(&results.archive, record, &thread->calls, &thread->tree);
        if (!results.archive.failed)
            return;
        buffer_truncate(&results.archive, size);
    }
    fold_thread(thread, &record);
}

static void discard_thread(struct thread *thread)
{
    arcs_take(&thread->arcs, NULL, NULL);
    hash_table_clear(&thread->calls);
    stack_tree_claim(&thread->tree);
    stack_tree_clear(&thread->tree);
    stack_tree_release(&thread->tree);
}

static void discard(void)
{
    for (struct thread *thread = thread_list_first(); thread; thread = thread->next)
        discard_thread(thread);
    arcs_take(&threads_stray_arcs, NULL, NULL);
    hash_table_fini(&results.stray_calls);
    buffer_fini(&results.archive);
    for (struct fold *fold = results.folds; fold < results.folds + 2; fold++) {
        fold->sums = (struct companion_thread){0};
        hash_table_fini(&fold->calls);
        stack_tree_fini(&fold->tree);
    }
    results.runtime_ns = results.startup_ns = 0;
    for (enum companion_loss loss = 0; loss < LOSS_KINDS; loss++)
        if (loss_kinds[loss].reset_clears)
            state_lose(loss, -arch_count_read(&state.losses[loss]));
}

void results_press(enum stopwatch_action action)
{
    if (action == STOPWATCH_RESET)
        discard();
    uint64_t now = sys_clock_ns(CLOCK_MONOTONIC);
    for (struct thread *thread = thread_list_first(); thread; thread = thread->next) {
        stopwatch_press(&thread->cpu, action, cpu_now(thread));
        stopwatch_press(&thread->elapsed, action, elapsed_now(thread, now));
    }
    stopwatch_press(&results.cpu, action, sys_clock_ns(CLOCK_PROCESS_CPUTIME_ID));
    stopwatch_press(&results.elapsed, action, now);
}

static uint64_t process_cpu_ns(void)
{
    return stopwatch_read(&results.cpu, sys_clock_ns(CLOCK_PROCESS_CPUTIME_ID));
}

bool results_are_trivial(void)
{
    results_settle();
    uint64_t calls = 0;
    for (struct thread *thread = thread_list_first(); thread; thread = thread->next)
        for (uint32_t i = 0; i < thread->calls.count; i++)
            calls += ((const struct companion_arc *)thread->calls.bytes.data)[i].count;
    return calls < TRIVIAL_CALLS && !results.archive.size &&
           process_cpu_ns() < TRIVIAL_CPU_MS * NS_PER_MS;
}

static struct companion_process describe_process(enum companion_ending ending, int signal)
{
    struct companion_process process = {
        .pid = (uint32_t)state.pid,
        .rank = settings.rank,
        .job_size = settings.job_size,
        .host = settings.host,
        .clock = settings.wall_clock ? COMPANION_CLOCK_WALL : COMPANION_CLOCK_CPU,
        .ending = ending,
        .signal = (uint32_t)signal,
        .requested_hz = settings.rate_hz,
        .period_ns = sampler_period_ns(),
        .cpu_ns = process_cpu_ns(),
        .runtime_ns = results.runtime_ns,
        .startup_ns = results.startup_ns,
        .elapsed_ns = stopwatch_read(&results.elapsed, sys_clock_ns(CLOCK_MONOTONIC)),
    };
    for (size_t i = 0; i < LOSS_KINDS; i++)
        process.losses[i] = arch_count_read(&state.losses[i]);
    objects_add_losses(process.losses);
    return process;
}

void results_write(struct buffer *out, enum companion_ending ending, int signal)
{
    objects_discover();
    results_settle();
    struct companion_process process = describe_process(ending, signal);
    companion_begin(out, &process);
    objects_write(out);
    for (struct thread *thread = thread_list_first(); thread; thread = thread->next)
        put_thread(out, describe(thread), &thread->calls, &thread->tree);
    buffer_append(out, results.archive.data, results.archive.size);
    for (struct fold *fold = results.folds; fold < results.folds + 2; fold++)
        put_thread(out, fold->sums, &fold->calls, &fold->tree);
    put_thread(out, (struct companion_thread){.tid = process.pid, .threads = 1},
               &results.stray_calls, &(struct stack_tree){0});
}

void results_add_runtime_ns(uint64_t ns)
{
    if (state_recording())
        results.runtime_ns += ns;
}

void results_init(void)
{
    if (settings.paused)
        discard();
    else
        results.startup_ns = sys_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
}

void results_after_fork(void)
{
    memset(&results, 0, sizeof results);
    results.cpu.running = results.elapsed.running = state_recording();
    results.elapsed.since_ns = sys_clock_ns(CLOCK_MONOTONIC);
}
