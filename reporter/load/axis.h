/* Puts processes on their run's time axis, and finds the stretch that --from and --to mean.  */
#ifndef REPORTER_LOAD_AXIS_H
#define REPORTER_LOAD_AXIS_H

#include "reporter/input/search.h"
#include "reporter/load/thin_entries.h"

/* All zeros knows no run.  */
struct axis {
    struct axis_run *runs;
    size_t run_count;
    struct map run_index;
    bool surveyed;
    struct thinning thinning; /* that the survey found entries to need */
    const char *lacking;      /* a profile that has no timeline, or NULL */
};

/* Where a process lies on the axis.  */
struct placement {
    double zero;     /* where the times of its timeline records count from */
    double from, to; /* the stretch of its run that is wanted */
};

/* Learn where every run in FILES begins and ends.  Without that, the axis is provisional until
   axis_finish, and cannot take entries or a stretch.  False after a message.  */
bool axis_survey(struct axis *axis, const struct input_list *files, const struct options *options);

/* Place a PROCESS whose timeline is known.  */
struct placement axis_place(struct axis *axis, const struct companion_process *process,
                            const struct options *options);

/* Settle PROFILE's axis, once all is loaded and before its parts are arranged.  False after a
   message if there is no such stretch.  */
bool axis_finish(const struct axis *axis, struct profile *profile);

void axis_fini(struct axis *axis);

#endif
