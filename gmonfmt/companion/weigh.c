#include "gmonfmt/companion/weigh.h"

#include "gmonfmt/base/number.h"
#include "gmonfmt/base/sort.h"

enum {
    /* Samples are stretched over the time that follows the last of them, but not over a long gap
       such as a lost timer leaves.  */
    STRETCH_PERIODS = 3,
    /* The number of ticks that find a thread may fall short by chance, by so many standard errors.
     */
    STRETCH_ERRORS = 3
};

/* The short threads that have one start routine.  */
struct pool {
    place_t start;
    uint64_t ns;
    uint64_t hidden_ns; /* that no sample could have seen */
    uint64_t sampled_ns;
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

/* The time that THREAD's samples could have seen.  */
static uint64_t visible_ns(const struct companion_thread *thread)
{
    return program_ns(thread) -
           least(program_ns(thread), thread->sampling.counts[SAMPLING_BLOCKED_NS]);
}

/* Running nodes are scaled in two groups, by source of samples.  */
enum group {
    GROUP_MAIN,
    GROUP_KERNEL,
    GROUPS
};

static enum group group_of(const struct companion_node *node, bool pooled)
{
    return (node->flags & NODE_IN_KERNEL) && !pooled ? GROUP_KERNEL : GROUP_MAIN;
}

/* Without a sampling record, a node has the time since each sample's predecessor.  For a short
   thread that says nothing, and only the number of samples counts.  */
static uint64_t measure_of(const struct weigher *weigher, const struct companion_thread *thread,
                           const struct companion_node *node, bool pooled)
{
    if (node->kind == NODE_WAITING)
        return 0;
    return pooled && !thread->sampling.tick_ns ? node->samples * weigher->period_ns : node->ns;
}

static uint64_t total_measure(const struct weigher *weigher, const struct companion_thread *thread,
                              enum group group, bool pooled)
{
    uint64_t total = 0;
    for (size_t i = 0; i < thread->node_count; i++)
        if (group_of(&thread->nodes[i], pooled) == group)
            total += measure_of(weigher, thread, &thread->nodes[i], pooled);
    return total;
}

/* How much more than SAMPLED_NS, by ticks of TICK_NS, the truth may be by chance.  */
static uint64_t chance_ns(uint64_t sampled_ns, uint64_t tick_ns)
{
    uint64_t root = 0;
    for (uint64_t bit = UINT32_C(1) << 31; bit && tick_ns; bit >>= 1)
        if ((root | bit) * (root | bit) <= sampled_ns / tick_ns)
            root |= bit;
    return STRETCH_ERRORS * root * tick_ns;
}

/* Share out the time of a THREAD that is long enough to be weighed by itself.  Perf events measure
   its user mode closely, so what they leave belongs to the kernel, as far as ticks bear that out.
 */
static void scale_groups(const struct weigher *weigher, const struct companion_thread *thread,
                         const uint64_t sampled_ns[GROUPS], uint64_t weighed_ns[GROUPS])
{
    uint64_t tick_ns = thread->sampling.tick_ns;
    uint64_t main_ns = sampled_ns[GROUP_MAIN], kernel_ns = sampled_ns[GROUP_KERNEL];
    uint64_t left_ns = visible_ns(thread);
    weighed_ns[GROUP_KERNEL] = 0;
    if (kernel_ns)
        weighed_ns[GROUP_KERNEL] =
            least(left_ns - least(left_ns, main_ns),
                  kernel_ns + chance_ns(kernel_ns, tick_ns) + STRETCH_PERIODS * tick_ns);
    /* Events also count time that a virtual machine's host takes, and so may leave too little.  But
       far too many ticks are lock-step.  */
    uint64_t surely_ns = kernel_ns - least(kernel_ns, chance_ns(kernel_ns, tick_ns));
    if (weighed_ns[GROUP_KERNEL] < surely_ns && main_ns + kernel_ns <= left_ns + left_ns / 4)
        weighed_ns[GROUP_KERNEL] = least(left_ns, surely_ns);
    left_ns -= weighed_ns[GROUP_KERNEL];
    uint64_t stretch_ns = STRETCH_PERIODS * weigher->period_ns;
    if (thread->sampling.counts[SAMPLING_EVENT_SAMPLES] && !thread->sampling.refusal)
        stretch_ns += main_ns / 32;
    else
        stretch_ns += main_ns / 8 + chance_ns(main_ns, tick_ns);
    weighed_ns[GROUP_MAIN] = main_ns ? least(left_ns, main_ns + stretch_ns) : 0;
}

static void merge_pools(struct weigher *weigher)
{
    struct pool *pools = (struct pool *)weigher->pools.data;
    size_t kept = 0;
    for (size_t i = 0; i < weigher->pools.size / sizeof *pools; i++) {
        if (kept && pools[kept - 1].start == pools[i].start) {
            pools[kept - 1].ns += pools[i].ns;
            pools[kept - 1].hidden_ns += pools[i].hidden_ns;
            pools[kept - 1].sampled_ns += pools[i].sampled_ns;
        } else {
            pools[kept++] = pools[i];
        }
    }
    buffer_truncate(&weigher->pools, kept * sizeof *pools);
    for (size_t i = 0; i < kept; i++)
        pools[i].weighed_ns = least(pools[i].ns - least(pools[i].ns, pools[i].hidden_ns),
                                    pools[i].sampled_ns * (1 + STRETCH_PERIODS));
}

bool weigher_init(struct weigher *weigher, struct companion_image image, struct parse_error *error)
{
    struct companion_reader reader;
    struct companion_thread thread;
    bool opened = companion_reader_init(&reader, image, error);
    reader.skips_arcs = true;
    *weigher = (struct weigher){.period_ns = reader.process.period_ns};
    uint64_t seen_ns = reader.process.runtime_ns;
    while (opened && companion_next_thread(&reader, &thread, error)) {
        seen_ns += program_ns(&thread) + thread.handler_ns;
        struct pool pool = {thread.start, program_ns(&thread),
                            thread.sampling.counts[SAMPLING_BLOCKED_NS],
                            total_measure(weigher, &thread, GROUP_MAIN, true), 0};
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
    uint64_t sampled_ns[GROUPS] = {total_measure(weigher, thread, GROUP_MAIN, pool),
                                   total_measure(weigher, thread, GROUP_KERNEL, pool)};
    uint64_t weighed_ns[GROUPS] = {0};
    if (pool) {
        weighed_ns[GROUP_MAIN] = share(pool->weighed_ns, sampled_ns[GROUP_MAIN], pool->sampled_ns);
        weigher->unsampled_ns = share(pool->ns - pool->weighed_ns, own_ns, pool->ns);
    } else {
        scale_groups(weigher, thread, sampled_ns, weighed_ns);
        weigher->unsampled_ns = own_ns - weighed_ns[GROUP_MAIN] - weighed_ns[GROUP_KERNEL];
    }

    buffer_truncate(&weigher->weights, 0);
    uint64_t *weights = buffer_extend(&weigher->weights, thread->node_count * sizeof *weights);
    weigher->node_ns = weights;
    if (!weights)
        return false;
    /* Each weight is the difference of two running totals, so that rounding loses nothing.  */
    uint64_t part[GROUPS] = {0};
    uint64_t given_ns[GROUPS] = {0};
    for (size_t i = 0; i < thread->node_count; i++) {
        const struct companion_node *node = &thread->nodes[i];
        enum group group = group_of(node, pool);
        part[group] += measure_of(weigher, thread, node, pool);
        uint64_t due_ns = share(weighed_ns[group], part[group], sampled_ns[group]);
        weights[i] = node->kind == NODE_WAITING ? node->ns : due_ns - given_ns[group];
        given_ns[group] = due_ns;
    }
    return true;
}
