/* Starting a command with the runtime preloaded, and waiting for it.  */
#ifndef REPORTER_RUN_LAUNCH_H
#define REPORTER_RUN_LAUNCH_H

#include "reporter/run/watch.h"

enum {
    STATUS_NOT_RUN = 127
};

struct launch {
    const char *program; /* as typed */
    uint32_t pid;
    int status;         /* as from wait */
    double cpu_seconds; /* of all the descendants that have been waited for */
    struct watch watch;
};

/* Run COMMAND to its end, with its images going to the directory SPOOL.  False after a message.
   Either way, end with launch_fini.  */
bool launch_init(struct launch *launch, char **command, const char *spool);
void launch_fini(struct launch *launch);

#endif
