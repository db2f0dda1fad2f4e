#include "runtime/sample/sleeps.h"

#include "gmonfmt/base/number.h"
#include "runtime/base/sys.h"
#include "runtime/sample/run_queue.h"

#include <time.h>

/* The sleeps that were met by the last look, and by this one.  */
enum {
    EARLIER,
    LATER,
    SIGHTINGS
};

enum {
    /* A shorter sleep hides no stay in the run queue that is worth telling apart.  */
    BRIEF_NS = 256000,
    MOST_LISTED = 32,
    /* A look takes a CPU, perhaps from a lock's holder, and so prolongs waits for the lock.  A
       sleep is a fair draw only if this part of it had passed by then.  */
    FAIR_AGE_SHARE = 4,
    FRACTION_UNIT = 1024
};

/* The absences that have ended since the log was last read.  */
struct tally {
    /* Sleeps that were met, or are not brief.  */
    struct sleep {
        struct sighting *seen; /* or NULL */
        uint64_t length_ns, blocked_ns;
    } listed[MOST_LISTED + SIGHTINGS];
    size_t count;
    uint64_t brief_ns[OFF_CPU_CLASSES]; /* the others */
    uint64_t all_brief_ns;
    uint64_t slept_ns, preempted_ns;
};

static uint64_t excess(uint64_t ns, uint64_t over_ns)
{
    return ns - least(ns, over_ns);
}

void sleeps_begin(struct sleeps *sleeps, int tid, uint64_t at_ns, uint64_t cpu_ns, bool is_asleep,
                  uint32_t node)
{
    if (!switch_log_open(&sleeps->log, tid))
        return;
    sleeps->at_ns = at_ns;
    sleeps->cpu_ns = cpu_ns;
    sleeps->delay_ns = run_queue_delay_ns(tid);
    sleeps->log.current = (struct absence){.start_ns = at_ns, .is_sleep = is_asleep};
    sleeps->sighting = (struct sighting){node, at_ns, 0, at_ns, at_ns, at_ns};
}

void sleeps_end(struct sleeps *sleeps)
{
    switch_log_close(&sleeps->log);
    *sleeps = (struct sleeps){0};
}

/* As much of NS as the clocks leave.  The log's moments lie a little outside the CPU clock's.  */
static uint64_t spend(struct sleeps *sleeps, uint64_t ns)
{
    ns = sleeps->budget_ns > 0 ? least(ns, (uint64_t)sleeps->budget_ns) : 0;
    sleeps->budget_ns -= (int64_t)ns;
    return ns;
}

static void add_sleep(struct tally *tally, struct absence sleep, struct sighting seen[SIGHTINGS])
{
    struct sleep entry = {.length_ns = sleep.end_ns - sleep.start_ns};
    for (struct sighting *it = seen; it < seen + SIGHTINGS; it++)
        if (it->node && it->start_ns == sleep.start_ns)
            entry.seen = it;
    tally->slept_ns += entry.length_ns;
    if (entry.seen)
        entry.blocked_ns = least(entry.length_ns, excess(entry.seen->seen_ns, sleep.start_ns));
    if (tally->count < MOST_LISTED + (entry.seen ? SIGHTINGS : 0) &&
        (entry.seen || entry.length_ns >= BRIEF_NS)) {
        tally->listed[tally->count++] = entry;
    } else {
        tally->brief_ns[off_cpu_class(entry.length_ns)] += entry.length_ns;
        tally->all_brief_ns += entry.length_ns;
    }
}

static void read_log(struct sleeps *sleeps, struct sighting seen[SIGHTINGS], struct tally *tally)
{
    for (struct absence it; switch_log_next(&sleeps->log, sleeps->at_ns, &it);) {
        if (it.is_sleep)
            add_sleep(tally, it, seen);
        else
            tally->preempted_ns += it.end_ns - it.start_ns;
    }
}

/* NS * PART / WHOLE, roughly.  */
static uint64_t scale(uint64_t ns, uint64_t part, uint64_t whole)
{
    return whole ? ns * (part * FRACTION_UNIT / whole) / FRACTION_UNIT : 0;
}

