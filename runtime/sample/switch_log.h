/* When a thread left its CPU, why, and when it got one again.  A perf event, which needs no
   privilege, has the kernel write that into a small ring.  Context: as for waits_sample.  */
#ifndef RUNTIME_SAMPLE_SWITCH_LOG_H
#define RUNTIME_SAMPLE_SWITCH_LOG_H

#include <stdbool.h>
#include <stdint.h>

/* A time off the CPU, by the monotonic clock.  */
struct absence {
    uint64_t start_ns; /* 0 for none */
    uint64_t end_ns;
    bool is_sleep; /* with the time in line for a CPU that follows it; or else a preemption */
};

/* All zeros is closed.  */
struct switch_log {
    const void *mapping;
    uint64_t opened_ns;
    uint32_t position, end; /* in bytes ever written */
    struct absence current; /* at POSITION */
    bool has_skipped;       /* the ring was overrun since switch_log_mark */
    bool is_broken;         /* its times are not by our clock, as in a time namespace */
};

/* Begin to log the thread TID.  False if the kernel cannot, or enough logs are open.  */
bool switch_log_open(struct switch_log *log, int tid);

/* Context: also any thread that looks cannot reach.  */
void switch_log_close(struct switch_log *log);

/* Whether the thread has come or gone since the last mark.  */
bool switch_log_has_news(const struct switch_log *log);

/* Let switch_log_next read all that has been written so far.  */
void switch_log_mark(struct switch_log *log);

/* The next absence that ended before the mark, if any.  NOW_NS was read after the mark.  */
bool switch_log_next(struct switch_log *log, uint64_t now_ns, struct absence *absence);

/* When the thread last went to sleep, or 0 if that sleep has been read to its end.  */
uint64_t switch_log_latest_sleep(const struct switch_log *log);

/* When the thread went to sleep, or 0 if it has had a CPU since.  */
uint64_t switch_log_current_sleep(const struct switch_log *log);

/* Context: the child of a fork, which has none of the mappings.  */
void switch_log_after_fork(void);

#endif
