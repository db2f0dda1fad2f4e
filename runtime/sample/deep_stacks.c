#include "runtime/sample/deep_stacks.h"

#include "gmonfmt/base/number.h"
#include "runtime/base/sys.h"
#include "runtime/sample/sampler.h"

#include <time.h>

enum {
    /* Walks get one part in this many of the time spent in deep stacks.  */
    WALK_SHARE = 80,
    /* No sample is skipped until these have shown what a walk costs.  */
    FIRST_WALKS = 3,
    /* The average moves slowly, so that a stack's weight hardly depends on the phase it is from. */
    AVERAGED_WALKS = 16
};

static void note_cost(struct deep_stacks *deep, uint64_t ns)
{
    /* The very first walk is not timed.  It is slow, as it learns where the stack lies.  */
    uint64_t weight = least(deep->walks, AVERAGED_WALKS);
    ns = (ns + deep->cost_ns * (weight - 1)) / weight;
    deep->cost_ns = (uint32_t)least(ns, UINT32_MAX);
}

/* From half the due number to one and a half, so as not to fall in step with the program.  */
static uint32_t choose_skips(const struct deep_stacks *deep)
{
    uint64_t due = (uint64_t)deep->cost_ns * WALK_SHARE / sampler_period_ns();
    uint64_t fraction = (deep->walks * UINT32_C(0x9e3779b9)) >> 16;
    return deep->walks < FIRST_WALKS ? 0 : (uint32_t)(due / 2 + ((due + 1) * fraction >> 16));
}

void deep_stacks_unwind(struct deep_stacks *deep, struct stack *stack, const ucontext_t *context)
{
    if (deep->skips && deep->node) {
        unwind_own(stack, context, &deep->known, false);
        deep->skips -= stack->skipped;
        deep->skipped += stack->skipped;
        return;
    }
    uint64_t before = deep->walks ? sys_clock_ns(CLOCK_THREAD_CPUTIME_ID) : 0;
    unwind_own(stack, context, &deep->known, true);
    if (!stack->deep)
        return;
    deep->skips = choose_skips(deep);
    if (before)
        note_cost(deep, sys_clock_ns(CLOCK_THREAD_CPUTIME_ID) - before);
    deep->walks++;
}
