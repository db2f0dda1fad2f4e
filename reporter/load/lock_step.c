#include "reporter/load/lock_step.h"

#include "gmonfmt/companion/weigh.h"
#include "reporter/util/arithmetic.h"

#include <inttypes.h>
#include <string.h>

enum {
    /* Starting a thread takes CPU time that no timer is there to see.  */
    THREAD_START_NS = 100000,
    FEWEST_TICKS = 16,
    FEWEST_UNTICKED = 24
};

/* By chance, a thread meets as many ticks as fit into its CPU time.  In step with them it meets
   more or fewer.  So does one that shares its CPU, to no harm, so of a thread that seldom sleeps
   only a twofold difference counts.  */
static bool is_miscounted(const struct companion_thread *thread)
{
    const uint64_t *counts = thread->sampling.counts;
    double cpu = (double)thread->cpu_ns;
    double ticked = (double)counts[SAMPLING_TICKED_NS];
    double tick = (double)thread->sampling.tick_ns;
    double miss =
        ticked > cpu ? ticked - cpu : cpu - (double)thread->threads * THREAD_START_NS - ticked;
    bool sleeps = counts[SAMPLING_WOKEN] > counts[SAMPLING_TICKS] / 2;
    return miss > greater(ticked, cpu) / (sleeps ? 8 : 2) &&
           miss > 4 * square_root(cpu * tick) + 2 * tick;
}

/* Whether a tenth of THREAD's samples are in a library whose threads wait by spinning.  */
static bool spins_in_library(struct run *run, const struct companion_thread *thread)
{
    static const char *const libraries[] = {"libgomp", "libomp", "libiomp", "libtbb"};
    uint64_t all = 0, spinning = 0;
    for (size_t i = 0; i < thread->node_count; i++) {
        const struct companion_node *node = &thread->nodes[i];
        if (node->kind != NODE_CODE || !node->samples)
            continue;
        const char *name = run->loader->profile->objects[run_module(run, node->place)->object].name;
        all += node->samples;
        for (size_t j = 0; j < COUNT_OF(libraries); j++)
            spinning += strncmp(name, libraries[j], strlen(libraries[j])) ? 0 : node->samples;
    }
    return spinning > all / 10;
}

/* Under the wall clock our own thread preempts the others at each look, so preemptions are no sign
   of too few CPUs.  There, the time spent waiting for a CPU is known and tells instead.  */
static bool may_lack_cpus(const struct run *run, const struct companion_thread *thread)
{
    if (run->loader->profile->clock != COMPANION_CLOCK_WALL)
        return true;
    uint64_t ready_ns = 0;
    for (size_t i = 0; i < thread->node_count; i++)
        ready_ns += thread->nodes[i].flags & NODE_READY ? thread->nodes[i].ns : 0;
    return ready_ns > thread->cpu_ns / 8;
}

static enum lock_step_cause find_cause(struct run *run, const struct companion_thread *thread)
{
    const uint64_t *counts = thread->sampling.counts;
    uint64_t ticks = counts[SAMPLING_TICKS];
    bool enough = ticks >= FEWEST_TICKS;
    uint64_t preempted = may_lack_cpus(run, thread) ? counts[SAMPLING_PREEMPTED] : 0;
    bool crowded = enough && preempted > ticks / 5;
    if (enough && counts[SAMPLING_IN_CADENCE] > ticks / 2)
        return LOCK_STEP_WAKING;
    /* Preemption alone does no harm: a thread's work then goes on where it stopped.  MPI polls.  */
    if (crowded &&
        (counts[SAMPLING_STALLED] > ticks / 20 || run->is_rank || spins_in_library(run, thread)))
        return LOCK_STEP_SPINNING;
    /* A thread that wakes to find the CPUs busy begins its turn on a tick, as a rule.  */
    if (enough && thread->sampling.refusal && counts[SAMPLING_WOKEN] > ticks / 3 &&
        preempted > ticks / 16)
        return LOCK_STEP_QUEUEING;
    /* A thread that is shaken out of step now and then meets too many ticks in some stretches and
       none in others, which can cancel out.  */
    uint64_t unticked_ns = counts[SAMPLING_UNTICKED_NS];
    bool is_patchy = unticked_ns > thread->cpu_ns / 6 &&
                     unticked_ns > FEWEST_UNTICKED * thread->sampling.tick_ns;
    return is_patchy || is_miscounted(thread) ? LOCK_STEP_MISCOUNTED : LOCK_STEP_NONE;
}

/* The share of THREAD's running time that rests on ticks.  */
static double share_on_ticks(const struct companion_thread *thread, const uint64_t *node_ns)
{
    if (!thread->sampling.counts[SAMPLING_EVENT_SAMPLES] || thread->sampling.refusal)
        return 1;
    /* Time that no sample stands for is shown as such, and misleads nobody.  */
    double by_events = 0, in_kernel = 0;
    for (size_t i = 0; i < thread->node_count; i++)
        if (thread->nodes[i].kind != NODE_WAITING)
            *(thread->nodes[i].flags & NODE_IN_KERNEL ? &in_kernel : &by_events) +=
                (double)node_ns[i];
    return in_kernel > 0 ? in_kernel / (in_kernel + by_events) : 0;
}