/* Take the absences that the ring had no room for to be like the brief ones that it kept.  */
static void make_up_for_skipped(const struct sleeps *sleeps, struct tally *tally)
{
    uint64_t current_ns =
        sleeps->log.current.start_ns ? excess(sleeps->at_ns, sleeps->log.current.start_ns) : 0;
    uint64_t skipped_ns = excess(sleeps->budget_ns > 0 ? (uint64_t)sleeps->budget_ns : 0,
                                 current_ns + tally->slept_ns + tally->preempted_ns);
    uint64_t kept_ns = tally->all_brief_ns + tally->preempted_ns;
    tally->preempted_ns += scale(skipped_ns, tally->preempted_ns, kept_ns);
    for (size_t i = 0; i < OFF_CPU_CLASSES; i++) {
        uint64_t ns = scale(skipped_ns, tally->brief_ns[i], kept_ns);
        tally->brief_ns[i] += ns;
        tally->all_brief_ns += ns;
        tally->slept_ns += ns;
    }
}

/* The part of the kernel's DELAY_NS that is new, and not due to preemptions.  One that ended just
   after that figure was read is taken from the next.  */
static uint64_t take_woken_ns(struct sleeps *sleeps, uint64_t delay_ns, uint64_t preempted_ns)
{
    uint64_t new_ns = excess(delay_ns, sleeps->delay_ns);
    sleeps->delay_ns = delay_ns + excess(preempted_ns, new_ns);
    return excess(new_ns, preempted_ns);
}

/* The sleep that most likely was blocked for NS more: one that is just so long, or else the
 * longest.
 */
static struct sleep *find_fitting(struct tally *tally, uint64_t ns)
{
    struct sleep *longest = NULL;
    for (struct sleep *it = tally->listed; it < tally->listed + tally->count; it++) {
        uint64_t open_ns = it->length_ns - it->blocked_ns;
        if (open_ns >= ns && open_ns <= ns + ns / 8)
            return it;
        if (open_ns > (longest ? longest->length_ns - longest->blocked_ns : 0))
            longest = it;
    }
    return longest;
}

/* The kernel tells only the sum of the sleeps' stays in the run queue, WOKEN_NS.  Most stays are
   slight and a few are long, so the rest goes to whole sleeps as far as it can.  Returns the
   blocked time of the brief ones.  */
static uint64_t divide_blocked(struct tally *tally, uint64_t woken_ns)
{
    uint64_t ns = excess(tally->slept_ns, woken_ns);
    for (size_t i = 0; i < tally->count; i++)
        ns = excess(ns, tally->listed[i].blocked_ns);
    uint64_t brief_ns = least(ns, tally->all_brief_ns);
    ns -= brief_ns;
    for (struct sleep *it; ns && (it = find_fitting(tally, ns));) {
        uint64_t part_ns = least(ns, it->length_ns - it->blocked_ns);
        it->blocked_ns += part_ns;
        ns -= part_ns;
    }
    return brief_ns;
}

/* Charge SEEN up to END_NS, of which the last WOKEN_NS were spent in line for a CPU.  Those may
   reach back into what was charged while the thread merely had not run.  */
static void charge_seen(struct sleeps *sleeps, struct sighting *seen, uint32_t samples,
                        uint64_t end_ns, uint64_t woken_ns, struct stack_tree *stacks)
{
    uint64_t ns = spend(sleeps, excess(end_ns, seen->charged_ns));
    seen->charged_ns = end_ns;
    if (seen->node == OFF_CPU_UNKNOWN)
        return;
    if (woken_ns > ns)
        stack_tree_take_back(stacks, seen->node, woken_ns - ns);
    if (samples || ns > woken_ns)
        stack_tree_charge_wait(stacks, seen->node, samples, excess(ns, woken_ns),
                               excess(end_ns, woken_ns));
}

static void charge_ended(struct sleeps *sleeps, const struct sleep *sleep, uint32_t samples,
                         struct off_cpu *off_cpu, struct stack_tree *stacks)
{
    struct sighting *seen = sleep->seen;
    uint64_t woken_ns = sleep->length_ns - sleep->blocked_ns;
    charge_seen(sleeps, seen, samples, seen->start_ns + sleep->length_ns, woken_ns, stacks);
    off_cpu_charge_woken(off_cpu, stacks, seen->node, woken_ns);
    off_cpu_note_wait(off_cpu, seen->node, sleep->length_ns, seen->gap_ns,
                      excess(seen->look_ns, seen->start_ns) >= sleep->length_ns / FAIR_AGE_SHARE);
}

static struct wait_time spend_on(struct sleeps *sleeps, uint64_t ns, uint64_t blocked_ns)
{
    ns = spend(sleeps, ns);
    return (struct wait_time){least(ns, blocked_ns), excess(ns, blocked_ns)};
}

