/* Turns samples into time: a node's "weight" is the nanoseconds that its samples stand for.  No
   time is lost.  Over all threads, the nodes' weights, the threads' handler_ns and unsampled_ns,
   and the process's runtime_ns and unseen_ns add up to the process's CPU time, plus the time of
   NODE_WAITING nodes.  Nothing here uses malloc, stdio or floating point.  */
#ifndef GMONFMT_COMPANION_WEIGH_H
#define GMONFMT_COMPANION_WEIGH_H

#include "gmonfmt/companion/companion_read.h"

enum {
    /* A thread that ran for fewer sampling periods has too few samples to be weighed by itself.  */
    SHORT_THREAD_PERIODS = 10
};

struct weigher {
    uint64_t unseen_ns; /* the process's CPU time beyond all its threads: unsampled too */
    /* These two describe the thread last weighed.  Short threads with the same start routine share
       their time by samples, so one of them may weigh more or less than its cpu_ns, or nothing.  */
    const uint64_t *node_ns; /* the weight of each node */
    uint64_t unsampled_ns;   /* CPU time that no sample stands for */
    /* The rest is private.  */
    uint64_t period_ns;
    struct buffer pools, weights;
};

/* Read all threads of IMAGE once, to total the short ones.  The weigher needs weigher_fini whatever
   the result.  */
bool weigher_init(struct weigher *weigher, struct companion_image image, struct parse_error *error);
void weigher_fini(struct weigher *weigher);

/* Weigh any THREAD of that image.  False if memory ran out.  */
bool weigh_thread(struct weigher *weigher, const struct companion_thread *thread);

#endif
