/* The one model behind every view: what some runs recorded, with addresses turned into functions
   and lines.  A profile holds names and raw measurements; tally.h adds them up.

   Every string is the user's, may hold any byte, and lives as long as the profile.  */
#ifndef REPORTER_MODEL_PROFILE_H
#define REPORTER_MODEL_PROFILE_H

#include "gmonfmt/companion/companion.h"
#include "reporter/options/symspec.h"
#include "reporter/util/alloc.h"
#include "reporter/util/arithmetic.h"
#include "reporter/util/map.h"

/* Time, and the samples that it rests on.  */
struct cost {
    double running; /* seconds */
    double waiting; /* seconds spent blocked; only the wall clock sees any */
    double ready;   /* seconds spent ready to run but without a CPU; likewise */
    uint64_t samples;
};

static inline double cost_seconds(struct cost cost)
{
    return cost.running + cost.waiting + cost.ready;
}

static inline uint64_t cost_microseconds(struct cost cost)
{
    return ((uint64_t)(cost_seconds(cost) * 2e6) + 1) / 2;
}

static inline bool cost_is_zero(struct cost cost)
{
    return !cost.samples && cost_seconds(cost) == 0;
}

static inline void cost_add(struct cost *sum, struct cost cost)
{
    sum->running += cost.running;
    sum->waiting += cost.waiting;
    sum->ready += cost.ready;
    sum->samples += cost.samples;
}

/* WHOLE without its PART.  */
static inline struct cost cost_less(struct cost whole, struct cost part)
{
    return (struct cost){whole.running - part.running, whole.waiting - part.waiting,
                         whole.ready - part.ready, whole.samples - part.samples};
}

/* A program or a library.  */
struct object {
    const char *name;   /* the path's last part, such as "libc.so.6", unless programs share that */
    const char *path;   /* where it was read, or would have been */
    bool is_program;    /* the executable of some process */
    const char *ran_as; /* a program's path as its first process recorded it, or NULL */
    const uint8_t *build_id;
    size_t build_id_size;
};

enum {
    OBJECT_NONE,
    OBJECT_EXECUTABLE /* the program that the user named */
};

/* The first entries of a profile's FUNCTIONS stand for what is no function.  */
enum {
    FUNCTION_ROOT,      /* above the outermost frame of every stack; an unknown caller */
    FUNCTION_UNSAMPLED, /* "<unsampled>": CPU time that no sample stands for */
    FUNCTION_CUT,       /* "<cut>": the unknown outer frames of a stack */
    FUNCTION_FIRST_REAL
};

/* How likely a function is to be one that the user can change, the least likely first.  */
enum ownership {
    OWNERSHIP_UNNAMED,
    OWNERSHIP_LIBRARY, /* installed, in a system header, or in a library with no sign of its source
                        */
    OWNERSHIP_PROGRAM, /* in a program with no such sign, as the libraries of a static one are */
    OWNERSHIP_USER     /* it has source lines, or was compiled with a hook */
};

/* A symbol, or all the inlined copies of one function within an object, or all of an object's
   code that has no symbol, named like "<libc.so.6>".  Names need not be unique.  */
struct function {
    const char *name;     /* see load/naming.h; never shortened */
    const char *symbol;   /* as the linker knows it */
    const char **aliases; /* NULL, or its other symbols and their demangled names, up to a NULL */
    const char *file;     /* where it is defined; NULL if unknown, or without LOAD_LINES */
    uint64_t address;     /* link-time; 0 unless it is a symbol */
    uint32_t line;
    uint32_t object; /* index into OBJECTS; OBJECT_NONE is named "" */
    bool is_inline;
    bool is_local;              /* a static function */
    bool is_merged;             /* its name is like "f | g (merged)" */
    bool is_unnamed;            /* an object's code that has no symbol */
    enum ownership ownership;   /* from load/ownership.h */
    struct symspec_marks marks; /* for symspecs_select with the options' specs */
};

/* Whether FUNCTION stands for many, as "<libc.so.6>" does.  One that only an unwind table tells of
   has no name either, but it has an address.  */
static inline bool function_is_many(const struct function *function)
{
    return function->is_unnamed && !function->address;
}

/* A line of a function, which for inlined code is the inlined function.  Without LOAD_LINES or
   debug info, a function has one location, with no file.  Location N is function N's for each N
   below FUNCTION_FIRST_REAL.  */
struct location {
    uint32_t function;
    uint32_t line;
    const char *file; /* NULL if unknown; equal names share one pointer */
};

