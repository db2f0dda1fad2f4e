/* A trace is the timeline of one thread, prepared for scaling.h: what each entry means for the
   CPUs, and whose code its stack is.  */
#ifndef REPORTER_ANALYSIS_TRACES_H
#define REPORTER_ANALYSIS_TRACES_H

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

/* Threads that share one job: those of one role, with those that help them.  */
struct team {
    const char *name; /* its role, or NULL */
    uint64_t size;    /* in threads */
    uint32_t helpers;
    bool is_pool, is_openmp;
    double busy_seconds, spare_seconds; /* spare time is spent waiting for work */
    double start, end;                  /* of its own threads' lives */
};

/* The share of TEAM's time in which it has work, from 0 to 1.  */
static inline double team_load(const struct team *team)
{
    double all = team->busy_seconds + team->spare_seconds;
    return all > 0 ? team->busy_seconds / all : 0;
}

/* One of the frames of a trace's own record.  */
struct trace_frame {
    uint32_t stack; /* its number in the merged stacks */
    uint32_t team;  /* the index of the one whose job it does */
    bool is_shared; /* others of that team do the same work */
};

struct trace_entry {
    uint8_t state;
    bool is_brief; /* the thread stayed in that state for less than sampling resolves */
};

struct trace {
    const struct part *part;
    struct timeline timeline;
    struct trace_frame *frames;  /* by number */
    struct trace_entry *entries; /* beside the timeline's */
    uint32_t team;
    uint32_t helped; /* 1 + the index of another team that it helps, or 0 */
    bool is_service; /* it hardly ever works */
};

/* One of the merged frames.  */
struct stack {
    uint32_t
        place; /* the activity's blamed frame, unless that lacks the line that an outer one has */
    uint32_t opener;     /* the user's frame that opened the parallel region around it, or 0 */
    enum wait_kind pool; /* the innermost pool's library on the stack, or WAIT_NONE */
    bool awaits_events;  /* if it is blocked */
};

struct traces {
    const struct profile *profile;
    struct trace *items;
    size_t count;
    struct team *teams;
    size_t team_count;
    struct record record;        /* the stacks of all traces, merged */
    struct activity *activities; /* by its frames' numbers */
    struct stack *stacks;        /* likewise */
};

void traces_init(struct traces *traces, const struct profile *profile);
void traces_fini(struct traces *traces);

/* The location of the merged frame NUMBER; FUNCTION_ROOT's for 0.  */
uint32_t traces_location(const struct traces *traces, uint32_t number);

static inline uint32_t traces_function(const struct traces *traces, uint32_t number)
{
    return traces->profile->locations[traces_location(traces, number)].function;
}

/* A stretch shorter than this many times the profile's resolution is not resolved.  */
enum {
    RESOLVED_STEPS = 3
};

#endif
