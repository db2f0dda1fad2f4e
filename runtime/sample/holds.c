#include "runtime/sample/holds.h"

enum {
    /* Each costs a sample a read through the kernel.  */
    MOST_WATCHES = 8,
    /* So many samples catch a section that takes one part in a hundred of the thread's time.  */
    LIFE_SAMPLES = 256
};

/* The times are readings of holds.samples.  */
struct watch {
    struct futex_lock lock;
    uint32_t number;
    uint32_t blamed_at;
    uint32_t node, caught_at; /* where the thread was last caught with the lock; 0 if nowhere */
    bool is_counted;          /* that sample has taken some blame */
    uint32_t owed_at;
    uint64_t owed_ns; /* blamed on an unknown holder, and to be moved to the next node */
};

static const struct row_shape blame_shape = {offsetof(struct companion_blame, ns),
                                             sizeof(struct companion_blame)};

static struct companion_blame *find_blame(struct holds *holds, uint32_t node, uint32_t number)
{
    struct companion_blame key = {.node = node, .lock = number};
    uint32_t row = hash_table_find(&holds->blames, blame_shape, &key, true);
    return row ? (struct companion_blame *)holds->blames.bytes.data + (row - 1) : NULL;
}

/* Without memory the holder is left out, and the waiting is still counted.  */
static bool add_blame(struct holds *holds, uint32_t node, uint32_t number, uint64_t ns,
                      uint64_t samples)
{
    struct companion_blame *blame = find_blame(holds, node, number);
    if (blame) {
        blame->ns += ns;
        blame->samples += samples;
    }
    return blame;
}

void holds_blame(struct holds *holds, uint32_t node, uint32_t number, uint64_t ns, uint64_t samples)
{
    add_blame(holds, node, number, ns, samples);
}

static uint32_t age_of(const struct holds *holds, uint32_t time)
{
    return holds->samples - time;
}

/* The watch on LOCK.  A new one takes the place of the one that was needed longest ago.  */
static struct watch *find_watch(struct holds *holds, struct futex_lock lock, uint32_t number)
{
    struct watch *watches = (struct watch *)holds->watches.data, *oldest = watches;
    size_t count = holds->watches.size / sizeof *watches;
    for (size_t i = 0; i < count; i++) {
        if (watches[i].lock.address == lock.address && watches[i].number == number)
            return &watches[i];
        if (age_of(holds, watches[i].blamed_at) > age_of(holds, oldest->blamed_at))
            oldest = &watches[i];
    }
    struct watch *watch =
        count < MOST_WATCHES ? buffer_extend(&holds->watches, sizeof *watch) : oldest;
    if (watch)
        *watch = (struct watch){.lock = lock, .number = number};
    return watch;
}

void holds_blame_running(struct holds *holds, struct futex_lock lock, uint32_t number, uint64_t ns)
{
    struct watch *watch = find_watch(holds, lock, number);
    uint32_t node = watch && age_of(holds, watch->caught_at) < LIFE_SAMPLES ? watch->node : 0;
    if (watch)
        watch->blamed_at = holds->samples;
    if (!add_blame(holds, node, number, ns, node && !watch->is_counted) || !watch)
        return;
    if (node) {
        watch->is_counted = true;
        return;
    }
    if (!watch->owed_ns || age_of(holds, watch->owed_at) >= LIFE_SAMPLES) {
        watch->owed_ns = 0;
        watch->owed_at = holds->samples;
    }
    watch->owed_ns += ns;
}

static void catch_at(struct holds *holds, struct watch *watch, uint32_t node)
{
    watch->node = node;
    watch->caught_at = holds->samples;
    watch->is_counted = watch->owed_ns && add_blame(holds, node, watch->number, watch->owed_ns, 1);
    if (watch->is_counted)
        add_blame(holds, 0, watch->number, -watch->owed_ns, 0);
    watch->owed_ns = 0;
}

void holds_check(struct holds *holds, int tid, uint32_t node)
{
    struct watch *watches = (struct watch *)holds->watches.data;
    holds->samples++;
    for (size_t i = 0; node && i < holds->watches.size / sizeof *watches; i++) {
        if (age_of(holds, watches[i].blamed_at) >= LIFE_SAMPLES)
            continue;
        struct futex_owner owner = futex_owner_of(watches[i].lock);
        if (owner.is_contended && owner.tid == tid)
            catch_at(holds, &watches[i], node);
    }
}

void holds_fini(struct holds *holds)
{
    buffer_fini(&holds->watches);
    hash_table_fini(&holds->blames);
    holds->samples = 0;
}
