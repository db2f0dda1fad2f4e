#include "runtime/sample/waits.h"

#include "gmonfmt/base/number.h"
#include "runtime/base/state.h"
#include "runtime/base/text.h"
#include "runtime/sample/sampler.h"

#include <string.h>
#include <time.h>

enum {
    /* Time off the CPU that no look has found a wait for, such as time in the run queue, is kept
       for this many periods' worth at most.  */
    LONGEST_CARRY_PERIODS = 16
};

enum sight {
    SIGHT_RUNNING,
    SIGHT_BLOCKED,
    SIGHT_FAILED
};

/* The kernel's line is "running", or ends in the thread's sp and pc.  */
static enum sight look(int tid, uint64_t *sp, uint64_t *pc)
{
    char line[256];
    if (!sys_read_task_file(tid, "syscall", line, sizeof line))
        return SIGHT_FAILED;
    if (line[0] == 'r')
        return SIGHT_RUNNING;
    *sp = *pc = 0;
    for (const char *at = line; (at = strchr(at, 'x'));) {
        at++;
        *sp = *pc;
        if (!text_parse_number(&at, 16, pc))
            return SIGHT_FAILED;
    }
    return *sp && *pc ? SIGHT_BLOCKED : SIGHT_RUNNING;
}

/* Fill STACK if THREAD, whose CPU clock read CPU_NS, is blocked.  */
static bool find_wait(const struct watched_thread *thread, uint64_t cpu_ns, struct stack *stack)
{
    uint64_t sp = 0;
    uint64_t pc = 0;
    enum sight sight = look(thread->tid, &sp, &pc);
    if (sight == SIGHT_FAILED && !*thread->ended)
        state_lose(LOSS_WAITS, 1);
    if (sight != SIGHT_BLOCKED)
        return false;
    unwind_blocked(stack, (uintptr_t)sp, (uintptr_t)pc);
    if (sys_clock_ns(sys_thread_clock(thread->tid)) != cpu_ns) {
        /* It has run meanwhile, so only the pc can be trusted.  */
        stack->depth = 1;
        stack->whole = false;
    }
    return !state_is_runtime_code(stack->pcs[0]);
}

void waits_sample(struct waits *waits, const struct watched_thread *thread)
{
    uint64_t now = sys_clock_ns(CLOCK_MONOTONIC);
    uint64_t cpu_ns = sys_clock_ns(sys_thread_clock(thread->tid));
    if (!cpu_ns)
        return;
    /* At first, and after a start or reset, count from when the thread's stopwatches did.  */
    if (waits->epoch != state.epoch)
        *waits = (struct waits){.epoch = state.epoch,
                                .seen_at_ns = least(thread->elapsed->since_ns, now),
                                .cpu_ns = least(thread->cpu->since_ns, cpu_ns)};
    uint64_t gap_ns = now - waits->seen_at_ns;
    uint64_t ran_ns = cpu_ns - waits->cpu_ns;
    waits->seen_at_ns = now;
    waits->cpu_ns = cpu_ns;
    waits->off_cpu_ns = least(waits->off_cpu_ns, LONGEST_CARRY_PERIODS * sampler_period_ns()) +
                        (gap_ns - least(ran_ns, gap_ns));

    /* A thread that has not run is where it was.  */
    struct stack stack;
    bool has_moved = ran_ns || !waits->node;
    if (has_moved && !find_wait(thread, cpu_ns, &stack)) {
        waits->node = 0;
        return;
    }
    /* A look stands for the time since the last one, but never for time spent running.  */
    uint64_t ns = least(gap_ns, waits->off_cpu_ns);
    waits->off_cpu_ns -= ns;
    stack_tree_claim(thread->stacks);
    uint32_t node =
        has_moved ? stack_tree_find(thread->stacks, &stack, NODE_WAITING, 0) : waits->node;
    stack_tree_charge(thread->stacks, node, ns);
    stack_tree_release(thread->stacks);
    waits->node = node;
}
