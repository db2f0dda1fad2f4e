/* --run: run a program with the runtime preloaded, and find the profile that it leaves.  */
#ifndef REPORTER_RUN_H
#define REPORTER_RUN_H

#include <stdbool.h>

/* Both are to be freed, whatever run_program returns.  */
struct run_result {
    char *executable; /* the one that the process was running when it ended */
    char *profile;
};

/* Run COMMAND to its end.  False after a message if it left no profile.  */
bool run_program(struct run_result *result, char **command);

/* False, after a message, if a run would write over the profile at PATH, or into the directory.  */
bool run_spares(const char *path);

#endif