enum lock_kind {
    LOCK_MUTEX,
    LOCK_RWLOCK,
    LOCK_OTHER, /* a library's own lock, such as malloc's or an OpenMP critical section */
    LOCK_FUTEX  /* a futex of unknown purpose: perhaps a lock, perhaps a wait for an event */
};

/* Something that a thread of one process was seen to wait for.  Condition variables, semaphores,
   barriers and joins are not among these.  Lock number N is a profile's locks[N - 1], and 0 is no
   lock.  analysis/locks.h names them and adds them up.  */
struct lock {
    enum lock_kind kind;
    const char *symbol; /* the variable that holds it, demangled; NULL if it is in none */
    const char *member; /* where in that variable: "", ".queue.mutex" or "+0x28" */
    uint32_t object;    /* of the variable */
    uint64_t address;   /* run-time; 0 if it stands for many locks that one stack waited for */
};

/* Raw measurements, private to the model: read them through a tally.  */
struct record {
    struct record_frame *frames;
    size_t frame_count;
    struct map frame_index;
    struct record_call *calls;
    size_t call_count;
    struct map call_index;
    struct record_lock *locks;
    size_t lock_count;
    struct map lock_index;
};

/* A part's place on the run's time axis; timeline.h explains it.  All zeros if that is unknown.  */
struct timeline {
    double start, end;              /* of its life, as far as that was recorded */
    struct timeline_entry *entries; /* with LOAD_TIMELINE: in order of their ends */
    size_t entry_count;
    struct timeline_recording *recordings; /* a process's, in order */
    size_t recording_count;
};

/* Where a part's samples came from.  Neither is known of a profile that does not say.  */
enum sampler_bit {
    SAMPLER_EVENTS = 1,
    SAMPLER_TICK = 2
};

/* A process's place in its run.  All zeros if its profile does not record that.  */
struct origin {
    uint64_t run;
    uint64_t start_ns, birth; /* as in struct companion_process */
    uint32_t parent_pid;
    uint32_t parent;   /* 1 + an index into PROCESSES; 0 if the parent is not among them */
    uint32_t depth;    /* the number of its ancestors there */
    bool ends_in_exec; /* a later part is of the same process */
};

/* The work that a thread does, from analysis/roles.h.  All zeros for other parts.  */
struct role {
    /* The first function of the user's that sets it apart, "main", "OpenMP", "TBB" or "".  */
    const char *name;
    uint32_t team;     /* a number from 1, which threads that do the same work share */
    uint32_t function; /* the one that NAME stands for, or FUNCTION_ROOT */
    /* Another team in whose work it takes a share, or 0.  It does so within HELP_FUNCTION or, if
       that is FUNCTION_ROOT, within parallel regions.  */
    uint32_t helps, help_function;
    bool is_pool;            /* it is a worker of OpenMP or TBB */
    bool hides_behind_start; /* NAME is not that of its start routine */
};

/* A thread, a process, or everything.  A process has a part for each program that it ran.  */
struct part {
    const char *label; /* for people: "w0 (1234)", "rank 2", "pid 77", "all" */
    const char *name;  /* a thread's name; "" for others */
    const char *host;
    const char *start; /* the name of a thread's start routine, or "" */
    uint32_t pid;
    uint32_t tid;          /* 0 unless it is a single thread */
    int32_t rank;          /* -1 if none */
    uint32_t process;      /* a thread's or process's index into PROCESSES */
    uint32_t program;      /* likewise into OBJECTS */
    uint64_t thread_count; /* the runtime may fold many ended threads into one */
    struct cost cost;      /* the program's, unsampled time included: the sum of RECORD */
    struct cost overhead;  /* the runtime's own, which is in no record, row or total */
    double cpu_seconds;    /* by its own clock */
    /* CPU_SECONDS as the kernel splits it.  Both are 0 if the profile does not say.  */
    double user_seconds, system_seconds;
    /* The CPUs that a process's threads may use between them, or its cgroup's quota if that is
       less.  In the whole, a CPU or quota that processes share counts once.  0 if unknown.  */
    double cpus_allowed;
    /* A thread that did little but wait for something to do, as the wall clock saw it.  */
    bool is_idle;
    double elapsed_seconds;    /* on the wall clock, COST and OVERHEAD add up to this */
    double unreliable_seconds; /* sampled by a tick that the thread was in step with */
    unsigned samplers;         /* enum sampler_bit */
    const char *executable;    /* a process's, by the path that it recorded */
    uint32_t start_function;   /* that of START, or FUNCTION_ROOT */
    uint32_t serial;           /* a thread's place among all those in the files */
    bool is_pooled;            /* --thread asks for one report of it and its like */
    struct role role;
    struct origin origin; /* a process's */
    struct record record; /* a process's is empty without LOAD_PROCESSES */
    struct timeline timeline;
};

