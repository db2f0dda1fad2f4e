#include "runtime/output/ended_threads.h"

#include "gmonfmt/base/number.h"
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

/* A timeline that stays in the store cannot be thinned below an entry or two, so their number is
   bounded.  Beyond so many, a thread needs twice the entries for each further step.  */
#ifndef ENDED_TIMELINES
#define ENDED_TIMELINES 8192
#endif

enum {
    ENDED_TIMELINES_STEP = ENDED_TIMELINES / 32
};

/* The timeline of a thread whose other records are written already.  */
struct kept_timeline {
    size_t offset; /* where it belongs among those */
    uint64_t start_us, end_us;
    struct timeline_lists lists;
};

struct sum {
    struct companion_thread record;
    struct thread_data data;
};

static struct {
    struct buffer records;   /* as the companion has them */
    struct buffer timelines; /* struct kept_timeline */
    struct sum sums[SUMS];
} ended;

static void add_to_sum(struct thread *thread, const struct companion_thread *record)
{
    static const char names[SUMS][COMPANION_NAME_SIZE] = {"(ended, long)", "(ended, short)"};
    size_t kind =
        record->cpu_ns < SHORT_THREAD_PERIODS * sampler_period_ns() ? SHORT_THREADS : LONG_THREADS;
    struct sum *sum = &ended.sums[kind];
    memcpy(sum->record.name, names[kind], COMPANION_NAME_SIZE);
    struct companion_timeline *life = &sum->record.timeline;
    if (!sum->record.threads++)
        *life = record->timeline;
    life->start_us = least(life->start_us, record->timeline.start_us);
    if (record->timeline.end_us > life->end_us)
        life->end_us = record->timeline.end_us;
    sum->record.cpu_ns += record->cpu_ns;
    sum->record.elapsed_ns += record->elapsed_ns;
    sum->record.ticks.known = true;
    sum->record.ticks.user_ns += record->ticks.user_ns;
    sum->record.ticks.system_ns += record->ticks.system_ns;
    thread_data_merge(&sum->data, &thread->data);
}

static size_t kept_count(void)
{
    return ended.timelines.size / sizeof(struct kept_timeline);
}

static const struct kept_timeline *kept_at(size_t index)
{
    return (const struct kept_timeline *)ended.timelines.data + index;
}

static bool is_worth_keeping(const struct timeline *timeline)
{
    size_t steps =
        (kept_count() - (size_t)least(kept_count(), ENDED_TIMELINES)) / ENDED_TIMELINES_STEP;
    return timeline->count > (uint64_t)TIMELINE_FEW << steps;
}

/* Add THREAD to the records.  A long timeline stays in the store, to be thinned with the others.
   False if memory ran out.  */
static bool add_record(struct thread *thread, struct companion_thread record)
{
    struct timeline *timeline = &thread->data.stacks.timeline;
    size_t size = ended.records.size, kept_size = ended.timelines.size;
    struct kept_timeline *kept =
        is_worth_keeping(timeline) ? buffer_extend(&ended.timelines, sizeof *kept) : NULL;
    if (!kept)
        timeline_shrink(timeline);
    record.timeline.known = !kept;
    thread_data_write(&thread->data, record, &ended.records);
    bool written = !ended.records.failed;
    if (written && kept)
        *kept = (struct kept_timeline){ended.records.size, record.timeline.start_us,
                                       record.timeline.end_us, timeline_detach(timeline)};
    else
        buffer_truncate(&ended.timelines, kept_size);
    if (!written)
        buffer_truncate(&ended.records, size);
    return written;
}

void ended_threads_add(struct thread *thread)
{
    thread_collect_calls(thread, true);
    struct companion_thread record = thread_describe(thread);
    if (ended.records.size >= ENDED_THREADS_SIZE || !add_record(thread, record))
        add_to_sum(thread, &record);
}

bool ended_threads_any(void)
{
    return ended.records.size != 0;
}

void ended_threads_write(struct buffer *out)
{
    size_t done = 0;
    for (size_t i = 0; i < kept_count(); i++) {
        const struct kept_timeline *kept = kept_at(i);
        buffer_append(out, ended.records.data + done, kept->offset - done);
        done = kept->offset;
        struct companion_timeline life = {.start_us = kept->start_us, .end_us = kept->end_us};
        timeline_write(&(struct timeline){.stored = kept->lists}, &life, out);
    }
    if (done < ended.records.size)
        buffer_append(out, ended.records.data + done, ended.records.size - done);
    for (struct sum *sum = ended.sums; sum < ended.sums + SUMS; sum++)
        thread_data_write(&sum->data, sum->record, out);
}

void ended_threads_discard(void)
{
    buffer_fini(&ended.records);
    for (size_t i = 0; i < kept_count(); i++)
        timeline_clear(&(struct timeline){.stored = kept_at(i)->lists});
    buffer_fini(&ended.timelines);
    for (struct sum *sum = ended.sums; sum < ended.sums + SUMS; sum++) {
        sum->record = (struct companion_thread){0};
        thread_data_fini(&sum->data);
    }
}

void ended_threads_after_fork(void)
{
    memset(&ended, 0, sizeof ended);
}
