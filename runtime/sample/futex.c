#include "runtime/sample/futex.h"

#include "runtime/base/sys.h"
#include "runtime/objects/safe_read.h"

#include <pthread.h>

/* The kernel's numbers.  musl has no <linux/futex.h>.  */
enum {
    OPERATION_WAIT = 0,
    OPERATION_LOCK_PI = 6,
    OPERATION_WAIT_BITSET = 9,
    OPERATION_LOCK_PI2 = 13,
    OPERATION_PRIVATE = 128,
    OPERATION_REALTIME = 256,
    CALL_FUTEX_TIME64 = 422,
    WORD_TID_MASK = 0x3fffffff
};
#define WORD_HAS_WAITERS UINT32_C(0x80000000)

struct wait {
    uintptr_t futex;
    unsigned operation;
    uint32_t expected;
    bool is_realtime, is_timed;
};

static struct futex_lock unknown_futex(struct wait wait)
{
    return (struct futex_lock){wait.futex,
                               wait.expected == UINT32_MAX ? FUTEX_LOCKED_NEGATIVE : FUTEX_UNKNOWN,
                               OWNER_NOT_RECORDED};
}

#ifdef __GLIBC__

enum {
    FUTEX_OFFSET = 0,
    /* The futex of a plain mutex, and of libc's own locks.  */
    LOCKED_WITH_WAITERS = 2,
    /* Bits of a mutex's kind.  */
    MUTEX_TYPE = 3,
    MUTEX_ROBUST = 16,
    MUTEX_SHARED = 128,
    MUTEX_ELISION = 256 | 512
};

/* An rwlock as words, since glibc 2.25.  The headers that we are built with may be older.  */
enum {
    RWLOCK_STATE,
    RWLOCK_PHASE_FUTEX = 2,
    RWLOCK_WRITERS_FUTEX,
    RWLOCK_PADDING, /* two words */
    RWLOCK_WRITER = sizeof(void *) == 8 ? 6 : 7,
    RWLOCK_WORDS = 8
};

enum {
    /* Bits of its state.  */
    STATE_WRITE_PHASE = 1,
    STATE_WRITER = 2,
    STATE_READERS_WAIT = 4,
    /* Its futexes have one bit of their own, and this.  */
    RWLOCK_HAS_WAITERS = 2,
    RWLOCK_MOST_FUTEX = 3
};

/* malloc's and stdio's locks have the same futex, but are followed by other things.  */
static struct futex_owner owner_in_mutex(uintptr_t address)
{
    pthread_mutex_t mutex;
    if (!safe_read(&mutex, address, sizeof mutex))
        return (struct futex_owner){0};
    int kind = mutex.__data.__kind;
    bool counts = (kind & MUTEX_TYPE) == PTHREAD_MUTEX_RECURSIVE;
    bool is_held_mutex = !(kind & ~(MUTEX_TYPE | MUTEX_SHARED | MUTEX_ELISION)) &&
                         (counts || !mutex.__data.__count) && mutex.__data.__nusers &&
                         mutex.__data.__owner > 0 && mutex.__data.__owner <= WORD_TID_MASK;
    if (!is_held_mutex)
        return (struct futex_owner){0};
    return (struct futex_owner){mutex.__data.__lock == LOCKED_WITH_WAITERS, mutex.__data.__owner};
}

static bool is_robust_mutex(uintptr_t address)
{
    pthread_mutex_t mutex;
    return safe_read(&mutex, address, sizeof mutex) && mutex.__data.__kind & MUTEX_ROBUST &&
           !(mutex.__data.__kind & ~(MUTEX_TYPE | MUTEX_ROBUST | MUTEX_SHARED | MUTEX_ELISION));
}

static bool read_rwlock(uintptr_t address, uint32_t words[RWLOCK_WORDS])
{
    return address % _Alignof(pthread_rwlock_t) == 0 &&
           safe_read(words, address, RWLOCK_WORDS * sizeof *words) && !words[RWLOCK_PADDING] &&
           !words[RWLOCK_PADDING + 1] && words[RWLOCK_PHASE_FUTEX] <= RWLOCK_MOST_FUTEX &&
           words[RWLOCK_WRITERS_FUTEX] <= RWLOCK_MOST_FUTEX;
}

static struct futex_owner owner_in_rwlock(uintptr_t address)
{
    uint32_t words[RWLOCK_WORDS];
    if (!read_rwlock(address, words))
        return (struct futex_owner){0};
    bool has_waiters =
        (words[RWLOCK_PHASE_FUTEX] | words[RWLOCK_WRITERS_FUTEX]) & RWLOCK_HAS_WAITERS;
    int writer = (int)(words[RWLOCK_WRITER] & WORD_TID_MASK);
    if (words[RWLOCK_STATE] & STATE_WRITE_PHASE)
        return (struct futex_owner){has_waiters && writer, writer};
    return (struct futex_owner){has_waiters, 0};
}

/* The rwlock that has WAIT's futex at the word INDEX, or 0.  */
static uintptr_t rwlock_around(struct wait wait, unsigned index, bool must_be_busy)
{
    uint32_t words[RWLOCK_WORDS];
    uintptr_t address = wait.futex - index * sizeof *words;
    return read_rwlock(address, words) &&
                   (!must_be_busy || words[RWLOCK_STATE] & (STATE_WRITE_PHASE | STATE_WRITER))
               ? address
               : 0;
}