/* Charge the sleeps that no look met, which were over by END_NS.  */
static void charge_unseen(struct sleeps *sleeps, const struct tally *tally,
                          uint64_t brief_blocked_ns, uint64_t end_ns, struct off_cpu *off_cpu,
                          struct stack_tree *stacks)
{
    for (const struct sleep *it = tally->listed; it < tally->listed + tally->count; it++)
        if (!it->seen)
            off_cpu_charge_unseen(off_cpu, stacks, off_cpu_class(it->length_ns),
                                  spend_on(sleeps, it->length_ns, it->blocked_ns), end_ns);
    for (unsigned rank = 0; rank < OFF_CPU_CLASSES; rank++) {
        uint64_t ns = tally->brief_ns[rank];
        uint64_t blocked_ns = scale(ns, brief_blocked_ns, tally->all_brief_ns);
        off_cpu_charge_unseen(off_cpu, stacks, rank, spend_on(sleeps, ns, blocked_ns), end_ns);
    }
}

/* Bring the clocks up to now, and mark the log there.  Returns the kernel's figure for delay.  */
static uint64_t catch_up(struct sleeps *sleeps, int tid)
{
    uint64_t delay_ns = sleeps->delay_ns, cpu_ns = sleeps->cpu_ns;
    bool has_news = switch_log_has_news(&sleeps->log);
    if (has_news)
        delay_ns = run_queue_delay_ns(tid);
    switch_log_mark(&sleeps->log);
    if (has_news || !sleeps->sighting.node)
        cpu_ns = sys_clock_ns(sys_thread_clock(tid));
    /* The clock of a thread that has ended reads 0.  */
    uint64_t now = cpu_ns ? sys_clock_ns(CLOCK_MONOTONIC) : sleeps->at_ns;
    sleeps->budget_ns += (int64_t)(now - sleeps->at_ns) - (int64_t)excess(cpu_ns, sleeps->cpu_ns);
    sleeps->at_ns = now;
    sleeps->cpu_ns = cpu_ns ? cpu_ns : sleeps->cpu_ns;
    return delay_ns;
}

void sleeps_settle(struct sleeps *sleeps, int tid, struct sighting found, struct off_cpu *off_cpu,
                   struct stack_tree *stacks)
{
    struct sighting seen[SIGHTINGS] = {sleeps->sighting, found};
    seen[LATER].charged_ns = found.start_ns;
    if (found.node && seen[EARLIER].node && found.start_ns == seen[EARLIER].start_ns) {
        seen[LATER] = seen[EARLIER];
        seen[LATER].node = found.node;
        seen[EARLIER].node = 0;
    }
    uint64_t delay_ns = catch_up(sleeps, tid);
    struct tally tally = {0};
    read_log(sleeps, seen, &tally);
    if (sleeps->log.is_broken) {
        sleeps_end(sleeps);
        return;
    }
    if (sleeps->log.has_skipped)
        make_up_for_skipped(sleeps, &tally);
    uint64_t brief_blocked_ns =
        divide_blocked(&tally, take_woken_ns(sleeps, delay_ns, tally.preempted_ns));

    stack_tree_claim(stacks);
    for (const struct sleep *it = tally.listed; it < tally.listed + tally.count; it++)
        if (it->seen)
            charge_ended(sleeps, it, it->seen == &seen[LATER], off_cpu, stacks);
    const struct absence *current = &sleeps->log.current;
    sleeps->sighting.node = 0;
    for (size_t i = 0; i < SIGHTINGS; i++)
        if (seen[i].node && seen[i].start_ns == current->start_ns)
            sleeps->sighting = seen[i];

    /* A sleep that goes on keeps its time until it is met, or ends.  */
    struct sighting *going_on = sleeps->sighting.node ? &sleeps->sighting : NULL;
    uint64_t since_ns = going_on ? going_on->charged_ns : current->start_ns;
    uint64_t kept_ns = spend(sleeps, current->is_sleep ? excess(sleeps->at_ns, since_ns) : 0);
    charge_unseen(sleeps, &tally, brief_blocked_ns, excess(sleeps->at_ns, kept_ns), off_cpu,
                  stacks);
    /* The rest includes the time that a virtual machine's host took.  */
    off_cpu_charge_preempted(off_cpu, stacks, spend(sleeps, UINT64_MAX));
    sleeps->budget_ns += (int64_t)kept_ns;
    if (going_on)
        charge_seen(sleeps, going_on, found.node != 0, sleeps->at_ns, 0, stacks);
    stack_tree_release(stacks);
}
