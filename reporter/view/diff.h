/* What the files of --diff share.  The report's profile is the new one.  */
#ifndef REPORTER_VIEW_DIFF_H
#define REPORTER_VIEW_DIFF_H

#include "reporter/analysis/changes.h"
#include "reporter/view/view.h"

static inline bool diff_has_elapsed(const struct profile *old, const struct profile *new)
{
    return old->has_stacks && new->has_stacks;
}

/* What to call the sum of the functions' times, so that nobody takes it for the elapsed time.  */
static inline const char *diff_time_name(const struct profile *profile)
{
    return profile->clock == COMPANION_CLOCK_WALL ? "the sum of running and waiting" : "CPU time";
}

void diff_put_name(const struct report *report, const struct change *change);

/* A table of the functions whose calls take more CPU time, and why; then a blank line.  Nothing if
   there are none.  */
void diff_put_causes(const struct report *report, const struct changes *changes);

/* Whether the two profiles hold what --diff-calls is to judge.  False after a message.  */
bool diff_can_judge(const struct report *report, const struct profile *old);

/* Whether CHANGES, of the whole profiles, are within --diff-threshold and --diff-calls.  False
   after a message for each that is passed.  */
bool diff_judge(const struct report *report, const struct profile *old,
                const struct changes *changes);

#endif
