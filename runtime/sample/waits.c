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
    LONGEST_CARRY_PERIODS = 16,
    KEPT_PERIODS = 4,
    /* A thread that has run for longer than this during a look has gone on to other work.  */
    LONGEST_RUN_NS = 30000,
    USUAL_COPY = 8 << 10,
    LARGEST_COPY = 256 << 10
};

/* A short wait is over before its stack is unwound, so the stack is copied first.  */
static uint8_t stack_copy[LARGEST_COPY];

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

static uint64_t cpu_ns_of(const struct watched_thread *thread)
{
    return sys_clock_ns(sys_thread_clock(thread->tid));
}

/* Unwind THREAD, which was blocked at SP and PC.  False if it has run since its CPU clock read
   CPU_NS, and so may have changed its stack.  */
static bool unwind_wait(struct waits *waits, const struct watched_thread *thread, uint64_t cpu_ns,
                        uintptr_t sp, uintptr_t pc, struct stack *stack)
{
    struct window copy = {.bytes = stack_copy, .capacity = READ_GRANULE};
    size_t size = waits->outermost_sp - sp;
    window_fill(&copy, sp, size < LARGEST_COPY ? size : USUAL_COPY);
    bool was_still = cpu_ns_of(thread) == cpu_ns;
    struct window filled = copy;
    unwind_blocked(stack, sp, pc, &copy);
    if (stack->whole)
        waits->outermost_sp = stack->outermost_sp;
    bool copy_sufficed = copy.start == filled.start && copy.size == filled.size;
    return was_still && (copy_sufficed || cpu_ns_of(thread) == cpu_ns);
}

/* A look stands for the time since the last one, but never for time spent running.  Context:
   holding the claim on STACKS.  */
static void charge(struct waits *waits, struct stack_tree *stacks, unsigned attempt)
{
    /* A later try may have met a thread that we had merely pushed off its CPU.  It must not use up
       the time of the waits that first tries find.  */
    uint64_t kept_ns = attempt ? least(waits->off_cpu_ns, KEPT_PERIODS * sampler_period_ns()) : 0;
    uint64_t ns = least(waits->gap_ns, waits->off_cpu_ns - kept_ns);
    waits->off_cpu_ns -= ns;
    stack_tree_charge(stacks, waits->node, ns);
}

/* Charge the wait of THREAD, whose CPU clock read CPU_NS.  False if it is worth another try.  */
static bool try_to_charge(struct waits *waits, const struct watched_thread *thread, uint64_t cpu_ns,
                          unsigned attempt)
{
    uint64_t sp = 0;
    uint64_t pc = 0;
    enum sight sight = look(thread->tid, &sp, &pc);
    if (sight == SIGHT_FAILED && !*thread->ended)
        state_lose(LOSS_WAITS, 1);
    /* Give up on a thread that was never seen to wait, or that is on a CPU.  */
    if (sight == SIGHT_RUNNING)
        return !waits->outermost_sp || (!attempt && cpu_ns_of(thread) != cpu_ns);
    if (sight == SIGHT_FAILED || state_is_runtime_code((uintptr_t)pc))
        return true;

    struct stack stack;
    bool is_sure = unwind_wait(waits, thread, cpu_ns, (uintptr_t)sp, (uintptr_t)pc, &stack);
    stack_tree_claim(thread->stacks);
    /* A stack that changed while it was read would hardly match one that was read at rest.  */
    waits->node = is_sure ? 0 : stack_tree_find_known_wait(thread->stacks, &stack);
    bool is_decided = is_sure || waits->node || attempt + 1 == WAITS_TRIES ||
                      cpu_ns_of(thread) - waits->cpu_ns > LONGEST_RUN_NS;
    if (is_decided && !waits->node) {
        if (!is_sure)
            stack = (struct stack){.depth = 1, .pcs = {stack.pcs[0]}};
        waits->node = stack_tree_find(thread->stacks, &stack, NODE_WAITING, 0);
    }
    if (is_decided)
        charge(waits, thread->stacks, attempt);
    stack_tree_release(thread->stacks);
    return is_decided;
}

/* Account for the time since the last look.  True if THREAD has not run in it.  */
static bool begin_look(struct waits *waits, const struct watched_thread *thread, uint64_t cpu_ns)
{
    uint64_t now = sys_clock_ns(CLOCK_MONOTONIC);
    /* At first, and after a start or reset, count from when the thread's stopwatches did.  */
    if (waits->epoch != state.epoch)
        *waits = (struct waits){.epoch = state.epoch,
                                .seen_at_ns = least(thread->elapsed->since_ns, now),
                                .cpu_ns = least(thread->cpu->since_ns, cpu_ns)};
    uint64_t ran_ns = cpu_ns - waits->cpu_ns;
    waits->gap_ns = now - waits->seen_at_ns;
    waits->seen_at_ns = now;
    waits->cpu_ns = cpu_ns;
    waits->off_cpu_ns = least(waits->off_cpu_ns, LONGEST_CARRY_PERIODS * sampler_period_ns()) +
                        (waits->gap_ns - least(ran_ns, waits->gap_ns));
    return !ran_ns;
}

bool waits_sample(struct waits *waits, const struct watched_thread *thread, unsigned attempt)
{
    if (attempt && !waits->undecided)
        return false;
    waits->undecided = false;
    uint64_t cpu_ns = cpu_ns_of(thread);
    if (!cpu_ns || (attempt && cpu_ns - waits->cpu_ns > LONGEST_RUN_NS))
        return false;
    if (!attempt && begin_look(waits, thread, cpu_ns) && waits->node) {
        /* A thread that has not run is where it was.  */
        stack_tree_claim(thread->stacks);
        charge(waits, thread->stacks, attempt);
        stack_tree_release(thread->stacks);
        return false;
    }
    waits->node = 0;
    waits->undecided = !try_to_charge(waits, thread, cpu_ns, attempt);
    return waits->undecided;
}
