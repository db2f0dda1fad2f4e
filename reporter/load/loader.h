/* What the files behind load.h share.  */
#ifndef REPORTER_LOAD_LOADER_H
#define REPORTER_LOAD_LOADER_H

#include "reporter/input/input.h"
#include "reporter/load/axis.h"
#include "reporter/load/cpus.h"
#include "reporter/load/load.h"
#include "reporter/load/picks.h"
#include "reporter/load/resolve.h"
#include "reporter/load/runs.h"
#include "reporter/load/variables.h"
#include "reporter/model/record.h"

enum lock_step_cause {
    LOCK_STEP_NONE,
    LOCK_STEP_WAKING,
    LOCK_STEP_SPINNING,
    LOCK_STEP_QUEUEING,
    LOCK_STEP_MISCOUNTED
};

/* The threads that were in step with the tick, and the facts of the one with the most time.  */
struct lock_step_findings {
    uint64_t threads;
    double worst_seconds;
    enum lock_step_cause cause;
    uint64_t refusal; /* enum event_refusal */
};

struct loader {
    struct profile *profile;
    unsigned flags; /* load_flags, with LOAD_PEERS settled */
    const struct input_list *files;
    size_t file;                    /* the index of the one being read */
    bool surveyed;                  /* the next member is filled in, as it is on first need */
    struct wanted_runs wanted_runs; /* whose other programs belong in the profile */
    struct axis axis;
    struct modules modules;
    struct resolver resolver;
    struct variables variables;
    struct cpu_count cpus;
    struct idle_wait *idle_waits; /* for idle.h */
    size_t idle_wait_count;
    uint64_t idle_thread_count;
    bool lacks_split;   /* some process does not say how much of its time was in the kernel */
    struct map holders; /* by an OpenMP region's function: the location that a stack began it at */
    size_t plain_count; /* profiles without a companion */
    struct lock_step_findings lock_step;
    size_t snapshot_count, killed_count;
    uint32_t last_signal;
    uint32_t least_job_size, greatest_job_size; /* 0 if none is known */
    struct picks picks;
};

enum load_result {
    LOAD_DONE,
    LOAD_FAILED,       /* after a message */
    LOAD_OTHER_PROGRAM /* only where that is excusable; nothing was added */
};

/* Add one process.  EXCUSABLE says whether it may turn out to be a run of another program.  */
enum load_result load_companion(struct loader *loader, const char *path,
                                struct companion_image image, bool excusable);
bool load_gmon(struct loader *loader, const struct input *input);

/* Context: all is loaded.  */
void loader_arrange_parts(struct profile *profile);

/* The time during which any process was recording.  Of a run on several hosts it is the longest
   host's, and runs add up, as their costs do.  Context: all is loaded.  */
double loader_elapsed_seconds(const struct profile *profile);

/* Context: all is loaded, and the processes are in order of rank.  */
void loader_add_notes(const struct loader *loader);

/* A process's part is filled in between these two.  */
struct part *loader_begin_process(struct loader *loader);
void loader_end_process(struct loader *loader, struct part *process);

/* Where the measurements of PROCESS go.  */
struct record *loader_record(struct loader *loader, struct part *process);

/* Add SPOT's frames below PARENT, and return the innermost.  */
uint32_t loader_descend(struct record *record, uint32_t parent, struct spot spot);

static inline struct module *loader_executable(const struct loader *loader)
{
    return loader->modules.items[OBJECT_EXECUTABLE];
}

static inline uint32_t loader_function(const struct loader *loader, uint32_t location)
{
    return loader->profile->locations[location].function;
}

#endif
