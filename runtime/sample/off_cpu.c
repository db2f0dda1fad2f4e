#include "runtime/sample/off_cpu.h"

#include "gmonfmt/base/number.h"
#include "runtime/base/state.h"
#include "runtime/sample/sampler.h"

enum {
    /* Less than this part of a period is saved up, to spare the timeline.  */
    CHARGE_SHARE = 4,
    /* Time that has no stand-in is kept for so many periods' worth.  The rest is unsampled.  */
    LONGEST_DEBT_PERIODS = 64,
    /* A wait that is further away by class may be of another kind.  It stands in only once so many
       periods' worth have gone by with no look at a nearer one.  */
    NEAR_CLASSES = 4,
    PATIENCE_PERIODS = 2,
    /* Each wait that is met takes this part of their weight from the earlier ones of its class.  */
    MEMORY_WAITS = 8,
    /* The bounds of a weight: so many periods, and this part of the gap between two looks.  */
    HEAVIEST_PERIODS = 8,
    LIGHTEST_SHARE = 8,
    /* The shortest waits are met only in unfair draws, so those keep this part of their weight.  */
    UNFAIR_SHARE = 16
};

unsigned off_cpu_class(uint64_t length_ns)
{
    unsigned rank = 0;
    while (rank + 1 < OFF_CPU_CLASSES && length_ns >= (uint64_t)OFF_CPU_SHORTEST_NS << rank)
        rank++;
    return rank;
}

/* A number below LIMIT, by chance.  */
static uint32_t chance_below(uint32_t limit)
{
    static uint32_t seed;
    seed = seed * 1664525 + 1013904223;
    return (uint32_t)((uint64_t)seed * limit >> 32);
}

/* On a busy machine looks come soonest while the program's threads are blocked, as behind a lock.
   So a wait weighs as much as the time before it that no look covered.  */
static uint32_t weight_of(uint64_t length_ns, uint64_t gap_ns, bool is_fair)
{
    gap_ns = least(gap_ns, HEAVIEST_PERIODS * sampler_period_ns());
    uint64_t ns = gap_ns - least(length_ns, gap_ns - gap_ns / LIGHTEST_SHARE);
    return (uint32_t)(ns / 1000 / (is_fair ? 1 : UNFAIR_SHARE)) + 1;
}

void off_cpu_note_wait(struct off_cpu *off_cpu, uint32_t node, uint64_t length_ns, uint64_t gap_ns,
                       bool is_fair)
{
    /* A longer one would hardly be missed.  */
    if (length_ns >= 2 * gap_ns)
        return;
    struct stand_in *all = off_cpu->stand_ins[off_cpu_class(length_ns)], *place = all;
    for (struct stand_in *it = all; it < all + OFF_CPU_STAND_INS; it++) {
        it->weight -= (it->weight + MEMORY_WAITS - 1) / MEMORY_WAITS;
        if (it->node == node || (place->node != node && it->weight < place->weight))
            place = it;
    }
    /* For want of room it shares the lightest one's place, which one of the two keeps.  */
    uint32_t weight = weight_of(length_ns, gap_ns, is_fair);
    place->weight += weight;
    if (chance_below(place->weight) < weight)
        place->node = node;
}

/* One of the stand-ins of the class RANK, by their weights; or 0.  */
static uint32_t draw(const struct off_cpu *off_cpu, unsigned rank)
{
    uint32_t node = 0, sum = 0;
    for (unsigned i = 0; i < OFF_CPU_STAND_INS; i++) {
        struct stand_in it = off_cpu->stand_ins[rank][i];
        sum += it.weight;
        if (it.weight && chance_below(sum) < it.weight)
            node = it.node;
    }
    return node;
}

static uint32_t find_stand_in(const struct off_cpu *off_cpu, unsigned rank, uint64_t owed_ns)
{
    unsigned farthest =
        owed_ns < PATIENCE_PERIODS * sampler_period_ns() ? NEAR_CLASSES : OFF_CPU_CLASSES;
    for (unsigned distance = 0; distance <= farthest; distance++) {
        uint32_t node = rank + distance < OFF_CPU_CLASSES ? draw(off_cpu, rank + distance) : 0;
        if (!node && distance <= rank)
            node = draw(off_cpu, rank - distance);
        if (node)
            return node;
    }
    return 0;
}

/* Whether waits of the class RANK go to NODE only for want of a stand-in of their own, though waits
   at another node are near in length too.  */
static bool is_guess(const struct off_cpu *off_cpu, unsigned rank, uint32_t node)
{
    bool has_rival = false;
    for (unsigned i = 0; i <= rank + NEAR_CLASSES && i < OFF_CPU_CLASSES; i++) {
        for (unsigned n = 0; n < OFF_CPU_STAND_INS; n++) {
            struct stand_in it = off_cpu->stand_ins[i][n];
            if (it.weight && i == rank)
                return false;
            has_rival |= it.weight && it.node != node && i + NEAR_CLASSES >= rank;
        }
    }
    return has_rival;
}

/* What to charge now for NS.  Small amounts of all nodes add up in *SAVED_NS, and the one that
   completes a portion gets just that.  If it got all, large amounts would sweep up small ones.  */
static uint64_t save(uint64_t *saved_ns, uint64_t ns)
{
    uint64_t portion_ns = sampler_period_ns() / CHARGE_SHARE;
    if (ns >= portion_ns)
        return ns;
    *saved_ns += ns;
    if (*saved_ns < portion_ns)
        return 0;
    *saved_ns -= portion_ns;
    return portion_ns;
}

void off_cpu_charge_unseen(struct off_cpu *off_cpu, struct stack_tree *stacks, unsigned rank,
                           struct wait_time time, uint64_t end_ns)
{
    struct wait_time *owed = &off_cpu->owed[rank];
    owed->blocked_ns += time.blocked_ns;
    owed->woken_ns += time.woken_ns;
    uint64_t all_ns = owed->blocked_ns + owed->woken_ns;
    uint32_t node = all_ns ? find_stand_in(off_cpu, rank, all_ns) : 0;
    if (!node && all_ns < LONGEST_DEBT_PERIODS * sampler_period_ns())
        return;
    if (node && is_guess(off_cpu, rank, node))
        state_lose(LOSS_UNMET_US, all_ns / 1000);
    uint64_t blocked_ns =
        node && node != OFF_CPU_UNKNOWN ? save(&off_cpu->blocked_ns, owed->blocked_ns) : 0;
    if (blocked_ns)
        stack_tree_charge_wait(stacks, node, 0, blocked_ns, end_ns);
    off_cpu_charge_woken(off_cpu, stacks, node, owed->woken_ns);
    *owed = (struct wait_time){0};
}

static void charge_ready(struct stack_tree *stacks, uint32_t node, uint64_t *saved_ns, uint64_t ns)
{
    ns = save(saved_ns, ns);
    if (ns)
        stack_tree_charge_ready(stacks, node, ns);
}

void off_cpu_charge_woken(struct off_cpu *off_cpu, struct stack_tree *stacks, uint32_t node,
                          uint64_t ns)
{
    charge_ready(stacks, node == OFF_CPU_UNKNOWN ? 0 : node, &off_cpu->woken_ns, ns);
}

void off_cpu_charge_preempted(struct off_cpu *off_cpu, struct stack_tree *stacks, uint64_t ns)
{
    charge_ready(stacks, stacks->last_running, &off_cpu->preempted_ns, ns);
}
