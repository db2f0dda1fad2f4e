/* The timelines of a process and its threads.  They give the parts their entries, and cut a thread
   to --from and --to before anything else reads it.  */
#ifndef REPORTER_LOAD_LOAD_TIMELINE_H
#define REPORTER_LOAD_LOAD_TIMELINE_H

#include "gmonfmt/companion/weigh.h"
#include "reporter/load/load_thread.h"

/* Find where the process of FACTS, read from PATH, lies on the axis.  False if that is outside the
   stretch.  */
bool load_timeline_place(struct run *run, const struct companion_process *facts, const char *path);

/* Set PROCESS's life, recordings and elapsed time, before its threads are loaded.  */
bool load_timeline_begin(struct run *run, struct part *process,
                         const struct companion_process *facts, struct parse_error *error);

/* The share of the NS that PROCESS spent at no known time which falls in the stretch.  */
uint64_t load_timeline_share(const struct run *run, const struct part *process, uint64_t ns);

/* Cut PROCESS's own figures to the stretch, once everything has been charged.  */
void load_timeline_end(struct run *run, struct part *process);

/* Whether THREAD lived wholly outside the stretch.  */
bool load_timeline_misses(const struct run *run, const struct companion_thread *thread);

/* A thread, as far as it lies in the stretch.  */
struct cut_thread {
    const struct companion_thread *whole;
    struct companion_thread thread; /* its times and its nodes' samples are those of the stretch */
    const uint64_t *node_ns;        /* these two are as in a weigher */
    uint64_t unsampled_ns;
    double start, end; /* of its life */
    double cpu_share;  /* how much of its CPU time is in the stretch */
    /* The rest is private.  */
    struct piece *pieces;
    size_t piece_count;
    struct companion_node *own_nodes;
    uint64_t *own_ns;
};

/* Cut THREAD of PROCESS, which WEIGHER has just weighed.  False if its timeline is damaged.  Either
   way, end with cut_thread_fini.  */
bool cut_thread_init(struct cut_thread *cut, struct run *run, const struct part *process,
                     const struct companion_thread *thread, const struct weigher *weigher,
                     struct parse_error *error);
void cut_thread_fini(struct cut_thread *cut);

/* load_stacks for CUT.  Its entries go to RUN's timeline, if there is one.  */
void load_timeline_stacks(struct run *run, struct part *part, struct record *record,
                          const struct cut_thread *cut);

/* Give RUN's timeline, if there is one, an entry for a COST at FRAME that is as long as PART's
   life.  */
void load_timeline_spread(struct run *run, const struct part *part, uint32_t frame,
                          struct cost cost);

#endif
