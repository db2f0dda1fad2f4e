/* The timelines of a run's threads, prepared for scaling.h: what each entry means for the CPUs, and
   whose code its stack is.  */
#ifndef REPORTER_ANALYSIS_LANES_H
#define REPORTER_ANALYSIS_LANES_H

#include "reporter/analysis/wait_kinds.h"
#include "reporter/model/timeline.h"

/* What a thread was doing.  */
enum state {
    STATE_WORK,
    STATE_READY,  /* it has work and no CPU */
    STATE_WAKING, /* its wait is over, and it has no CPU */
    STATE_LOCK,
    STATE_MPI,
    STATE_BLOCKED, /* in I/O or asleep, with work to go on with */
    STATE_PEERS,   /* at a barrier, or idle in a pool */
    STATE_DORMANT, /* in I/O or asleep, and hardly works from here on: a service thread, as a rule
                    */
    STATE_IDLE,    /* waits for a condition, for another to end, or on a pipe for a slower stage */
    STATE_SERVICE, /* a library's own thread, or a service thread on its way to a CPU */
    STATE_UNKNOWN,
    STATES
};

/* Threads that share one job: a team, with those that help it.  */
struct crew {
    const char *name; /* its role, or NULL */
    uint64_t size;    /* in threads */
    uint32_t helpers;
    bool is_pool, is_openmp;
    double busy_seconds, spare_seconds; /* spare time is spent waiting for work */
    double start, end;                  /* of its own threads' lives */
};

/* The share of CREW's time in which it has work, from 0 to 1.  */
static inline double crew_load(const struct crew *crew)
{
    double all = crew->busy_seconds + crew->spare_seconds;
    return all > 0 ? crew->busy_seconds / all : 0;
}

/* One of the frames of a lane's own record.  */
struct lane_frame {
    uint32_t stack; /* its number in the merged stacks */
    uint32_t crew;  /* the index of the one whose job it does */
    bool is_shared; /* others of that crew do the same work */
};

struct lane_entry {
    uint8_t state;
    bool is_brief; /* the thread stayed in that state for less than sampling resolves */
};

struct lane {
    const struct part *part;
    struct timeline timeline;
    struct lane_frame *frames;  /* by number */
    struct lane_entry *entries; /* beside the timeline's */
    uint32_t crew;
    uint32_t helped; /* 1 + the index of another crew that it helps, or 0 */
    bool is_service; /* it hardly ever works */
};

/* One of the merged frames.  */
struct stack {
    uint32_t blamed;     /* the innermost frame of the user's own, or the best that there is */
    uint32_t opener;     /* the user's frame that opened the parallel region around it, or 0 */
    enum wait_kind pool; /* the innermost pool's library on the stack, or WAIT_NONE */
};

struct lanes {
    const struct profile *profile;
    struct lane *items;
    size_t count;
    struct crew *crews;
    size_t crew_count;
    struct record record;        /* the stacks of all lanes, merged */
    struct activity *activities; /* by its frames' numbers */
    struct stack *stacks;        /* likewise */
};

void lanes_init(struct lanes *lanes, const struct profile *profile);
void lanes_fini(struct lanes *lanes);

/* The location of the merged frame NUMBER; FUNCTION_ROOT's for 0.  */
uint32_t lanes_location(const struct lanes *lanes, uint32_t number);

static inline uint32_t lanes_function(const struct lanes *lanes, uint32_t number)
{
    return lanes->profile->locations[lanes_location(lanes, number)].function;
}

/* A stretch shorter than this many times the profile's resolution is not resolved.  */
enum {
    RESOLVED_STEPS = 3
};

#endif
