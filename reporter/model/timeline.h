/* When the time was spent.  All processes and ranks of a run share one axis, in seconds from the
   first moment that the run recorded.  Several runs each begin at 0.

   If a profile has_timeline, every part's `timeline` (see profile.h) has a start and an end, and
   the whole's are the span of the report: the run, or the stretch of --from and --to.  Everything
   is already cut to that stretch.

   LOAD_TIMELINE adds entries, to the finest parts that are loaded: the threads with LOAD_THREADS,
   else the processes with LOAD_PROCESSES, else the whole.  A thread's entries add up to its cost.
   analysis/slices.h cuts them into equal slices.  */
#ifndef REPORTER_MODEL_TIMELINE_H
#define REPORTER_MODEL_TIMELINE_H

#include "reporter/model/profile.h"

/* COST, spread evenly from START to END, which is later.  So cost.running / (end - start) is the
   share of a CPU that the entry keeps busy, and the sum of that over all entries is the number of
   busy CPUs.

   A sample of a running thread reaches back to the sample before it, unless the thread was idle in
   between.  Threads that take turns on one CPU therefore add up to one CPU at every moment.  An
   unbroken wait is one entry, however long.  One entry is all running, all blocked or all ready,
   but a thread's entries may overlap, and only their sum over a few periods is at most one CPU.

   In a long run the runtime keeps, of each thread's samples within a cell of a grid, one chosen at
   random, which then stands for the time of them all.  Time that has no samples, as <unsampled>
   does, is one entry as long as the thread's life.  The runtime's overhead has none.  */
struct timeline_entry {
    double start, end;
    struct cost cost;
    uint32_t frame; /* the innermost, as a number in the record of the part that has the entry */
    unsigned lock : 31;  /* the number of the lock that it waits for (see struct lock), or 0 */
    bool is_on_pipe : 1; /* it waits to read or write one */
};

/* A stretch in which a process recorded for SECONDS.  That is all of it, unless the program stopped
   and started the recording so often that such stretches were merged.  */
struct timeline_recording {
    double start, end;
    double seconds;
};

/* The piece of COST that lies between the shares FROM and TO of its stretch, each from 0 to 1.
   Adjacent pieces add up to the whole, in samples too.  */
struct cost cost_between(struct cost cost, double from, double to);

/* How much of the time from FROM to TO a PROCESS spent alive and recording.  */
double timeline_recorded_seconds(const struct part *process, double from, double to);

/* The parts that have PROFILE's entries, and their number.  */
const struct part *timeline_parts(const struct profile *profile, size_t *count);

void timeline_fini(struct timeline *timeline);

#endif
