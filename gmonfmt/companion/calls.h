/* Turns the addresses that the hooks recorded into calls from one function to another.  Nothing
   here uses malloc or stdio.  */
#ifndef GMONFMT_COMPANION_CALLS_H
#define GMONFMT_COMPANION_CALLS_H

#include "gmonfmt/companion/tail_calls.h"

/* Each place lies within the function concerned and can be looked up as it is.  */
struct call {
    place_t caller; /* SITE, or the address of the calling function if that was inlined */
    place_t callee; /* for an inlined function, its address, which may be a PLT stub */
    place_t site;   /* the instruction that made the call, or where the inlined copy begins */
    uint64_t count;
    bool inlined;   /* the callee is an inlined copy, seen by -finstrument-functions */
    bool internal;  /* a function entered its own fragment: no call once fragments are folded */
    bool ambiguous; /* tail calls may lie between CALLER and CALLEE, and it is not known which */
};

/* Start with all zeros.  The list reuses its memory from one thread to the next.  */
struct call_list {
    const struct call *calls;
    size_t count;
    /* If RECEIVE is set it is handed each call, with DATA, and the list stays empty.  */
    void (*receive)(void *data, const struct call *call);
    void *data;
    /* The rest is private.  */
    struct buffer store, entries, scratch;
};

/* Replace LIST's calls by those of THREAD.  A pair of functions may occur more than once.  A
   function with both kinds of instrumentation is counted once.  Tail calls go to their true callers
   unless TAILS, which must have begun THREAD, is NULL.  False if memory ran out.  */
bool calls_resolve(struct call_list *list, const struct companion_thread *thread,
                   symbol_finder *find, void *context, struct tail_calls *tails);

void call_list_fini(struct call_list *list);

#endif
