/* What each frame of a tree is doing: working, or waiting and for what.  OpenMP and MPI wait by
   spinning, which the clocks cannot tell from work, so this goes by the names on the stack.  */
#ifndef REPORTER_ANALYSIS_WAIT_KINDS_H
#define REPORTER_ANALYSIS_WAIT_KINDS_H

#include "reporter/analysis/tally.h"

enum wait_kind {
    WAIT_NONE,
    WAIT_OPENMP, /* barriers and idle workers */
    WAIT_LOCK,   /* also condition variables, semaphores and POSIX barriers */
    WAIT_MPI,
    WAIT_BLOCKED, /* asleep for any other reason */
    WAIT_KINDS
};

struct activity {
    /* What the frame's self time was spent waiting for.  Never WAIT_BLOCKED, which stands for the
       blocked time of a WAIT_NONE frame.  */
    enum wait_kind wait;
    /* USER is the innermost function on the stack that is the user's own, or FUNCTION_ROOT.  CALL
       is the function that USER called on the way here, or USER itself.  */
    uint32_t user, call;
    uint32_t region;  /* the node at which the innermost OpenMP parallel region began, or 0 */
    bool is_launcher; /* only the start-up code of a process or thread is on the stack so far */
    bool is_service;  /* on a thread that MPI started for itself, whose sleep holds nobody up */
    struct cost work; /* the frame's total time, less waiting */
    struct cost work_in_region; /* the same, less the parallel regions that it opens */
    const char *colour;         /* "program", "library", "waiting" or "other" */
};

/* An activity for each node of TREE, to be freed.  */
struct activity *wait_kinds_classify(const struct profile *profile, const struct tree *tree);

#endif
