#include "runtime/output/results.h"

#include "runtime/base/lineage.h"
#include "runtime/base/settings.h"
#include "runtime/base/state.h"
#include "runtime/objects/objects.h"
#include "runtime/output/ended_threads.h"
#include "runtime/sample/lock_table.h"
#include "runtime/thread/thread_list.h"

#include <string.h>
#include <time.h>

enum {
    TRIVIAL_CALLS = 10000,
    TRIVIAL_CPU_MS = 20
};

static struct {
    struct thread_data strays;   /* stray calls, where there is no thread to take them */
    struct buffer final_threads; /* see keep_final_threads */
    struct stopwatch cpu;
    struct stopwatch elapsed;
    struct tick_watch ticks;
    struct timeline recordings; /* when ELAPSED ran */
    uint64_t noted_ns;          /* how much of it they hold */
    uint64_t runtime_ns;
    uint64_t startup_ns;
} results;

static void collect_calls(bool is_last)
{
    struct thread *first = thread_list_first();
    for (struct thread *thread = first; thread; thread = thread->next)
        thread_collect_calls(thread, is_last);
    counter_take_strays(thread_data_add_arc, first ? &first->data : &results.strays);
}

void results_collect_calls(void)
{
    collect_calls(false);
    objects_digest_libraries();
}

static void discard(void)
{
    for (struct thread *thread = thread_list_first(); thread; thread = thread->next) {
        counter_take(&thread->counter, NULL, NULL);
        thread_data_clear(&thread->data);
    }
    counter_take_strays(NULL, NULL);
    thread_data_fini(&results.strays);
    ended_threads_discard();
    buffer_fini(&results.final_threads);
    lock_table_discard();
    timeline_clear(&results.recordings);
    timeline_store_reset();
    event_source_take_cost_ns();
    results.noted_ns = results.runtime_ns = results.startup_ns = 0;
    for (enum companion_loss loss = 0; loss < LOSS_KINDS; loss++)
        if (loss_kinds[loss].reset_clears)
            state_lose(loss, -arch_count_read(&state.losses[loss]));
}

/* Bring the recordings up to NOW.  Their track is one that joins adjacent entries.  */
static void note_recording(uint64_t now)
{
    uint64_t ns = stopwatch_read(&results.elapsed, now);
    if (ns > results.noted_ns)
        timeline_add(&results.recordings, TRACK_WAITING, 1, 0, ns - results.noted_ns, now);
    results.noted_ns = ns;
}

static void update_clocks(enum stopwatch_action action)
{
    uint64_t now = sys_clock_ns(CLOCK_MONOTONIC);
    for (struct thread *thread = thread_list_first(); thread; thread = thread->next)
        thread_update_clocks(thread, action, now);
    if (action == STOPWATCH_STOP)
        note_recording(now);
    stopwatch_update(&results.cpu, action, sys_clock_ns(CLOCK_PROCESS_CPUTIME_ID));
    stopwatch_update(&results.elapsed, action, now);
    tick_watch_update(&results.ticks, action, cpus_read_ticks(0));
}

void results_run_clocks(bool running)
{
    update_clocks(running ? STOPWATCH_START : STOPWATCH_STOP);
}

void results_reset(void)
{
    discard();
    update_clocks(STOPWATCH_RESET);
}

static uint64_t process_cpu_ns(void)
{
    return stopwatch_read(&results.cpu, sys_clock_ns(CLOCK_PROCESS_CPUTIME_ID));
}

static bool are_below(uint64_t call_limit, uint64_t limit_ms)
{
    collect_calls(false);
    uint64_t calls = 0;
    for (struct thread *thread = thread_list_first(); thread; thread = thread->next)
        calls += thread_data_count_calls(&thread->data);
    return calls < call_limit && !ended_threads_any() && process_cpu_ns() < limit_ms * NS_PER_MS;
}

bool results_are_trivial(void)
{
    return are_below(TRIVIAL_CALLS, TRIVIAL_CPU_MS);
}

bool results_are_empty(void)
{
    return are_below(1, 1);
}

static struct companion_process describe_process(enum companion_ending ending, int signal)
{
    results_add_runtime_ns(event_source_take_cost_ns());
    uint64_t now = sys_clock_ns(CLOCK_MONOTONIC);
    note_recording(now);
    for (struct thread *thread = thread_list_first(); thread; thread = thread->next)
        if (!thread->ended)
            cpus_add_thread(thread->tid);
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
        .elapsed_ns = stopwatch_read(&results.elapsed, now),
        .timeline = timeline_life(&results.elapsed, now),
        .lifetime_cpu_ns = sys_clock_ns(CLOCK_PROCESS_CPUTIME_ID),
        .ticks = tick_watch_read(&results.ticks, cpus_read_ticks(0)),
        .cpus = cpus_describe(),
    };
    for (size_t i = 0; i < LOSS_KINDS; i++)
        process.losses[i] = arch_count_read(&state.losses[i]);
    objects_add_losses(process.losses);
    lineage_describe(&process);
    timeline_store_describe(&process.timeline);
    return process;
}

static void write_threads(struct buffer *out)
{
    for (struct thread *thread = thread_list_first(); thread; thread = thread->next)
        thread_data_write(&thread->data, thread_describe(thread), out);
    ended_threads_write(out);
    struct companion_thread nobody = {.tid = (uint32_t)state.pid, .threads = 1};
    thread_data_write(&results.strays, nobody, out);
}

/* Nothing is recorded after an exit, but the program may still ask for a dump.  For that keep the
   threads' records, which lie in OUT from START on.  They are a quarter of the size of the arcs
   that they were made from, which can then make room for the conversion to gmon.out.  */
static void keep_final_threads(const struct buffer *out, size_t start)
{
    buffer_append(&results.final_threads, out->data + start, out->size - start);
    if (!results.final_threads.size)
        return;
    for (struct thread *thread = thread_list_first(); thread; thread = thread->next)
        hash_table_clear(&thread->data.calls);
    ended_threads_discard();
}

void results_write(struct buffer *out, enum companion_ending ending, int signal)
{
    objects_discover();
    collect_calls(ending == ENDING_EXIT);
    objects_digest_libraries();
    struct companion_process process = describe_process(ending, signal);
    companion_begin(out, &process);
    timeline_write(&results.recordings, &process.timeline, out);
    objects_write(out);
    size_t start = out->size;
    if (results.final_threads.size) {
        buffer_append(out, results.final_threads.data, results.final_threads.size);
    } else {
        write_threads(out);
        if (ending == ENDING_EXIT && !out->failed)
            keep_final_threads(out, start);
    }
    thread_list_hold_looks();
    lock_table_write(out);
    thread_list_allow_looks();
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
    ended_threads_after_fork();
    event_source_take_cost_ns();
    results.cpu.running = results.elapsed.running = state_recording();
    results.ticks.user.running = results.ticks.system.running = results.cpu.running;
    results.elapsed.since_ns = sys_clock_ns(CLOCK_MONOTONIC);
}
