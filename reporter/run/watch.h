/* mtgprof's descendants, as /proc shows them.  A process that lives between two looks is missed. */
#ifndef REPORTER_RUN_WATCH_H
#define REPORTER_RUN_WATCH_H

#include "reporter/util/map.h"

#include <stdbool.h>

/* A process, as it was at the last look that found it.  */
struct sighting {
    uint32_t pid;
    const char *program;   /* a path, or only a name if the path is secret */
    double seconds;        /* its own CPU time */
    double reaped_seconds; /* that of the children that it has waited for */
    bool running;          /* at the last look of all */
};

/* All zeros is a watch that has seen nothing.  */
struct watch {
    struct sighting *items;
    size_t count;
    /* The rest is private.  */
    struct map index, strangers, disowned;
    struct string_set programs;
};

/* Returns how many descendants there are.  */
size_t watch_look(struct watch *watch);

/* Pass over, from now on, the descendants that there already are, and theirs.  */
void watch_disown(struct watch *watch);

void watch_fini(struct watch *watch);

#endif
