#include "runtime/base/lock.h"

#include "runtime/base/sys.h"

enum {
    FREE,
    HELD,
    CONTENDED,
    /* Left by LOCK_LAST.  If the process is still there a second later, the lock is free.  */
    ABANDONED
};

enum {
    LAST_PATIENCE_SECONDS = 10
};

static _Atomic int word;
static char stack[128 << 10];

static bool replace(int expected, int desired)
{
    return atomic_compare_exchange_strong(&word, &expected, desired);
}

static bool acquire(enum lock_manner manner)
{
    if (replace(FREE, HELD))
        return true;
    if (manner == LOCK_IF_FREE)
        return false;
    for (unsigned seconds = 0; manner != LOCK_LAST || seconds < LAST_PATIENCE_SECONDS;) {
        if (replace(FREE, CONTENDED))
            return true;
        replace(HELD, CONTENDED);
        int seen = word == ABANDONED ? ABANDONED : CONTENDED;
        if (sys_wait(&word, seen, NS_PER_SECOND))
            continue;
        if (seen == ABANDONED && replace(ABANDONED, CONTENDED))
            return true;
        seconds++;
    }
    return false;
}

bool lock_run(enum lock_manner manner, void (*work)(void *data), void *data)
{
    uint64_t mask = sys_block_signals();
    bool held = acquire(manner);
    if (held) {
        arch_call_on_stack(data, work, stack + sizeof stack);
        if (atomic_exchange(&word, manner == LOCK_LAST ? ABANDONED : FREE) == CONTENDED)
            sys_wake(&word);
    }
    sys_set_signal_mask(mask);
    return held;
}

void lock_after_fork(void)
{
    word = FREE;
}
