/* Writing the profile: what goes into it, where it goes, and what the user is told.  */
#ifndef RUNTIME_OUTPUT_OUTPUT_H
#define RUNTIME_OUTPUT_OUTPUT_H

#include "gmonfmt/companion/companion.h"

struct output_request {
    const char *path; /* NULL for the usual one */
    enum companion_ending ending;
    int signal;
    bool unasked; /* a flush or dump signal: of failures in a row, only the first is reported */
    bool first;   /* this program has not written to the usual path before */
};

/* Returns 0 or -errno.  Context: the control lock's holder.  */
long output_write(const struct output_request *request);

/* Give the results to an ancestor in place of writing them (handover.h).  False if it cannot take
   them.  Context: the control lock's holder.  */
bool output_hand_over(const struct output_request *request);

/* The next snapshot is the last, so from now on children must write for themselves.  Takes the
   control lock.  */
void output_take_no_more(void);

/* The program is about to change its user or root directory, so start the keeper (keeper.h).
   Returns whether this call did.  Takes the control lock.  */
bool output_keep_access(void);

/* The change has failed, or the process is ending: let the keeper go.  Takes the control lock.  */
void output_release_access(void);

/* Paths no longer lead where they did at start-up, or files cannot be written any more.  */
void output_prefer_keeper(void);

/* Context: start-up.  */
void output_init(void);

/* Context: any thread, about to fork.  */
void output_before_fork(void);

/* Context: the child of a fork.  */
void output_after_fork(void);

#endif
