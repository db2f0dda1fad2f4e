/* How evenly some threads, or some processes, share their work, and where they wait.

   A function's work is its total time less waiting.  A parallel region's work goes to the region's
   body and not to the functions that opened it, which are on one thread's stack only.  */
#ifndef REPORTER_ANALYSIS_BALANCE_H
#define REPORTER_ANALYSIS_BALANCE_H

#include "reporter/analysis/wait_kinds.h"

struct work {
    uint32_t function;
    struct cost cost;
    struct cost help; /* the part of COST that is a share of the work of a team that it helps */
    /* The nearest function of the user's above it, or FUNCTION_ROOT, where it does most work.  */
    uint32_t caller;
    uint32_t depth; /* there */
    bool is_user, leads_to_user;
    bool is_wrapper; /* it only leads to the function of the peer's role, and is not compared */
};

struct wait_site {
    enum wait_kind kind;
    uint32_t user, call; /* as in struct activity */
    double seconds;
};

/* Whether it is that of a pool's worker that has finished its share of a region.  */
static inline bool wait_site_is_idle(const struct wait_site *site)
{
    return wait_kind_is_pool(site->kind) && site->user == FUNCTION_ROOT;
}

struct peer {
    const struct part *part;
    uint64_t weight; /* above 1 for ended threads folded into one part; times are then their mean */
    double working, waiting;
    double ready;       /* it had work and no CPU */
    struct work *works; /* of the functions that it was seen in or counted a call of */
    size_t work_count;
    struct wait_site *sites; /* the longest first */
    size_t site_count;
};

/* One function's work over a team: the processes of one program, or the threads that do the same
   work, as struct role has it.  Of several teams that run a function, this is the least even.  */
struct spread {
    uint32_t function;
    uint64_t peer_count;
    double least, mean, greatest;
    uint32_t slowest;  /* index into PEERS */
    bool within_error; /* sampling alone could put GREATEST that far above MEAN */
    uint32_t caller;   /* as in struct work, on the slowest */
    bool is_repeat;    /* a caller or callee shows the same finding */
};

struct balance {
    struct peer *peers;
    size_t peer_count;
    struct spread *spreads; /* by GREATEST less MEAN, descending; only functions with some work */
    size_t spread_count;
};

/* Compare COUNT PARTS.  Only the functions flagged in SELECTED get works and spreads.  */
void balance_init(struct balance *balance, const struct profile *profile, const struct part *parts,
                  size_t count, const bool *selected);
void balance_fini(struct balance *balance);

#endif
