/* Unwind rules already worked out, shared by all threads.  Nothing here waits.  */
#ifndef RUNTIME_UNWIND_CACHE_H
#define RUNTIME_UNWIND_CACHE_H

#include "runtime/unwind/frame.h"

/* What an entry is about.  CACHE_TABLE and CACHE_TRACED are for a return address; add 1 for an
   interrupted pc.  */
enum cache_subject {
    CACHE_TABLE = 0,
    CACHE_TRACED = 2,
    CACHE_PLAIN_BLOCK = 4, /* a stretch of code with no prologue; the rule means nothing */
    CACHE_SUBJECTS
};

struct cache_key {
    uintptr_t pc;
    uint32_t tag;
};

/* SERIAL is the object's, and never zero.  Another object loaded at PC has another serial, so
   unloading needs no flush.  */
static inline struct cache_key cache_key(uint32_t serial, unsigned subject, uintptr_t pc)
{
    return (struct cache_key){pc, serial * CACHE_SUBJECTS + subject};
}

bool cache_get(struct cache_key key, struct unwind_rule *rule);

/* Does nothing if RULE is too large for a slot, or the slot is being written.  */
void cache_put(struct cache_key key, const struct unwind_rule *rule);

#endif