struct profile {
    const char *executable; /* as the user named it */
    const char *path;       /* the first profile or directory, for messages */
    bool has_stacks;        /* from companions; else from plain gmon.out files, with no threads */
    bool has_calls;         /* any call was counted */
    bool by_lines;          /* it was loaded with LOAD_LINES */
    bool has_lines;         /* some location in a program has a file */
    enum companion_clock clock;
    double period_seconds;     /* between samples, nominally */
    unsigned bin_bytes;        /* how finely a sample is placed: 1 with stacks */
    uint64_t cut_samples;      /* samples whose stack is not whole */
    uint64_t inferred_samples; /* whose stack was inferred from code without unwind tables */
    uint64_t searched_samples; /* of blocked threads, whose stack was searched for a frame */
    /* Sums over the samples of the seconds that each stands for; zero without stacks.  */
    double weights, squared_weights;
    uint64_t losses[LOSS_KINDS];

    bool has_timeline;         /* every process recorded when its samples fell */
    bool is_stretch;           /* --from or --to has cut it to whole.timeline; it has no calls */
    double run_seconds;        /* where the axis ends, whatever the stretch */
    double resolution_seconds; /* how finely entries are placed: the period, or a coarser grid */

    struct object *objects;
    size_t object_count;
    struct function *functions;
    size_t function_count;
    struct location *locations;
    size_t location_count;
    bool sees_locks; /* only the wall clock does, and not that of release 1.0 */
    struct lock *locks;
    size_t lock_count;
    struct symspec_marks *line_marks; /* by location, if -l has symspecs to match; else NULL */

    struct part whole;      /* with --thread, only the threads picked */
    struct part idle;       /* with LOAD_IDLE_APART: the waits that are left out of WHOLE, if any */
    struct part *processes; /* by rank, then in the order read */
    size_t process_count;
    size_t exec_count;    /* how many of those parts follow an exec */
    size_t program_count; /* of the objects */
    size_t run_count;     /* the profiles that record no run count as one */
    size_t host_count;    /* in the profiles that record their run */
    struct part *threads; /* with LOAD_THREADS: by process, then in order of creation */
    size_t thread_count;

    /* Sentences that every report must pass on: losses, missing libraries, damaged debug info.
       main prints those of the profile that it loads; HTML and JSON also carry them.  */
    struct string_set notes;

    const char *symbol_hint; /* NULL, or where the symbols of a costly stripped library belong */

    const struct options *options; /* whose filters tallies apply */
    struct string_set strings;
};

void profile_init(struct profile *profile, const char *executable);
void profile_fini(struct profile *profile);

void profile_note(struct profile *profile, const char *format, ...) PRINTF_LIKE(2, 3);

/* How many processes there were: exec makes no new one.  */
static inline size_t profile_distinct_processes(const struct profile *profile)
{
    return profile->process_count - profile->exec_count;
}

/* The program that holds FUNCTION, or NULL if it is in a library or in nothing.  */
static inline const struct object *profile_program_of(const struct profile *profile,
                                                      uint32_t function)
{
    const struct object *object = &profile->objects[profile->functions[function].object];
    return object->is_program ? object : NULL;
}

/* The line on which FUNCTION is defined.  */
struct location profile_definition(const struct profile *profile, uint32_t function);

/* FUNCTION as symspecs see it.  */
struct symspec_subject profile_subject(const struct profile *profile, uint32_t function);

/* "CPU time" or "wall-clock time".  */
const char *profile_clock_name(const struct profile *profile);

/* The same for programs: "cpu" or "wall".  */
const char *profile_clock_key(const struct profile *profile);

/* All of PART's time, as its clocks saw it: the program's and the runtime's.  */
static inline struct cost part_measured(const struct part *part)
{
    struct cost sum = part->cost;
    cost_add(&sum, part->overhead);
    return sum;
}

static inline bool part_has_split(const struct part *part)
{
    return part->user_seconds + part->system_seconds > 0;
}

/* Whether the number of PART's samples tells the error of its shares.  */
static inline bool part_is_reliable(const struct part *part)
{
    return part->unreliable_seconds <= part_measured(part).running / 50;
}

/* The variance, in square seconds, of a COST that is a sampled share of PART's.  */
double profile_variance(const struct profile *profile, const struct part *part, struct cost cost);

/* A difference of more than this many standard errors is taken to be real.  */
enum {
    SIGNIFICANT_ERRORS = 2
};

#endif
