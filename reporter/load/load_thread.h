/* One thread of a companion: its stacks and calls, with places turned into locations.  */
#ifndef REPORTER_LOAD_LOAD_THREAD_H
#define REPORTER_LOAD_LOAD_THREAD_H

#include "gmonfmt/companion/calls.h"
#include "gmonfmt/companion/companion_read.h"
#include "reporter/load/loader.h"

/* One process, while its threads are loaded.  */
struct run {
    struct loader *loader;
    struct map objects; /* from a number in a place to the profile's object */
    uint32_t last_object;
    const char *executable; /* by the path that it recorded */
    struct companion_image image;
    struct buffer arcs; /* of the thread at hand, from run_sort_arcs */
    struct call_list calls;
    bool is_rank;                          /* of a job that has others */
    struct companion_thread short_threads; /* their sum, for lock_step.h */
    struct tail_calls tails;
    struct nesting *nesting;
    struct module *jit; /* NULL until an address in no object is met */
    /* For load_locks.h.  */
    struct buffer locks;     /* struct companion_lock */
    struct map lock_numbers; /* from the process's to the profile's */
    /* For load_timeline.h.  */
    struct placement placement;
    double start, end;         /* of the process's life, on the axis */
    struct buffer entries;     /* struct companion_entry: of the record read last */
    struct timeline *timeline; /* where entries go; NULL if they are not wanted */
};

void run_fini(struct run *run);

/* Put THREAD's arcs in order of their callees' addresses, in memory that lasts until the next call.
   Symbols, code and names are then read in order, which in a large program saves most cache misses.
 */
void run_sort_arcs(struct run *run, struct companion_thread *thread);

/* Turn to THREAD, before its stacks or calls are loaded.  */
void run_begin_thread(struct run *run, const struct companion_thread *thread);

/* The module that holds PLACE, opened.  */
struct module *run_module(struct run *run, place_t place);

/* The symbol that holds PLACE in a struct run, or NULL; a symbol_finder.  */
const struct symbol *run_symbol(void *run, place_t place);

/* What became of a node.  Its entries in the timeline get the same.  */
struct loaded_node {
    bool is_absent; /* set beforehand: it is on no stack of the stretch */
    uint32_t frame; /* that was charged, or 0 */
    uint32_t stack; /* FRAME, or for the runtime's own time the frame that it worked for */
    uint32_t lock;  /* that it waits for, or 0 */
    struct cost cost;
};

/* Add THREAD's stacks to RECORD, and their time to PART.  NODE_NS is the weight of each node, and
   LOADED has an item for each.  */
void load_stacks(struct run *run, struct part *part, struct record *record,
                 const struct companion_thread *thread, const uint64_t *node_ns,
                 struct loaded_node *loaded);

void load_calls(struct run *run, struct record *record, const struct companion_thread *thread);

static inline double seconds_of(uint64_t ns)
{
    return (double)ns / 1e9;
}

#endif
