/* What each frame of a stack is doing: working, or waiting and for what.  OpenMP, TBB and MPI wait
   by spinning, which the clocks cannot tell from work, so this goes by the names on the stack.  */
#ifndef REPORTER_ANALYSIS_WAIT_KINDS_H
#define REPORTER_ANALYSIS_WAIT_KINDS_H

#include "reporter/analysis/tally.h"

enum wait_kind {
    WAIT_NONE,
    WAIT_OPENMP, /* barriers and idle workers */
    WAIT_TBB,    /* looking for a task */
    WAIT_LOCK,
    WAIT_CONDITION, /* also semaphores and futures */
    WAIT_BARRIER,
    WAIT_JOIN, /* for a thread or a child process to end */
    WAIT_MPI,
    WAIT_BLOCKED, /* asleep for any other reason */
    WAIT_KINDS
};

/* Whether KIND is that of a library that deals work out to a pool of threads.  */
static inline bool wait_kind_is_pool(enum wait_kind kind)
{
    return kind == WAIT_OPENMP || kind == WAIT_TBB;
}

/* "OpenMP", "lock" and so on.  */
const char *wait_kind_name(enum wait_kind kind);

struct activity {
    /* What the frame's self time was spent waiting for.  Never WAIT_BLOCKED, which stands for the
       blocked time of a WAIT_NONE frame.  */
    enum wait_kind wait;
    /* Its running time is waiting too.  Not so where a free mutex is taken, nor where no other
       thread exists.  */
    bool spins;
    /* The frame that answers for the stack in every report: the innermost of those whose functions
       are most likely the user's.  For want of any, it is a template's, or else this one.  */
    uint32_t blamed;
    uint32_t user;    /* its function; FUNCTION_ROOT if no function on the stack IS_USER */
    uint32_t call;    /* the first after the innermost that IS_USER, or that one itself */
    uint32_t region;  /* the node at which the innermost parallel region or task began, or 0 */
    bool is_user;     /* the function is not of libc, the C++ library, OpenMP, TBB or MPI */
    bool is_template; /* it is of the C++ library or TBB, and may have the user's code inlined */
    bool is_nameless; /* it is a region of clang's, whose name does not tell whose it is */
    bool is_launcher; /* only the start-up code of a process or thread is on the stack so far */
    bool is_service;  /* on a thread that MPI started for itself, whose sleep holds nobody up */

    /* Only for a tree.  */
    struct cost work;           /* the frame's total time, less waiting */
    struct cost work_in_region; /* the same, less the parallel regions that it opens */
    const char *colour;         /* "program", "library", "waiting" or "other" */

    /* Private.  */
    uint8_t trait;
    uint8_t rank;           /* of BLAMED */
    uint32_t caller_object; /* of the innermost function that IS_USER */
    uint32_t wait_object;   /* where the wait began */
};

/* Whether the frame NUMBER is that of its stack's USER.  */
static inline bool activity_is_users_frame(const struct activity *activities, uint32_t number)
{
    return activities[number].blamed == number && activities[number].user != FUNCTION_ROOT;
}

/* Whether a thread that is blocked in ACTIVITY waits as a server does for its next request.  */
bool activity_awaits_events(const struct profile *profile, const struct activity *activity);

/* An activity for each node of TREE, to be freed.  */
struct activity *wait_kinds_classify(const struct profile *profile, const struct tree *tree);

/* An activity for each frame number of RECORD, and for 0; to be freed.  KNOWN, empty at first,
   saves work from one call to the next.  */
struct activity *wait_kinds_classify_record(const struct profile *profile,
                                            const struct record *record, struct map *known);

/* The activity of FUNCTION, had start-up code called it.  */
struct activity wait_kinds_classify_function(const struct profile *profile, uint32_t function,
                                             struct map *known);

#endif
