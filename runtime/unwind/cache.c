/* A two-way table whose slots each have a sequence number, odd while the slot is being written.  A
   way gets its slot when it is first written, so the slots in use lie together: a page fault costs
   more than working out a rule.  */
#include "runtime/unwind/cache.h"

#include <stdatomic.h>

enum {
    SET_BITS = 12,
    WAYS = 2,
    SLOTS = WAYS << SET_BITS,
    RULE_BYTES =
        offsetof(struct unwind_rule, registers) + PORT_CACHED_RULES * sizeof(struct register_rule),
    RULE_WORDS = (RULE_BYTES + sizeof(uintptr_t) - 1) / sizeof(uintptr_t)
};

struct slot {
    _Atomic uint32_t sequence;
    _Atomic uint32_t tag;
    atomic_uintptr_t pc;
    atomic_uintptr_t words[RULE_WORDS];
};

/* The number of a slot.  Slot 0 is never written, and stands in until the way has its own.  */
typedef _Atomic uint16_t way_t;

static way_t sets[1 << SET_BITS][WAYS];
static _Alignas(64) struct slot slots[1 + SLOTS];
static atomic_uint slots_given;

static way_t *set_of(struct cache_key key)
{
    return sets[((uint32_t)key.pc + (key.tag << 24)) * UINT32_C(0x9e3779b1) >> (32 - SET_BITS)];
}

static struct slot *slot_of(way_t *way)
{
    return &slots[atomic_load_explicit(way, memory_order_relaxed)];
}

static struct slot *slot_to_write(way_t *way)
{
    unsigned number = atomic_load_explicit(way, memory_order_relaxed);
    if (!number) {
        number = 1 + slots_given++ % SLOTS;
        atomic_store_explicit(way, (uint16_t)number, memory_order_relaxed);
    }
    return &slots[number];
}

static bool slot_has(struct slot *slot, struct cache_key key)
{
    return atomic_load_explicit(&slot->pc, memory_order_relaxed) == key.pc &&
           atomic_load_explicit(&slot->tag, memory_order_relaxed) == key.tag;
}

static bool slot_get(struct slot *slot, struct cache_key key, struct unwind_rule *rule)
{
    /* Pairs with the release that ends cache_put.  */
    uint32_t sequence = atomic_load_explicit(&slot->sequence, memory_order_acquire);
    if (sequence % 2 || !slot_has(slot, key))
        return false;
    for (size_t i = 0; i < RULE_WORDS; i++) {
        uintptr_t word = atomic_load_explicit(&slot->words[i], memory_order_relaxed);
        __builtin_memcpy((char *)rule + i * sizeof word, &word, sizeof word);
    }
    /* Pairs with the fence in cache_put: whoever saw a newer word sees a newer sequence.  */
    atomic_thread_fence(memory_order_acquire);
    return atomic_load_explicit(&slot->sequence, memory_order_relaxed) == sequence;
}

bool cache_get(struct cache_key key, struct unwind_rule *rule)
{
    way_t *set = set_of(key);
    return slot_get(slot_of(&set[0]), key, rule) || slot_get(slot_of(&set[1]), key, rule);
}

void cache_put(struct cache_key key, const struct unwind_rule *rule)
{
    if (rule->register_count > PORT_CACHED_RULES)
        return;
    /* A new key replaces the way that was written less often, so the two take turns.  */
    way_t *way = set_of(key);
    struct slot *first = slot_of(&way[0]), *second = slot_of(&way[1]);
    if (!slot_has(first, key))
        way +=
            slot_has(second, key) || atomic_load(&second->sequence) < atomic_load(&first->sequence);
    struct slot *slot = slot_to_write(way);
    uint32_t sequence = atomic_load(&slot->sequence);
    if (sequence % 2 || !atomic_compare_exchange_strong(&slot->sequence, &sequence, sequence + 1))
        return;
    atomic_thread_fence(memory_order_release);
    atomic_store_explicit(&slot->pc, key.pc, memory_order_relaxed);
    atomic_store_explicit(&slot->tag, key.tag, memory_order_relaxed);
    for (size_t i = 0; i < RULE_WORDS; i++) {
        uintptr_t word;
        __builtin_memcpy(&word, (const char *)rule + i * sizeof word, sizeof word);
        atomic_store_explicit(&slot->words[i], word, memory_order_relaxed);
    }
    atomic_store_explicit(&slot->sequence, sequence + 2, memory_order_release);
}
