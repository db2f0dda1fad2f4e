/* --run: run a command with the runtime preloaded, and make one profile of all that it started.  */
#ifndef REPORTER_RUN_RUN_H
#define REPORTER_RUN_RUN_H

#include "gmonfmt/base/buffer.h"
#include "reporter/util/map.h"

struct run_result {
    char *executable;        /* the one that the command's process was running when it ended */
    char *profile;           /* the path under which input_init finds the profile */
    struct string_set notes; /* what the user should be told after the report */
    /* The rest is private.  */
    struct buffer gmon, companion;
};

/* Run COMMAND to its end.  False if there is no profile; a message or a note then gives the cause.
   Either way, end with run_result_fini.  */
bool run_result_init(struct run_result *run, char **command);
void run_result_fini(struct run_result *run);

/* False, after a message, if a run would write over the profile at PATH, or into the directory.  */
bool run_spares(const char *path);

#endif
