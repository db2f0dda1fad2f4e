#include "runtime/sample/off_cpu.h"

#include "gmonfmt/base/number.h"
#include "runtime/sample/sampler.h"

enum {
    /* Less than this part of a period is saved up, to spare the timeline.  */
    CHARGE_SHARE = 4,
    /* Time that has no stand-in is kept for so many periods' worth.  The rest is unsampled.  */
    LONGEST_DEBT_PERIODS = 64,
    /* A wait that is further away by class may be of another kind.  It stands in only once so many
       periods' worth have gone by with no look at a nearer one.  */
    NEAR_CLASSES = 4,
    PATIENCE_PERIODS = 2
};

unsigned off_cpu_class(uint64_t length_ns)
{
    unsigned rank = 0;
    while (rank + 1 < OFF_CPU_CLASSES && length_ns >= (uint64_t)OFF_CPU_SHORTEST_NS << rank)
        rank++;
    return rank;
}

void off_cpu_note_wait(struct off_cpu *off_cpu, uint32_t node, uint64_t length_ns, uint64_t gap_ns)
{
    /* A longer one would hardly be missed.  */
    if (length_ns < 2 * gap_ns)
        off_cpu->stand_ins[off_cpu_class(length_ns)] = node;
}

static uint32_t find_stand_in(const struct off_cpu *off_cpu, unsigned rank, uint64_t owed_ns)
{
    unsigned farthest =
        owed_ns < PATIENCE_PERIODS * sampler_period_ns() ? NEAR_CLASSES : OFF_CPU_CLASSES;
    for (unsigned distance = 0; distance <= farthest; distance++) {
        if (rank + distance < OFF_CPU_CLASSES && off_cpu->stand_ins[rank + distance])
            return off_cpu->stand_ins[rank + distance];
        if (distance <= rank && off_cpu->stand_ins[rank - distance])
            return off_cpu->stand_ins[rank - distance];
    }
    return 0;
}

/* Add NS to *SAVED_NS, and tell whether that is now worth a charge.  */
static bool save(uint64_t *saved_ns, uint64_t ns)
{
    *saved_ns += ns;
    return *saved_ns >= sampler_period_ns() / CHARGE_SHARE;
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
    if (node && save(&off_cpu->blocked_ns, owed->blocked_ns)) {
        stack_tree_charge_wait(stacks, node, 0, off_cpu->blocked_ns, end_ns);
        off_cpu->blocked_ns = 0;
    }
    off_cpu_charge_woken(off_cpu, stacks, node, owed->woken_ns);
    *owed = (struct wait_time){0};
}

static void charge_ready(struct stack_tree *stacks, uint32_t node, uint64_t *saved_ns, uint64_t ns)
{
    if (!save(saved_ns, ns))
        return;
    stack_tree_charge_ready(stacks, node, *saved_ns);
    *saved_ns = 0;
}

void off_cpu_charge_woken(struct off_cpu *off_cpu, struct stack_tree *stacks, uint32_t node,
                          uint64_t ns)
{
    charge_ready(stacks, node, &off_cpu->woken_ns, ns);
}

void off_cpu_charge_preempted(struct off_cpu *off_cpu, struct stack_tree *stacks, uint64_t ns)
{
    charge_ready(stacks, stacks->last_running, &off_cpu->preempted_ns, ns);
}
