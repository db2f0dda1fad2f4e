/* Puts back the calls and frames that tail calls hide.  A function that ends in a call jumps to its
   callee, which then seems to have been called by the function's own caller.  The instruction
   before the return address tells who was really called, the jumps in the code tell where that can
   have led, and a thread's counts tell which of them were taken.  Nothing here uses malloc or
   stdio.  */
#ifndef GMONFMT_COMPANION_TAIL_CALLS_H
#define GMONFMT_COMPANION_TAIL_CALLS_H

#include "gmonfmt/base/route.h"
#include "gmonfmt/companion/tail_graph.h"

/* Some of the calls that were recorded as the -pg arc from FROM to SELF.  */
struct tail_share {
    place_t from, self;
    place_t jump; /* within the jump that made them; 0 if they stay with FROM */
    uint64_t count;
    bool ambiguous; /* they stay with FROM only because their caller cannot be told */
};

/* A frame that a stack lacks.  The first of a chain stands for the frame that made the call.  */
struct tail_frame {
    place_t place;        /* 0 for the first */
    enum route_link link; /* how the next frame was reached from this one */
};

struct tail_chain {
    const struct tail_frame
        *frames;  /* outermost first; they last until the next tail_calls_chain */
    size_t count; /* 0 if nothing is known to be missing */
    /* If the chain begins with a gap that is one of several OpenMP regions: those.  */
    const struct tail_frame *regions;
    size_t region_count;
};

/* Set READER.PROGRAM, and the rest to zeros.  One serves all the threads of a process.  */
struct tail_calls {
    struct exit_reader reader;
    /* The rest is private.  */
    const struct companion_thread *thread;
    struct buffer sites;          /* the thread's -pg arcs, sorted by return address */
    struct buffer shares, shared; /* and a flag for each arc */
    struct buffer chains, frames;
    struct pair_map known_chains, site_kinds;
    struct tail_graph graph;
    struct route route;
    bool failed;
};

void tail_calls_fini(struct tail_calls *tails);

/* Whether memory ran out at any time.  Answers were then incomplete.  */
bool tail_calls_failed(const struct tail_calls *tails);

/* Turn to THREAD, which must last as long as it is asked about.  */
void tail_calls_begin(struct tail_calls *tails, const struct companion_thread *thread);

/* Divide the thread's arcs that involve tail calls, and return the COUNT shares.  */
const struct tail_share *tail_calls_share(struct tail_calls *tails, size_t *count);

/* Whether those shares replace the thread's arc with this INDEX.  */
bool tail_calls_replace(const struct tail_calls *tails, size_t index);

/* What is missing between two adjacent frames of one of the thread's stacks.  */
struct tail_chain tail_calls_chain(struct tail_calls *tails, place_t caller, place_t callee);

#endif
