#include "runtime/sample/switch_log.h"

#include "runtime/base/state.h"
#include "runtime/base/sys.h"
#include "runtime/sample/event_source.h"
#include "runtime/sample/perf_event.h"

#include <stdatomic.h>
#include <sys/resource.h>
#include <time.h>

enum {
    /* Room for 256 absences between two looks.  */
    LEAST_RING_SIZE = 8 << 10,
    /* Rings are locked memory, of which the program and the samplers need the rest.  */
    LOCKED_SHARE = 8,
    FEWEST_LOGS = 4,
    MOST_LOGS = 256,
    /* Of data_head in the kernel's struct perf_event_mmap_page.  All ports have its low half first.
     */
    HEAD_OFFSET = 1024,
    RECORD_SWITCH = 14,
    SWITCH_OUT = 1 << 13,
    SWITCH_PREEMPTED = 1 << 14
};

struct record {
    uint32_t type;
    uint16_t flags, size;
    uint64_t time_ns;
};

static _Atomic unsigned open_logs;

static uint32_t ring_size(void)
{
    return perf_event_page_size() > LEAST_RING_SIZE ? (uint32_t)perf_event_page_size()
                                                    : LEAST_RING_SIZE;
}

static size_t mapping_size(void)
{
    return perf_event_page_size() + ring_size();
}

static bool has_room(void)
{
    return open_logs < FEWEST_LOGS ||
           (open_logs < MOST_LOGS &&
            (open_logs + 1) * mapping_size() <= sys_limit(RLIMIT_MEMLOCK) / LOCKED_SHARE);
}

bool switch_log_open(struct switch_log *log, int tid)
{
    if (!has_room() || !event_source_may_open())
        return false;
    *log = (struct switch_log){.opened_ns = sys_clock_ns(CLOCK_MONOTONIC)};
    log->mapping = perf_event_log_switches(tid, mapping_size());
    open_logs += log->mapping != NULL;
    return log->mapping;
}

void switch_log_close(struct switch_log *log)
{
    if (log->mapping) {
        SYS(munmap, log->mapping, mapping_size());
        open_logs--;
    }
    *log = (struct switch_log){0};
}

static uint32_t head_of(const struct switch_log *log)
{
    /* Pairs with the kernel's barrier after it has written a record.  */
    return atomic_load_explicit(
        (const _Atomic uint32_t *)((const char *)log->mapping + HEAD_OFFSET), memory_order_acquire);
}

/* False if the kernel has written over the record at POSITION, or may be doing so.  */
static bool read_record(const struct switch_log *log, uint32_t position, struct record *record)
{
    const volatile struct record *ring =
        (const volatile struct record *)((const char *)log->mapping + perf_event_page_size());
    *record = ring[position % ring_size() / sizeof *record];
    atomic_thread_fence(memory_order_acquire);
    return head_of(log) - position < ring_size();
}

bool switch_log_has_news(const struct switch_log *log)
{
    return head_of(log) != log->end;
}

void switch_log_mark(struct switch_log *log)
{
    log->end = head_of(log);
    log->has_skipped = false;
}

static bool is_sound(const struct switch_log *log, struct record record, uint64_t now_ns)
{
    return record.type == RECORD_SWITCH && record.size == sizeof record &&
           record.time_ns + NS_PER_MS > log->opened_ns && record.time_ns < now_ns + NS_PER_MS;
}

bool switch_log_next(struct switch_log *log, uint64_t now_ns, struct absence *absence)
{
    while (log->position != log->end && !log->is_broken) {
        struct record record;
        if (!read_record(log, log->position, &record)) {
            uint32_t kept = ring_size() / 4 * 3;
            uint32_t resume = log->end - log->position > kept ? log->end - kept : log->end;
            state_lose(LOSS_SWITCHES, (resume - log->position) / sizeof record);
            log->position = resume;
            log->current = (struct absence){0};
            log->has_skipped = true;
            continue;
        }
        log->position += (uint32_t)sizeof record;
        log->is_broken = !is_sound(log, record, now_ns);
        *absence = log->current;
        absence->end_ns = record.time_ns;
        log->current = (struct absence){0};
        if (record.flags & SWITCH_OUT)
            log->current = (struct absence){record.time_ns, 0, !(record.flags & SWITCH_PREEMPTED)};
        else if (absence->start_ns && absence->start_ns <= absence->end_ns && !log->is_broken)
            return true;
    }
    return false;
}

static bool begins_sleep(struct record record)
{
    return (record.flags & (SWITCH_OUT | SWITCH_PREEMPTED)) == SWITCH_OUT;
}

uint64_t switch_log_latest_sleep(const struct switch_log *log)
{
    for (uint32_t position = head_of(log); position != log->position;) {
        struct record record;
        position -= (uint32_t)sizeof record;
        if (!read_record(log, position, &record))
            return 0;
        if (begins_sleep(record))
            return record.time_ns;
    }
    return log->current.is_sleep ? log->current.start_ns : 0;
}

uint64_t switch_log_current_sleep(const struct switch_log *log)
{
    uint32_t head = head_of(log);
    if (head == log->position)
        return log->current.is_sleep ? log->current.start_ns : 0;
    struct record record;
    bool is_read = read_record(log, head - (uint32_t)sizeof record, &record);
    return is_read && begins_sleep(record) ? record.time_ns : 0;
}

void switch_log_after_fork(void)
{
    open_logs = 0;
}
