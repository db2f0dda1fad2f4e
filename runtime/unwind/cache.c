/* A two-way table whose slots each have a sequence number, odd while the slot is being written.  */
#include "runtime/unwind/cache.h"

#include <stdatomic.h>

enum {
    SET_BITS = 12,
    WAYS = 2,
    RECIPE_BYTES = offsetof(struct recipe, rules) + PORT_CACHED_RULES * sizeof(struct rule),
    RECIPE_WORDS = (RECIPE_BYTES + sizeof(uintptr_t) - 1) / sizeof(uintptr_t)
};

struct slot {
    _Atomic uint32_t sequence;
    _Atomic uint32_t tag;
    atomic_uintptr_t pc;
    atomic_uintptr_t words[RECIPE_WORDS];
};

static _Alignas(64) struct slot slots[1 << SET_BITS][WAYS];

static struct slot *set_of(struct cache_key key)
{
    return slots[((uint32_t)key.pc + (key.tag << 24)) * UINT32_C(0x9e3779b1) >> (32 - SET_BITS)];
}

static bool slot_has(struct slot *slot, struct cache_key key)
{
    return atomic_load_explicit(&slot->pc, memory_order_relaxed) == key.pc &&
           atomic_load_explicit(&slot->tag, memory_order_relaxed) == key.tag;
}

static bool slot_get(struct slot *slot, struct cache_key key, struct recipe *recipe)
{
    /* Pairs with the release that ends cache_put.  */
    uint32_t sequence = atomic_load_explicit(&slot->sequence, memory_order_acquire);
    if (sequence % 2 || !slot_has(slot, key))
        return false;
    for (size_t i = 0; i < RECIPE_WORDS; i++) {
        uintptr_t word = atomic_load_explicit(&slot->words[i], memory_order_relaxed);
        __builtin_memcpy((char *)recipe + i * sizeof word, &word, sizeof word);
    }
    /* Pairs with the fence in cache_put: whoever saw a newer word sees a newer sequence.  */
    atomic_thread_fence(memory_order_acquire);
    return atomic_load_explicit(&slot->sequence, memory_order_relaxed) == sequence;
}

bool cache_get(struct cache_key key, struct recipe *recipe)
{
    struct slot *set = set_of(key);
    return slot_get(&set[0], key, recipe) || slot_get(&set[1], key, recipe);
}

void cache_put(struct cache_key key, const struct recipe *recipe)
{
    if (recipe->rule_count > PORT_CACHED_RULES)
        return;
    /* A new key replaces the way that was written less often, so the two take turns.  */
    struct slot *slot = set_of(key);
    if (!slot_has(&slot[0], key))
        slot += slot_has(&slot[1], key) ||
                atomic_load(&slot[1].sequence) < atomic_load(&slot[0].sequence);
    uint32_t sequence = atomic_load(&slot->sequence);
    if (sequence % 2 || !atomic_compare_exchange_strong(&slot->sequence, &sequence, sequence + 1))
        return;
    atomic_thread_fence(memory_order_release);
    atomic_store_explicit(&slot->pc, key.pc, memory_order_relaxed);
    atomic_store_explicit(&slot->tag, key.tag, memory_order_relaxed);
    for (size_t i = 0; i < RECIPE_WORDS; i++) {
        uintptr_t word;
        __builtin_memcpy(&word, (const char *)recipe + i * sizeof word, sizeof word);
        atomic_store_explicit(&slot->words[i], word, memory_order_relaxed);
    }
    atomic_store_explicit(&slot->sequence, sequence + 2, memory_order_release);
}
