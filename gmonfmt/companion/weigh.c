#include "gmonfmt/companion/weigh.h"

#include "gmonfmt/base/number.h"
#include "gmonfmt/base/sort.h"

enum {
    /* A thread runs on after its last sample, so its samples are scaled up to its CPU clock.  They
       grow by at most an eighth plus this many periods, so that a long gap, such as a lost timer
       leaves, stays unsampled time.  */
    STRETCH_PERIODS = 3
};

/* The short threads that have one start routine.  */
struct pool {
    place_t start;
    uint64_t ns;
    uint64_t samples;
    uint64_t weighed_ns; /* what the samples stand for */
};

/* TOTAL * PART / WHOLE, where PART is at most WHOLE.  */
static uint64_t share(uint64_t total, uint64_t part, uint64_t whole)
{
    for (; whole > UINT32_MAX; whole >>= 1)
        part >>= 1;
    return whole ? total / whole * part + total % whole * part / whole : 0;
}

static uint64_t program_ns(const struct companion_thread *thread)
{
    return thread->cpu_ns - least(thread->cpu_ns, thread->handler_ns);
}

static bool is_short(const struct weigher *weigher, const struct companion_thread *thread)
{
    return thread->cpu_ns / (thread->threads ? thread->threads : 1) <
           SHORT_THREAD_PERIODS * weigher->period_ns;
}

/* NODE's claim on its thread's time.  A short thread goes BY_SAMPLES: its first sample is a tick
   that happened to land in it, so the time recorded with that sample means nothing.  */
static uint64_t measure_of(const struct companion_node *node, bool by_samples)
{
    if (node->kind == NODE_WAITING)
        return 0;
    return by_samples ? node->samples : node->ns;
}

static uint64_t total_measure(const struct companion_thread *thread, bool by_samples)
{
    uint64_t total = 0;
    for (size_t i = 0; i < thread->node_count; i++)
        total += measure_of(&thread->nodes[i], by_samples);
    return total;
}

static void merge_pools(struct weigher *weigher)
{
    struct pool *pools = (struct pool *)weigher->pools.data;
    size_t kept = 0;
    for (size_t i = 0; i < weigher->pools.size / sizeof *pools; i++) {
        if (kept && pools[kept - 1].start == pools[i].start) {
            pools[kept - 1].ns += pools[i].ns;
            pools[kept - 1].samples += pools[i].samples;
        } else {
            pools[kept++] = pools[i];
        }
    }
    buffer_truncate(&weigher->pools, kept * sizeof *pools);
    for (size_t i = 0; i < kept; i++)
        pools[i].weighed_ns =
            least(pools[i].ns, pools[i].samples * weigher->period_ns * (1 + STRETCH_PERIODS));
}

bool weigher_init(struct weigher *weigher, struct companion_image image, struct parse_error *error)
{
    struct companion_reader reader;
    struct companion_thread thread;
    bool opened = companion_reader_init(&reader, image, error);
    *weigher = (struct weigher){.period_ns = reader.process.period_ns};
    uint64_t seen_ns = reader.process.runtime_ns;
    while (opened && companion_next_thread(&reader, &thread, error)) {
        seen_ns += program_ns(&thread) + thread.handler_ns;
        struct pool pool = {thread.start, program_ns(&thread), total_measure(&thread, true), 0};
        if (is_short(weigher, &thread))
            buffer_append(&weigher->pools, &pool, sizeof pool);
    }
    weigher->unseen_ns = reader.process.cpu_ns - least(reader.process.cpu_ns, seen_ns);
    companion_reader_fini(&reader);
    if (error->cause)
        return false;
    if (!sort_by_key(&weigher->pools, sizeof(struct pool)))
        return parse_fail(error, PARSE_NO_OFFSET, "out of memory");
    merge_pools(weigher);
    return true;
}

void weigher_fini(struct weigher *weigher)
{
    buffer_fini(&weigher->pools);
    buffer_fini(&weigher->weights);
}

static const struct pool *pool_of(const struct weigher *weigher,
                                  const struct companion_thread *thread)
{
    size_t rank = sort_rank(&weigher->pools, sizeof(struct pool), thread->start);
    return rank && is_short(weigher, thread) ? (const struct pool *)weigher->pools.data + rank - 1
                                             : NULL;
}

bool weigh_thread(struct weigher *weigher, const struct companion_thread *thread)
{
    const struct pool *pool = pool_of(weigher, thread);
    uint64_t own_ns = program_ns(thread);
    uint64_t whole = total_measure(thread, pool);
    uint64_t weighed_ns = 0;
    if (pool) {
        weighed_ns = share(pool->weighed_ns, whole, pool->samples);
        weigher->unsampled_ns = share(pool->ns - pool->weighed_ns, own_ns, pool->ns);
    } else {
        if (whole)
            weighed_ns = least(own_ns, whole + whole / 8 + STRETCH_PERIODS * weigher->period_ns);
        weigher->unsampled_ns = own_ns - weighed_ns;
    }

    buffer_truncate(&weigher->weights, 0);
    uint64_t *weights = buffer_extend(&weigher->weights, thread->node_count * sizeof *weights);
    weigher->node_ns = weights;
    if (!weights)
        return false;
    /* Each weight is the difference of two running totals, so that rounding loses nothing.  */
    uint64_t part = 0;
    uint64_t given_ns = 0;
    for (size_t i = 0; i < thread->node_count; i++) {
        const struct companion_node *node = &thread->nodes[i];
        part += measure_of(node, pool);
        uint64_t due_ns = share(weighed_ns, part, whole);
        weights[i] = node->kind == NODE_WAITING ? node->ns : due_ns - given_ns;
        given_ns = due_ns;
    }
    return true;
}
