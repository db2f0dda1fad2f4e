/* Why a run does not keep its CPUs at work.  CPUS times the elapsed time is split, with no overlap,
   into work and losses, and each loss is blamed on code.  mtgprof(1) gives the rules.  */
#ifndef REPORTER_ANALYSIS_SCALING_H
#define REPORTER_ANALYSIS_SCALING_H

#include "reporter/model/profile.h"

/* Why a CPU was idle or wasted, and which function gets the blame.  */
enum scaling_kind {
    SCALING_SERIAL,    /* the other workers have nothing to do; the one that runs meanwhile */
    SCALING_IMBALANCE, /* peers have finished their share; the one that runs meanwhile */
    SCALING_LOCK,      /* the holder, or the waiter if no holder is known */
    SCALING_MPI,       /* the caller of MPI */
    SCALING_BLOCKED,   /* I/O or sleep; the one that waits */
    SCALING_IDLE,     /* threads wait for requests, in epoll_wait or the like; the one that waits */
    SCALING_STARVED,  /* threads are ready and get no CPU; none */
    SCALING_PROFILER, /* the runtime's own time; none */
    SCALING_KINDS
};

/* All that one function lost in one way; or, among the findings, many small such losses.  */
struct scaling_loss {
    enum scaling_kind kind;
    double seconds;        /* of CPU time */
    double saving_seconds; /* the most elapsed time that a cure saves; 0 if none is promised */
    struct location where; /* its costliest line; the function is FUNCTION_ROOT if none is blamed */
    size_t place_count;    /* of the losses that it stands for; WHERE is the greatest one's */
    bool is_brief;         /* most of it came in stretches shorter than sampling resolves */
    bool is_unsure; /* on the CPU clock, most of it may as well be a wait or a lack of CPUs */

    /* For the advice.  Each is NULL, or has no file, where it does not apply.  */
    struct location region; /* where its OpenMP region begins, or where its lock is asked for */
    bool starts_mpi;        /* or ends it */
    bool in_join;           /* it waits for another to end */
    bool in_tbb;            /* it is in a task of TBB */
    const char *lock;       /* the lock's name */
    bool blames_waiter;     /* the lock's holder is unknown */
    const char *stage;      /* in a pipeline: the threads that run it */
    const char *held_up;    /* and those that wait for them */
};

/* While K threads work, each one's stack gets 1/K of the elapsed time and of the idle CPUs' time.
 */
struct scaling_function {
    uint32_t function;
    double elapsed_seconds, idle_seconds;             /* self */
    double total_elapsed_seconds, total_idle_seconds; /* with callees */
};

struct scaling {
    const struct profile *profile;
    double elapsed_seconds;
    unsigned cpus;          /* --cpus, or else the lesser of the next two */
    unsigned allowed_cpus;  /* by affinity and quota; 0 if the profile does not say */
    unsigned most_workers;  /* the most threads that had work at once */
    double working_seconds; /* with all the losses, this makes CPUS * ELAPSED_SECONDS */
    double busy_cpus;       /* the mean number at work */
    double efficiency;      /* BUSY_CPUS / CPUS, from 0 to 1 */
    double excess_seconds;  /* work that did not fit on CPUS, and is in none of these figures */
    double resolution_seconds;
    double kind_seconds[SCALING_KINDS];
    struct scaling_loss *losses; /* the greatest first */
    size_t loss_count;
    struct scaling_loss *findings; /* what is worth telling a person, the greatest first */
    size_t finding_count;
    struct scaling_function *functions; /* by self elapsed time, descending */
    size_t function_count;

    /* Private.  */
    struct scaling_line *lines;
    size_t line_count;
    struct map line_index; /* (kind, location) */
    struct string_set strings;
    struct loss_times *times;
};

/* Why PROFILE cannot be accounted for, as "cause; remedy", or NULL if it can.  It must have been
   loaded with its threads and their timelines, and with LOAD_LINES for lines.  */
const char *scaling_obstacle(const struct profile *profile);

/* Account for PROFILE, which has no obstacle.  */
void scaling_init(struct scaling *scaling, const struct profile *profile);
void scaling_fini(struct scaling *scaling);

/* The same as scaling_init, and note in TIMES when the losses fell: see loss_times.h.  */
void scaling_init_timed(struct scaling *scaling, const struct profile *profile,
                        struct loss_times *times);

/* "serial", "imbalance" and so on.  */
const char *scaling_kind_name(enum scaling_kind kind);

/* LOSS with the place and the advice of LOCATION, which must have a part in it.  */
struct scaling_loss scaling_loss_at(const struct scaling *scaling, struct scaling_loss loss,
                                    uint32_t location);

/* Whether LOSS is great enough to be a finding.  */
bool scaling_loss_matters(const struct scaling *scaling, const struct scaling_loss *loss);

/* Sentences for every report to share.  Each is one line, holds the user's text, and is to be
   freed.  */

/* "In 1.10 s, 1.45 of 2 CPUs were at work on average: 73% efficiency."  */
char *scaling_verdict(const struct scaling *scaling);

/* "load (app.c:6) runs while other CPUs have nothing to do; a cure saves up to 0.30 s."  */
char *scaling_finding(const struct scaling *scaling, const struct scaling_loss *loss);

/* The same without the saving.  */
char *scaling_cause(const struct scaling *scaling, const struct scaling_loss *loss);

/* What to try against LOSS.  */
char *scaling_advice(const struct scaling *scaling, const struct scaling_loss *loss);

/* Add to CAVEATS what limits these figures, such as the CPU clock.  */
void scaling_caveats(const struct scaling *scaling, struct string_set *caveats);

#endif
