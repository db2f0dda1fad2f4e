/* Which files belong to which run, as their companions tell.  */
#ifndef REPORTER_LOAD_RUNS_H
#define REPORTER_LOAD_RUNS_H

#include "reporter/input/search.h"

struct newest_run {
    /* Just gmon.out, which may be missing, if no profile that records its run is newer.  */
    struct input_list files;
    char *executable; /* what its first process ran last; NULL if it does not say */
    bool has_wanted;  /* some process of it ran the executable that was asked for */
    bool lacks_first; /* it is no job of ranks, and yet gmon.out is not among its files */
    /* Profiles that were written since it began, and have no companion to say whose they are.  */
    size_t doubtful_count;
    char *doubtful; /* the first of them */
};

/* Find the newest run in the current directory.  With PREFER_WANTED, the runs in which no process
   ran the executable WANTED count only if there are no others.  */
void newest_run_init(struct newest_run *newest, const char *wanted, bool prefer_wanted);
void newest_run_fini(struct newest_run *newest);

/* The runs in which some process ran a given executable.  */
struct wanted_runs {
    struct map runs; /* keyed by (run, 0), and by (run, 1 + the index of a file that shows it) */
    char *namesake;  /* the path of another build that has its name, or NULL */
};

/* Read FILES for the runs of the executable WANTED.  False after a message.  Either way, end with
   wanted_runs_fini.  */
bool wanted_runs_init(struct wanted_runs *found, const struct input_list *files,
                      const char *wanted);
void wanted_runs_fini(struct wanted_runs *found);

#endif
