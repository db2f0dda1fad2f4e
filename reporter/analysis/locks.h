/* Each contended lock, with the code that waited for it and the code that held it meanwhile.  */
#ifndef REPORTER_ANALYSIS_LOCKS_H
#define REPORTER_ANALYSIS_LOCKS_H

#include "reporter/model/profile.h"

enum {
    LOCK_PARTY_CALLERS = 3
};

/* A function that waited for a lock, or held it.  */
struct lock_party {
    uint32_t function; /* the innermost one of the user's on the stack */
    uint32_t location; /* its line with the most seconds */
    /* The user's functions outside it on its heaviest stack, innermost first, then
       FUNCTION_ROOT.  */
    uint32_t callers[LOCK_PARTY_CALLERS];
    double seconds; /* that it waited, or that others waited while it held the lock */
};

/* Locks with the same name are one entry: a variable in several processes, the many locks of one
   array, or those outside any variable that are mostly taken at one place.  */
struct contended_lock {
    char *name; /* "table_lock", "cache+0x28" or "mutex in lookup"; the user's text */
    enum lock_kind kind;
    uint64_t address; /* run-time; 0 if there are several */
    bool is_variable; /* or else it is named by where it is taken */
    struct cost waited;
    /* Both by seconds, descending.  The waiters' add up to WAITED.  So do the holders', with
       UNKNOWN_SECONDS.  A holder was seen with the lock in hand while another thread wanted it.  */
    struct lock_party *waiters, *holders;
    size_t waiter_count, holder_count;
    double unknown_seconds;
    double holder_samples; /* that the holders' shares rest on */
};

struct locks {
    struct contended_lock *items; /* by time waited, descending, but LOCK_FUTEX last */
    size_t count;
    uint32_t *item_numbers; /* private */
};

/* Add up the locks of PART: the profile's whole or a process.  There are none on the CPU clock.  */
void locks_init(struct locks *locks, const struct profile *profile, const struct part *part);
void locks_fini(struct locks *locks);

/* The entry for a lock's NUMBER, as a record or the timeline has it.  NULL for 0, and for a lock
   that PART did not wait for.  */
const struct contended_lock *locks_find(const struct locks *locks, uint32_t number);

/* How far a share of LOCK's waiting that goes to a known holder may be from the truth, as a part of
   the whole: two standard errors.  */
double lock_holder_error(const struct contended_lock *lock);

/* "mutex", "rwlock", "lock" or "futex".  */
const char *lock_kind_name(enum lock_kind kind);

#endif