static void condemn(struct run *run, const struct companion_thread *thread,
                    enum lock_step_cause cause, double seconds, struct part *part)
{
    struct lock_step_findings *findings = &run->loader->lock_step;
    part->unreliable_seconds += seconds;
    findings->threads += thread->threads;
    if (seconds > findings->worst_seconds) {
        findings->worst_seconds = seconds;
        findings->cause = cause;
        findings->refusal = thread->sampling.refusal;
    }
}

void lock_step_judge(struct run *run, const struct companion_thread *thread,
                     const uint64_t *node_ns, struct part *part, struct part *process)
{
    const struct companion_sampling *sampling = &thread->sampling;
    if (!sampling->tick_ns)
        return;
    bool has_events = sampling->counts[SAMPLING_EVENT_SAMPLES] != 0;
    part->samplers =
        (has_events ? SAMPLER_EVENTS : 0) | (sampling->refusal || !has_events ? SAMPLER_TICK : 0);
    if (!has_events && thread->cpu_ns / (thread->threads ? thread->threads : 1) <
                           SHORT_THREAD_PERIODS * sampling->tick_ns) {
        run->short_threads.threads += thread->threads;
        run->short_threads.cpu_ns += thread->cpu_ns;
        sampling_add(&run->short_threads.sampling, sampling);
        return;
    }
    process->samplers |= part->samplers;
    double share = share_on_ticks(thread, node_ns);
    enum lock_step_cause cause = share > 0.25 ? find_cause(run, thread) : LOCK_STEP_NONE;
    if (cause != LOCK_STEP_NONE)
        condemn(run, thread, cause, share * seconds_of(thread->cpu_ns), part);
}

void lock_step_judge_short(struct run *run, struct part *process)
{
    const struct companion_thread *pool = &run->short_threads;
    /* Every thread begins on the tick, which is worth telling only where it is much of the time. */
    if (pool->threads &&
        (!process->samplers || seconds_of(pool->cpu_ns) > part_measured(process).running / 4))
        process->samplers |= SAMPLER_TICK;
    if (pool->threads && is_miscounted(pool))
        condemn(run, pool, LOCK_STEP_MISCOUNTED, seconds_of(pool->cpu_ns), process);
}

static const char *cure_for(uint64_t refusal)
{
    switch (refusal) {
    case REFUSAL_NONE:
        return "Only the tick sees time in the kernel and a thread's first milliseconds; for "
               "those, use perf record";
    case REFUSAL_SETTING:
        return "Perf events are free of the tick: unset MCOUNTMT_SAMPLER";
    case REFUSAL_PARANOID:
        return "Perf events are free of the tick; allow them with: sudo sysctl "
               "kernel.perf_event_paranoid=2";
    case REFUSAL_FILTERED:
        return "Perf events are free of the tick; allow them by starting the container with "
               "--cap-add=PERFMON";
    case REFUSAL_DEADLY:
        return "Perf events are free of the tick, but a seccomp filter may kill for them; under "
               "systemd, add SystemCallFilter=perf_event_open to the unit";
    case REFUSAL_LIMIT:
        return "Perf events are free of the tick, but a limit ran out; raise it with: ulimit -Sl "
               "hard -Si hard -Su hard -Sn hard";
    default:
        return "Perf events are free of the tick, but need an SMP kernel with CONFIG_PERF_EVENTS, "
               "without PREEMPT_RT, and no emulator";
    }
}

static bool any_thread_unreliable(const struct profile *profile)
{
    for (size_t i = 0; i < profile->thread_count; i++)
        if (!part_is_reliable(&profile->threads[i]))
            return true;
    return false;
}

void lock_step_note(const struct loader *loader)
{
    static const char *const causes[] = {
        [LOCK_STEP_WAKING] = "a timer woke %s in step with the kernel's tick",
        [LOCK_STEP_SPINNING] =
            "%s spun, with too few CPUs, until the kernel's tick ended each turn",
        [LOCK_STEP_QUEUEING] =
            "%s woke often, with too few CPUs, and had to wait for the kernel's tick",
        [LOCK_STEP_MISCOUNTED] =
            "%s ran in step with the kernel's tick, and met too many or too few"};
    const struct lock_step_findings *findings = &loader->lock_step;
    if (part_is_reliable(&loader->profile->whole) && !any_thread_unreliable(loader->profile))
        return;
    char threads[sizeof "18446744073709551615 threads"];
    char cause[200];
    snprintf(threads, sizeof threads, "%" PRIu64 " thread%s", findings->threads,
             findings->threads == 1 ? "" : "s");
    snprintf(cause, sizeof cause, causes[findings->cause], threads);
    profile_note(loader->profile, "the shares of %.2f s are unreliable: %s.  Calls are exact.  %s",
                 loader->profile->whole.unreliable_seconds, cause, cure_for(findings->refusal));
}
