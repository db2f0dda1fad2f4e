/* The directory in which the processes of a run leave their images: gmonfmt/companion/spool.h.  */
#ifndef REPORTER_RUN_SPOOL_H
#define REPORTER_RUN_SPOOL_H

#include "gmonfmt/companion/companion.h"
#include "reporter/util/map.h"

struct spooled {
    struct companion_image image; /* as it was written; PROCESS may have changed since */
    struct companion_process process;
    struct companion_object executable;
    struct companion_image records; /* all but the process's */
    uint64_t seen_ns;               /* the CPU time that it accounts for, recorded or not */
};

struct spool_failure {
    uint32_t pid;
    int error;
};

struct spool {
    const char *base; /* the directory for temporary files */
    char *path;
    /* Set by spool_collect.  */
    struct spooled *items; /* in the order in which they began */
    size_t count;
    struct spool_failure *failures; /* processes that could not write */
    size_t failure_count;
    size_t unreadable; /* files that hold no sound image */
    /* The rest is private.  */
    char *parent;
    struct map index;
};

/* Make the directory.  False after a message.  Either way, end with spool_fini, which removes it.
 */
bool spool_init(struct spool *spool);
void spool_fini(struct spool *spool);

/* Read all that is there, and remove the directory.  */
void spool_collect(struct spool *spool);

#endif