static uintptr_t find_rwlock(struct wait wait)
{
    const uint32_t behind_writer = STATE_WRITER | STATE_READERS_WAIT;
    if ((wait.expected & (behind_writer | STATE_WRITE_PHASE)) == behind_writer)
        return rwlock_around(wait, RWLOCK_STATE, false);
    if ((wait.expected | 1) != RWLOCK_MOST_FUTEX)
        return 0;
    uintptr_t address = rwlock_around(wait, RWLOCK_PHASE_FUTEX, true);
    /* It may have been released just now.  But a timed wait may as well be for a mutex.  */
    if (!address && wait.expected == RWLOCK_MOST_FUTEX)
        address = rwlock_around(wait, RWLOCK_WRITERS_FUTEX, wait.is_timed);
    return address || wait.is_timed ? address : rwlock_around(wait, RWLOCK_PHASE_FUTEX, false);
}

static struct futex_lock identify(struct wait wait)
{
    if (wait.expected == LOCKED_WITH_WAITERS && owner_in_mutex(wait.futex).tid)
        return (struct futex_lock){wait.futex, FUTEX_MUTEX, OWNER_IN_MUTEX};
    if (wait.expected & WORD_HAS_WAITERS && is_robust_mutex(wait.futex))
        return (struct futex_lock){wait.futex, FUTEX_MUTEX, OWNER_IN_FUTEX};
    bool is_bitset = wait.operation == OPERATION_WAIT_BITSET;
    uintptr_t rwlock = is_bitset && (wait.is_realtime || wait.is_timed) ? find_rwlock(wait) : 0;
    if (rwlock)
        return (struct futex_lock){rwlock, FUTEX_RWLOCK, OWNER_IN_RWLOCK};
    /* Condition variables, semaphores and joins.  */
    if (is_bitset && (!wait.expected || (wait.is_realtime && !wait.is_timed)))
        return (struct futex_lock){0};
    /* A mutex that is between two owners looks like this too.  */
    if (wait.expected == LOCKED_WITH_WAITERS)
        return (struct futex_lock){wait.futex, FUTEX_LOCKED, OWNER_IN_MUTEX};
    return unknown_futex(wait);
}

#else

/* musl's mutex begins with its type and its futex.  */
enum {
    FUTEX_OFFSET = sizeof(uint32_t),
    MUTEX_SHARED = 128,
    MUTEX_HAS_OWNER = 15, /* any of these bits of the type */
    PLAIN_MUTEX_LOCKED = 16
};

static struct futex_lock identify(struct wait wait)
{
    uintptr_t address = wait.futex - FUTEX_OFFSET;
    uint32_t type, owner = wait.expected & WORD_TID_MASK;
    if (wait.expected & WORD_HAS_WAITERS && safe_read(&type, address, sizeof type)) {
        type &= ~(uint32_t)MUTEX_SHARED;
        if (!type && owner == PLAIN_MUTEX_LOCKED)
            return (struct futex_lock){address, FUTEX_MUTEX, OWNER_NOT_RECORDED};
        /* An rwlock has a count here, and a semaphore none.  */
        if (type && type <= MUTEX_HAS_OWNER && owner && owner != WORD_TID_MASK &&
            SYS(tgkill, SYS(getpid), owner, 0) == 0)
            return (struct futex_lock){address, FUTEX_MUTEX, OWNER_IN_FUTEX};
    }
    return unknown_futex(wait);
}

#endif

struct futex_lock futex_lock_of(uint64_t number, const uint64_t arguments[4])
{
    if (number != SYS_futex && (sizeof(long) == 8 || number != CALL_FUTEX_TIME64))
        return (struct futex_lock){0};
    unsigned flags = OPERATION_PRIVATE | OPERATION_REALTIME;
    struct wait wait = {.futex = (uintptr_t)arguments[0],
                        .operation = (unsigned)arguments[1] & ~flags,
                        .expected = (uint32_t)arguments[2],
                        .is_realtime = arguments[1] & OPERATION_REALTIME,
                        .is_timed = (uintptr_t)arguments[3]};
    if (wait.operation == OPERATION_LOCK_PI || wait.operation == OPERATION_LOCK_PI2)
        return (struct futex_lock){wait.futex - FUTEX_OFFSET, FUTEX_MUTEX, OWNER_IN_FUTEX};
    if (wait.operation == OPERATION_WAIT || wait.operation == OPERATION_WAIT_BITSET)
        return identify(wait);
    return (struct futex_lock){0};
}

struct futex_owner futex_owner_of(struct futex_lock lock)
{
#ifdef __GLIBC__
    if (lock.field == OWNER_IN_MUTEX)
        return owner_in_mutex(lock.address);
    if (lock.field == OWNER_IN_RWLOCK)
        return owner_in_rwlock(lock.address);
#endif
    uint32_t word;
    if (lock.field != OWNER_IN_FUTEX || !safe_read(&word, lock.address + FUTEX_OFFSET, sizeof word))
        return (struct futex_owner){0};
    int tid = (int)(word & WORD_TID_MASK);
    return (struct futex_owner){tid && word & WORD_HAS_WAITERS, tid};
}
