/* Which threads --thread takes: by ID, by name, or by role if no thread has such a name.  Roles
   come from comparing all the threads, so those are surveyed first.  */
#ifndef REPORTER_LOAD_PICKS_H
#define REPORTER_LOAD_PICKS_H

#include "reporter/model/profile.h"
#include "reporter/options/options.h"

struct picks {
    const struct options *options;
    bool *is_met;       /* for each --thread: has it taken any? */
    bool *is_role;      /* likewise: is it no thread's name? */
    struct role *roles; /* from the survey, by serial number; only the names hold */
    size_t role_count;
    uint32_t threads_read; /* the loader counts them, which gives each its serial number */
};

void picks_init(struct picks *picks, const struct options *options);
void picks_fini(struct picks *picks);

/* Whether some --thread may be a role.  */
bool picks_need_survey(const struct picks *picks);

/* Learn from ALL, which holds every thread of the files that PROFILE is about to load.  */
void picks_survey(struct picks *picks, const struct profile *all, struct profile *profile);

/* Whether to load THREAD, which is the last one read.  */
bool picks_take(struct picks *picks, const struct companion_thread *thread);

/* Give PROFILE's threads the names that they had in the survey, and mark those of pools.  Returns
   false, after a message, if some --thread took none.  Context: their roles are assigned.  */
bool picks_finish(const struct picks *picks, struct profile *profile);

#endif
