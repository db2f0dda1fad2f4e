/* How far a clock advanced while recording was on.  NOW is always that clock's reading.  */
#ifndef RUNTIME_BASE_STOPWATCH_H
#define RUNTIME_BASE_STOPWATCH_H

#include <stdbool.h>
#include <stdint.h>

struct stopwatch {
    uint64_t total_ns;
    uint64_t since_ns;
    uint64_t first_ns; /* read it through stopwatch_first */
    bool running;
};

enum stopwatch_action {
    STOPWATCH_START,
    STOPWATCH_STOP,
    STOPWATCH_RESET
};

static inline uint64_t stopwatch_read(const struct stopwatch *watch, uint64_t now)
{
    return watch->total_ns + (watch->running && now > watch->since_ns ? now - watch->since_ns : 0);
}

/* The clock's reading when the time that WATCH has counted began.  */
static inline uint64_t stopwatch_first(const struct stopwatch *watch)
{
    return watch->total_ns ? watch->first_ns : watch->since_ns;
}

static inline void stopwatch_update(struct stopwatch *watch, enum stopwatch_action action,
                                    uint64_t now)
{
    watch->first_ns = stopwatch_first(watch);
    watch->total_ns = action == STOPWATCH_RESET ? 0 : stopwatch_read(watch, now);
    watch->since_ns = now;
    if (action != STOPWATCH_RESET)
        watch->running = action == STOPWATCH_START;
}

#endif
