/* Writing the profile: what goes into it, where it goes, and what the user is told.  */
#ifndef RUNTIME_OUTPUT_OUTPUT_H
#define RUNTIME_OUTPUT_OUTPUT_H

#include "gmonfmt/companion/companion.h"

struct output_request {
    const char *path; /* NULL for the usual one */
    enum companion_ending ending;
    int signal;
    bool unasked; /* by the program or by an ending: only the first failure in a row is told */
    bool first;   /* for the usual path */
};

/* Returns 0 or -errno.  Context: the control lock's holder.  */
long output_write(const struct output_request *request);

#endif
