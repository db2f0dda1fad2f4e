/* Starting a command with the runtime preloaded, and waiting for it.  */
#ifndef REPORTER_RUN_LAUNCH_H
#define REPORTER_RUN_LAUNCH_H

#include "reporter/run/watch.h"

#include <signal.h>

enum {
    STATUS_NOT_RUN = 127
};

struct launch {
    const char *program; /* as typed */
    uint32_t pid;
    int status;         /* as from wait */
    double cpu_seconds; /* of all the descendants that have been waited for */
    struct watch watch;
    bool holds_signals;
    sigset_t mask; /* as it was before */
};

/* Run COMMAND to its end, with its images going to the directory SPOOL.  False after a message.
   Either way, end with launch_fini.  Until then, signals such as a second Ctrl-C are held back, so
   that the images can be saved.  */
bool launch_init(struct launch *launch, char **command, const char *spool);
void launch_fini(struct launch *launch);

#endif
