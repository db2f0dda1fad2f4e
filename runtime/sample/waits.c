#include "runtime/sample/waits.h"

#include "gmonfmt/base/number.h"
#include "runtime/base/state.h"
#include "runtime/base/text.h"
#include "runtime/sample/contention.h"
#include "runtime/sample/lock_table.h"
#include "runtime/sample/pipe_wait.h"
#include "runtime/sample/sampler.h"

#include <string.h>
#include <time.h>

enum {
    /* Blocked time that no look has found a wait for is kept for this many periods' worth at most.
       mtgprof shows the rest as unsampled.  */
    LONGEST_CARRY_PERIODS = 16,
    KEPT_PERIODS = 4,
    /* More than this is no chance: the looks miss waits.  */
    USUAL_CARRY_PERIODS = 6,
    /* A later try may meet a wait that we caused, so its holder takes this part of the blame.  */
    LATE_BLAME_SHARE = 4,
    /* The kernel is asked about ready time once a thread was off the CPU for this part of a
       period.  */
    ASKING_SHARE = 16,
    /* A wake-up is slow if it takes this part of a period.  */
    SLOW_WAKE_SHARE = 32,
    /* A wait that was seen more looks ago than this says nothing of where a thread is woken.  */
    LONGEST_MEMORY_LOOKS = 64,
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

/* Where a thread is blocked.  */
struct blockage {
    uint64_t sp, pc;
    uint64_t call; /* the system call's number; UINT64_MAX outside one */
    uint64_t arguments[4];
};

/* The kernel's line is "running"; or a system call's number and six arguments, or -1, and then the
   thread's sp and pc.  */
static enum sight look(int tid, struct blockage *where)
{
    char line[256];
    if (!sys_read_task_file(tid, "syscall", line, sizeof line))
        return SIGHT_FAILED;
    if (line[0] == 'r')
        return SIGHT_RUNNING;
    const char *at = line;
    if (!text_parse_number(&at, 10, &where->call))
        where->call = UINT64_MAX;
    for (size_t i = 0; (at = strchr(at, 'x')); i++) {
        at++;
        where->sp = where->pc;
        if (!text_parse_number(&at, 16, &where->pc))
            return SIGHT_FAILED;
        if (i < sizeof where->arguments / sizeof *where->arguments)
            where->arguments[i] = where->pc;
    }
    return where->sp && where->pc ? SIGHT_BLOCKED : SIGHT_RUNNING;
}

static uint64_t cpu_ns_of(const struct watched_thread *thread)
{
    return sys_clock_ns(sys_thread_clock(thread->tid));
}

/* Unwind THREAD, which was blocked at SP and PC, from a COPY of its stack.  False if it has run
   since its CPU clock read CPU_NS, and so may have changed that.  */
static bool unwind_wait(struct waits *waits, const struct watched_thread *thread, uint64_t cpu_ns,
                        uintptr_t sp, uintptr_t pc, struct stack *stack, struct window *copy)
{
    size_t size = waits->outermost_sp - sp;
    window_fill(copy, sp, size < LARGEST_COPY ? size : USUAL_COPY);
    bool was_still = cpu_ns_of(thread) == cpu_ns;
    struct window filled = *copy;
    unwind_blocked(stack, sp, pc, copy);
    if (stack->whole)
        waits->outermost_sp = stack->outermost_sp;
    bool copy_sufficed = copy->start == filled.start && copy->size == filled.size;
    return was_still && (copy_sufficed || cpu_ns_of(thread) == cpu_ns);
}

/* A look stands for the time since the last one, but never for time spent running or ready.
   Returns the time that was charged.  */
static uint64_t charge(struct waits *waits, struct stack_tree *stacks, unsigned attempt)
{
    /* A later try may have met a thread that we had merely pushed off its CPU.  It must not use up
       the time of the waits that first tries find.  */
    uint64_t kept_ns = attempt ? least(waits->off_cpu_ns, KEPT_PERIODS * sampler_period_ns()) : 0;
    uint64_t ns = least(waits->gap_ns, waits->off_cpu_ns - kept_ns);
    waits->off_cpu_ns -= ns;
    stack_tree_claim(stacks);
    stack_tree_charge(stacks, waits->node, ns);
    stack_tree_release(stacks);
    contention_add(waits->lock, waits->lock_number, ns, stacks);
    waits->last_node = waits->node;
    waits->last_node_age = 0;
    return ns;
}

/* Make the node that was found for STACK one that names the lock, if WHERE waits for any.  Context:
   holding the claim on STACKS.  */
static void name_lock(struct waits *waits, struct stack_tree *stacks, const struct stack *stack,
                      const struct blockage *where)
{
    waits->lock = futex_lock_of(where->call, where->arguments);
    waits->lock_number = waits->lock.address ? lock_table_number(&waits->lock, stack) : 0;
    if (waits->lock_number)
        waits->node = stack_tree_refine_wait(stacks, waits->node, 0, waits->lock_number);
}

/* The wait whose frames are on the stack of THREAD, if that has not run since its CPU clock read
   CPU_NS.  */
static struct known_wait recognise(const struct waits *waits, const struct watched_thread *thread,
                                   uint64_t cpu_ns)
{
    struct known_wait wait = wait_sites_find(&waits->sites);
    return wait.node && cpu_ns_of(thread) == cpu_ns ? wait : (struct known_wait){0};
}

/* Set the node to the wait that THREAD was woken from, if its log shows that it has not left it.
   Were such threads passed over, looks would favour waits that stay blocked for long over those
   that are mostly spent in line for a CPU.  */
static bool find_woken(struct waits *waits, const struct watched_thread *thread, uint64_t cpu_ns)
{
    if (!sleeps_are_logged(&waits->sleeps))
        return false;
    waits->sleep_start_ns = switch_log_current_sleep(&waits->sleeps.log);
    if (!waits->sleep_start_ns)
        return false;
    struct known_wait wait = recognise(waits, thread, cpu_ns);
    waits->is_in_unknown_wait = wait.node == OFF_CPU_UNKNOWN;
    waits->node = waits->is_in_unknown_wait ? 0 : wait.node;
    waits->is_woken = true;
    waits->blocked_cpu_ns = cpu_ns;
    /* Nobody is to blame any more.  */
    waits->lock = (struct futex_lock){.address = wait.lock_address};
    return waits->node;
}

/* Set the node to where THREAD, whose CPU clock read CPU_NS, is blocked, if it is.  False if it is
   worth another try.  */
static bool find_wait(struct waits *waits, const struct watched_thread *thread, uint64_t cpu_ns,
                      unsigned attempt)
{
    struct blockage where = {0};
    enum sight sight = look(thread->tid, &where);
    if (sight == SIGHT_BLOCKED && sleeps_are_logged(&waits->sleeps))
        waits->sleep_start_ns = switch_log_latest_sleep(&waits->sleeps.log);
    if (sight == SIGHT_FAILED && !*thread->ended)
        state_lose(LOSS_WAITS, 1);
    /* Give up on a thread that was never seen to wait, or that is on a CPU.  */
    if (sight == SIGHT_RUNNING)
        return !waits->outermost_sp || find_woken(waits, thread, cpu_ns) ||
               (!attempt && cpu_ns_of(thread) != cpu_ns);
    if (sight == SIGHT_FAILED || state_is_runtime_code((uintptr_t)where.pc))
        return true;

    struct stack stack;
    struct window copy = {.bytes = stack_copy, .capacity = READ_GRANULE};
    bool is_sure =
        unwind_wait(waits, thread, cpu_ns, (uintptr_t)where.sp, (uintptr_t)where.pc, &stack, &copy);
    bool is_on_pipe = is_pipe_wait(thread->tid, where.call, where.arguments[0]);
    stack_tree_claim(thread->stacks);
    /* A stack that changed while it was read would hardly match one that was read at rest.  */
    waits->node = is_sure ? 0 : stack_tree_find_known_wait(thread->stacks, &stack);
    bool is_decided = is_sure || waits->node || attempt + 1 == WAITS_TRIES ||
                      cpu_ns_of(thread) - waits->cpu_ns > LONGEST_RUN_NS;
    if (is_decided && !waits->node) {
        if (!is_sure)
            stack = (struct stack){.depth = 1, .pcs = {stack.pcs[0]}};
        waits->node = stack_tree_find(thread->stacks, &stack, NODE_WAITING, 0);
        state_lose(LOSS_SAMPLES, !waits->node);
    }
    uint32_t stack_node = waits->node;
    if (waits->node && is_on_pipe)
        waits->node = stack_tree_refine_wait(thread->stacks, waits->node, NODE_ON_PIPE, 0);
    if (waits->node)
        name_lock(waits, thread->stacks, &stack, &where);
    stack_tree_release(thread->stacks);
    /* A thread that waits only once needs no memory for this.  */
    if (waits->node && (is_sure || stack.whole) && waits->log_tried_at)
        wait_sites_note(&waits->sites,
                        (struct known_wait){waits->node, stack_node, waits->lock.address}, &stack,
                        (uintptr_t)where.sp, &copy);
    waits->is_woken = false;
    waits->blocked_cpu_ns = cpu_ns;
    return is_decided;
}

/* Take the time that THREAD was ready to run out of its time off the CPU.  The kernel shows no pc
   for such a thread.  But one that was woken is still in its wait, and for one that was preempted
   its latest sample is a fair draw.  WAS_BLOCKED says that the last look found a wait.  */
static void settle_ready(struct waits *waits, const struct watched_thread *thread, bool was_blocked)
{
    if (waits->unasked_ns < sampler_period_ns() / ASKING_SHARE)
        return;
    uint64_t sleeps_before = waits->queue.last.sleeps, off_cpu_ns = waits->unasked_ns;
    bool was_woken = waits->queue.last.state == THREAD_WOKEN;
    uint32_t recognised = waits->node ? 0 : recognise(waits, thread, waits->cpu_ns).node;
    struct ready_time ready =
        run_queue_take(&waits->queue, thread->tid, waits->unasked_ns, waits->node != 0,
                       recognised && recognised != OFF_CPU_UNKNOWN);
    waits->unasked_ns = 0;
    uint64_t sleeps = waits->queue.last.sleeps - sleeps_before;
    uint64_t claimed_ns = ready.preempted_ns + ready.woken_ns;
    ready.preempted_ns = least(ready.preempted_ns, waits->off_cpu_ns + waits->assumed_ns);
    ready.woken_ns =
        least(ready.woken_ns, waits->off_cpu_ns + waits->assumed_ns - ready.preempted_ns);
    uint64_t ns = ready.preempted_ns + ready.woken_ns;
    /* We may have lost our own CPU between reading the clocks and asking.  */
    if (claimed_ns > ns)
        run_queue_give_back(&waits->queue, least(claimed_ns - ns, sys_clock_ns(CLOCK_MONOTONIC) -
                                                                      waits->seen_at_ns));
    uint64_t overcharged_ns = ns - least(ns, waits->off_cpu_ns);
    waits->off_cpu_ns -= ns - overcharged_ns;

    /* Only the mean length of the waits since the last look is known.  */
    uint64_t length_ns = (off_cpu_ns - least(off_cpu_ns, ns)) / (sleeps ? sleeps : 1);
    if (was_blocked)
        off_cpu_note_wait(&waits->off_cpu, waits->last_node, waits->assumed_ns + length_ns,
                          waits->first_gap_ns, true);

    uint32_t latest = waits->last_node_age < LONGEST_MEMORY_LOOKS ? waits->last_node : 0;
    uint32_t woken_at = was_blocked || !waits->node ? latest : waits->node;
    uint64_t woken_ns = woken_at ? ready.woken_ns / (sleeps ? sleeps : 1) : 0;
    /* Where a wake-up takes long, looks meet enough of them to say which waits they follow.  */
    bool is_slow = ready.woken_ns > sleeps * (sampler_period_ns() / SLOW_WAKE_SHARE);
    uint32_t drawn = was_woken || is_slow ? waits->woken_node : 0;
    if (drawn && !was_blocked)
        woken_ns = 0;
    uint64_t drawn_ns = drawn ? ready.woken_ns - woken_ns : 0;
    if (waits->queue.last.state == THREAD_WOKEN)
        waits->woken_node = recognised;
    else if (!latest)
        waits->woken_node = 0;
    uint64_t usual_ns = USUAL_CARRY_PERIODS * sampler_period_ns() + waits->gap_ns;
    uint64_t missed_ns = sleeps > 1 ? waits->off_cpu_ns - least(waits->off_cpu_ns, usual_ns) : 0;
    waits->off_cpu_ns -= missed_ns;

    struct stack_tree *stacks = thread->stacks;
    stack_tree_claim(stacks);
    if (overcharged_ns)
        stack_tree_take_back(stacks, waits->last_node, overcharged_ns);
    off_cpu_charge_woken(&waits->off_cpu, stacks, woken_at, woken_ns);
    off_cpu_charge_woken(&waits->off_cpu, stacks, drawn, drawn_ns);
    off_cpu_charge_unseen(&waits->off_cpu, stacks, off_cpu_class(length_ns),
                          (struct wait_time){missed_ns, ready.woken_ns - woken_ns - drawn_ns},
                          waits->seen_at_ns - least(waits->gap_ns, waits->seen_at_ns));
    off_cpu_charge_preempted(&waits->off_cpu, stacks, ready.preempted_ns);
    stack_tree_release(stacks);
}

/* A thread that keeps waking is worth a switch log.  If it is refused one, it asks again when it
   has slept twice as often.  */
static void ask_for_log(struct waits *waits, const struct watched_thread *thread)
{
    const struct run_queue_reading *last = &waits->queue.last;
    if (last->sleeps < 2 || last->sleeps < 2 * waits->log_tried_at)
        return;
    waits->log_tried_at = last->sleeps;
    sleeps_begin(&waits->sleeps, thread->tid, waits->seen_at_ns, waits->cpu_ns,
                 waits->node || last->state == THREAD_ASLEEP || last->state == THREAD_WOKEN,
                 waits->node);
    if (!sleeps_are_logged(&waits->sleeps))
        return;
    waits->sleep_start_ns = waits->seen_at_ns;
    /* What is left over was blocked, unless the thread is in line for a CPU now.  */
    struct wait_time *owed = &waits->off_cpu.owed[off_cpu_class(waits->off_cpu_ns / last->sleeps)];
    if (waits->node || last->state == THREAD_RUNNING || last->state == THREAD_ASLEEP)
        owed->blocked_ns += waits->off_cpu_ns;
    else if (last->state == THREAD_WOKEN)
        owed->woken_ns += waits->off_cpu_ns;
    else
        waits->off_cpu.preempted_ns += waits->off_cpu_ns;
}

static void sample_with_log(struct waits *waits, const struct watched_thread *thread,
                            unsigned attempt)
{
    bool was_blocked = !waits->is_woken && waits->seen_at_ns > waits->sleep_start_ns;
    uint32_t node = waits->is_in_unknown_wait ? OFF_CPU_UNKNOWN : waits->node;
    struct sighting found = {.node = waits->sleep_start_ns ? node : 0,
                             .start_ns = waits->sleep_start_ns,
                             .gap_ns = waits->gap_ns,
                             .look_ns = waits->seen_at_ns,
                             .seen_ns = was_blocked ? waits->seen_at_ns : waits->sleep_start_ns};
    if (!attempt || (found.node && waits->node))
        sleeps_settle(&waits->sleeps, thread->tid, found, &waits->off_cpu, thread->stacks);
    if (waits->node)
        contention_add(waits->lock, waits->lock_number,
                       waits->gap_ns / (attempt ? LATE_BLAME_SHARE : 1), thread->stacks);
    if (sleeps_are_logged(&waits->sleeps))
        return;
    waits->node = 0;
    waits->off_cpu_ns = waits->unasked_ns = 0;
    waits->log_tried_at = UINT64_MAX / 2;
    run_queue_begin(&waits->queue, thread->tid);
}

/* At first, and after a start or reset, count from when the thread's stopwatches did.  */
static void begin_epoch(struct waits *waits, const struct watched_thread *thread, uint64_t now,
                        uint64_t cpu_ns)
{
    bool counts_from_birth = !waits->epoch && !thread->cpu->since_ns;
    waits_fini(waits);
    *waits = (struct waits){.epoch = state.epoch,
                            .seen_at_ns = least(thread->elapsed->since_ns, now),
                            .cpu_ns = least(thread->cpu->since_ns, cpu_ns)};
    if (!counts_from_birth)
        run_queue_begin(&waits->queue, thread->tid);
}

/* Account for the time since the last look.  True if THREAD has not run in it.  */
static bool begin_look(struct waits *waits, const struct watched_thread *thread, uint64_t cpu_ns)
{
    uint64_t now = sys_clock_ns(CLOCK_MONOTONIC);
    if (waits->epoch != state.epoch)
        begin_epoch(waits, thread, now, cpu_ns);
    uint64_t ran_ns = cpu_ns - waits->cpu_ns;
    waits->gap_ns = now - waits->seen_at_ns;
    waits->seen_at_ns = now;
    waits->cpu_ns = cpu_ns;
    uint64_t off_cpu_ns = waits->gap_ns - least(ran_ns, waits->gap_ns);
    waits->off_cpu_ns =
        least(waits->off_cpu_ns, LONGEST_CARRY_PERIODS * sampler_period_ns()) + off_cpu_ns;
    waits->unasked_ns += off_cpu_ns;
    waits->last_node_age += waits->last_node_age < LONGEST_MEMORY_LOOKS;
    return !ran_ns;
}

bool waits_sample(struct waits *waits, const struct watched_thread *thread, unsigned attempt)
{
    if (attempt && (!waits->undecided || waits->epoch != state.epoch))
        return false;
    waits->undecided = false;
    uint64_t cpu_ns = cpu_ns_of(thread);
    waits->is_gone = !cpu_ns && waits->seen_at_ns;
    if (!cpu_ns || (attempt && cpu_ns - waits->cpu_ns > LONGEST_RUN_NS))
        return false;
    /* A thread that has not run is where it was.  */
    bool is_still = !attempt && begin_look(waits, thread, cpu_ns) && waits->node;
    bool was_blocked = waits->node;
    if (!is_still) {
        waits->node = 0;
        waits->is_in_unknown_wait = false;
        waits->undecided = !find_wait(waits, thread, cpu_ns, attempt);
    }
    if (sleeps_are_logged(&waits->sleeps)) {
        sample_with_log(waits, thread, attempt);
        return waits->undecided;
    }
    if (is_still) {
        waits->assumed_ns += charge(waits, thread->stacks, attempt);
        return false;
    }
    uint64_t sleeps_before = waits->queue.last.sleeps;
    if (!attempt)
        settle_ready(waits, thread, was_blocked);
    waits->assumed_ns = 0;
    waits->first_gap_ns = waits->gap_ns;
    if (waits->node)
        charge(waits, thread->stacks, attempt);
    if (waits->queue.last.sleeps != sleeps_before)
        ask_for_log(waits, thread);
    return waits->undecided;
}

void waits_fini(struct waits *waits)
{
    sleeps_end(&waits->sleeps);
    wait_sites_fini(&waits->sites);
}

void waits_blame(const struct waits *waits, const struct watched_thread *thread)
{
    if (!contention_has_holder(thread->tid))
        return;
    bool is_still = waits->epoch == state.epoch && cpu_ns_of(thread) == waits->blocked_cpu_ns;
    contention_blame(thread->tid, thread->stacks, is_still ? waits->node : 0,
                     waits->node ? waits->lock.address : 0);
}
