#include "runtime/output/ended_threads.h"

#include "gmonfmt/companion/weigh.h"

#include <string.h>

#ifndef ENDED_THREADS_SIZE
#define ENDED_THREADS_SIZE (32 << 20)
#endif

/* The samples of short threads are weighed differently, so those have a sum of their own.  */
enum {
    LONG_THREADS,
    SHORT_THREADS,
    SUMS
};

struct sum {
    struct companion_thread record;
    struct thread_data data;
};

static struct {
    struct buffer records; /* as the companion has them */
    struct sum sums[SUMS];
} ended;

static void add_to_sum(const struct thread *thread, const struct companion_thread *record)
{
    static const char names[SUMS][COMPANION_NAME_SIZE] = {"(ended, long)", "(ended, short)"};
    size_t kind =
        record->cpu_ns < SHORT_THREAD_PERIODS * sampler_period_ns() ? SHORT_THREADS : LONG_THREADS;
    struct sum *sum = &ended.sums[kind];
    memcpy(sum->record.name, names[kind], COMPANION_NAME_SIZE);
    sum->record.threads++;
    sum->record.cpu_ns += record->cpu_ns;
    sum->record.elapsed_ns += record->elapsed_ns;
    thread_data_merge(&sum->data, &thread->data);
}

void ended_threads_add(struct thread *thread)
{
    thread_collect_calls(thread);
    struct companion_thread record = thread_describe(thread);
    size_t size = ended.records.size;
    if (size < ENDED_THREADS_SIZE) {
        thread_data_write(&thread->data, record, &ended.records);
        if (!ended.records.failed)
            return;
        buffer_truncate(&ended.records, size);
    }
    add_to_sum(thread, &record);
}

bool ended_threads_any(void)
{
    return ended.records.size != 0;
}

void ended_threads_write(struct buffer *out)
{
    buffer_append(out, ended.records.data, ended.records.size);
    for (struct sum *sum = ended.sums; sum < ended.sums + SUMS; sum++)
        thread_data_write(&sum->data, sum->record, out);
}

void ended_threads_discard(void)
{
    buffer_fini(&ended.records);
    for (struct sum *sum = ended.sums; sum < ended.sums + SUMS; sum++) {
        sum->record = (struct companion_thread){0};
        thread_data_fini(&sum->data);
    }
}

void ended_threads_after_fork(void)
{
    memset(&ended, 0, sizeof ended);
}
