/* What a futex wait says about the lock behind it, and what that lock's memory says about its
   owner.  The memory may be gone or may hold anything.  Everything here is async-signal-safe.  */
#ifndef RUNTIME_SAMPLE_FUTEX_H
#define RUNTIME_SAMPLE_FUTEX_H

#include "gmonfmt/companion/locks.h"

#include <stdbool.h>

enum owner_field {
    OWNER_NOT_RECORDED,
    OWNER_IN_FUTEX, /* robust and priority-inheriting mutexes; musl's recursive and checking ones */
    OWNER_IN_MUTEX, /* glibc's other mutexes */
    OWNER_IN_RWLOCK /* glibc's, for the writer */
};

struct futex_lock {
    uintptr_t address; /* where the lock begins, which need not be at the futex; 0 for no lock */
    enum companion_lock_kind kind;
    enum owner_field field;
};

/* The lock that a thread waits for, if it is blocked in the system call NUMBER with ARGUMENTS.  */
struct futex_lock futex_lock_of(uint64_t number, const uint64_t arguments[4]);

struct futex_owner {
    bool is_contended; /* somebody holds the lock, and it is marked as having waiters */
    int tid;           /* of that thread; 0 if unknown */
};

struct futex_owner futex_owner_of(struct futex_lock lock);

#endif
