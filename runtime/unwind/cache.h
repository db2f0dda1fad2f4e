/* Recipes already worked out, shared by all threads.  Nothing here waits.  */
#ifndef RUNTIME_UNWIND_CACHE_H
#define RUNTIME_UNWIND_CACHE_H

#include "runtime/unwind/frame.h"

/* TAG is not zero, and tells apart all that is ever at PC: so unloading needs no flush.  */
struct cache_key {
    uintptr_t pc;
    uintptr_t tag;
};

bool cache_get(struct cache_key key, struct recipe *recipe);

/* May do nothing.  */
void cache_put(struct cache_key key, const struct recipe *recipe);

#endif
