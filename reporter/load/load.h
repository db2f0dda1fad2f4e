/* From files to a profile.  */
#ifndef REPORTER_LOAD_LOAD_H
#define REPORTER_LOAD_LOAD_H

#include "reporter/model/profile.h"
#include "reporter/options/options.h"

/* What to keep beyond the merged result; each costs time or memory.  */
enum load_flags {
    LOAD_LINES = 1,
    LOAD_THREADS = 2,
    LOAD_PROCESSES = 4,
    LOAD_PEERS = 8,     /* LOAD_PROCESSES, and LOAD_THREADS unless there are many profiles */
    LOAD_TIMELINE = 16, /* the entries of model/timeline.h, if the profile has_timeline */
    /* Move idle threads' waits from the whole to the profile's IDLE, if they would bury the rest.
       Threads keep theirs.  So do processes with LOAD_PROCESSES, which needs LOAD_THREADS here.  */
    LOAD_IDLE_APART = 32
};

/* Merge the runs of EXECUTABLE that PATHS name, as files or directories, one process at a time and
   with the other programs of those runs.  FLAGS is a
   set of load_flags.  On failure the reason is on standard error.  Either way, end with
   profile_fini.  Any number of profiles may be loaded side by side.  */
bool profile_load(struct profile *profile, const char *executable, const struct words *paths,
                  const struct options *options, unsigned flags);

/* The same for the newest run in the current directory.  If OPTIONS name no executable and the run
   has no a.out, the executable is that of its first process.  */
bool profile_load_newest(struct profile *profile, const struct options *options, unsigned flags);

#endif
