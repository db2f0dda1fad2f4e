/* A flag that gives one thread at a time the use of some data, for a moment and with its signals
   blocked.  Async-signal-safe.  */
#ifndef RUNTIME_BASE_CLAIM_H
#define RUNTIME_BASE_CLAIM_H

#include "runtime/base/sys.h"

#include <stdatomic.h>

static inline bool claim_try(atomic_bool *claimed)
{
    /* Pairs with the store in claim_release.  */
    return !atomic_exchange_explicit(claimed, true, memory_order_acquire);
}

static inline void claim_wait(atomic_bool *claimed)
{
    /* Sleep rather than yield: the holder may have a lower real-time priority.  */
    struct sys_time moment = sys_time_of(NS_PER_MS / 20);
    while (!claim_try(claimed))
        SYS(nanosleep, &moment);
}

static inline void claim_release(atomic_bool *claimed)
{
    atomic_store_explicit(claimed, false, memory_order_release);
}

#endif
