/* What the companion holds about locks.  Only the wall clock sees any.  */
#ifndef GMONFMT_COMPANION_LOCKS_H
#define GMONFMT_COMPANION_LOCKS_H

#include <stdint.h>

/* What a futex's arguments and memory say that it is.  The names on a waiter's stack may say
   more.  */
enum companion_lock_kind {
    FUTEX_UNKNOWN,
    FUTEX_LOCKED, /* the waiter expected the value that usually means "locked, with waiters" */
    FUTEX_LOCKED_NEGATIVE, /* it expected -1, which means that in libgomp */
    FUTEX_MUTEX,
    FUTEX_RWLOCK
};

/* Lock number N is a process's Nth, and 0 is no lock.  */
struct companion_lock {
    uint32_t kind; /* enum companion_lock_kind */
    /* Run-time.  0 if this stands for many locks, which lie from FIRST to LAST.  */
    uint64_t address;
    uint64_t first, last; /* places; 0 if unknown */
};

/* Other threads were blocked for NS, added up, while this thread held LOCK at the stack NODE.  */
struct companion_blame {
    uint32_t node; /* 1 + an index; 0 if the holder or its stack is unknown */
    uint32_t lock;
    uint64_t ns;
    uint64_t samples; /* that caught the thread so, and took a part of NS */
};

#endif
