#include "runtime/sample/sampler.h"

#include "gmonfmt/base/number.h"
#include "runtime/base/diag.h"
#include "runtime/base/settings.h"
#include "runtime/base/state.h"
#include "runtime/base/text.h"

#include <string.h>
#include <time.h>

enum {
    /* Unsampled time in the kernel is reported from this many ticks, and one part in as many.  */
    NOTABLE_KERNEL_TIME = 10
};

static struct sampler *(*current_sampler)(void);
static uint64_t tick_ns;
static uint64_t period_ns;
static bool needs_events; /* for the rate that was asked for */
static atomic_bool starts_no_more;

uint64_t sampler_period_ns(void)
{
    return period_ns;
}

struct sample {
    struct sampler *sampler;
    const siginfo_t *info;
    const ucontext_t *context;
    uint64_t now; /* by the thread's CPU clock */
};

/* Signals that queued up during a costly sample must not keep the program from running.  */
static bool is_too_soon(const struct sample *sample)
{
    return sample->now - sample->sampler->seen_ns < sample->sampler->cost_ns;
}

static void charge(const struct sample *sample, const struct stack *stack, unsigned flags,
                   uint64_t ns)
{
    struct stack_tree *stacks = sample->sampler->store.stacks;
    uint32_t node = stack_tree_find(stacks, stack, NODE_CODE, flags);
    stack_tree_charge(stacks, node, ns);
    holds_check(&stacks->holds, sample->sampler->tid, stack->skipped ? 0 : node);
}

static void account_for_handler(const struct sample *sample)
{
    struct sampler *sampler = sample->sampler;
    sampler->seen_ns = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    sampler->cost_ns = sampler->seen_ns - sample->now;
    sampler->store.stacks->handler_ns += sampler->cost_ns;
    /* The ticks that fell in a long sample are not the program's.  */
    if (sampler->cost_ns > tick_ns / 2) {
        sampler->store.sampling->counts[SAMPLING_TICKED_NS] +=
            tick_source_take(&sampler->ticks).all_ns;
        sampler->lock_step.cpu_ns = sampler->seen_ns;
    }
}

static void sample_event(const struct sample *sample, uint64_t ns)
{
    struct sampler *sampler = sample->sampler;
    /* The event counts the handler's time too, which is not the program's.  */
    ns = sampler->cost_ns < ns / 4 ? ns - sampler->cost_ns
                                   : least(sample->now - sampler->seen_ns, ns + sampler->cost_ns);
    struct stack stack;
    deep_stacks_unwind(&sampler->store.stacks->deep, &stack, sample->context);
    charge(sample, &stack, 0, ns);
    sampler->store.sampling->counts[SAMPLING_EVENT_SAMPLES]++;
    account_for_handler(sample);
}

/* At a rate below the tick's, ticks add up to whole periods.  */
static uint64_t thin_out(struct sampler *sampler, uint64_t ns)
{
    if (period_ns <= tick_ns)
        return ns;
    ns += sampler->credit_ns;
    sampler->credit_ns = ns % period_ns;
    return ns - sampler->credit_ns;
}

/* Context: holding the claim on the stacks.  */
static void note_refusal(struct sampler *sampler)
{
    sampler->store.sampling->refusal =
        sampler->events.event ? REFUSAL_NONE : sampler->events.refusal;
}

/* Where the timer waits for a tick in user mode, nobody knows where those in the kernel fell.
   Returns the rest.  Context: holding the claim on the stacks.  */
static struct ticks without_unplaced(struct sampler *sampler, struct ticks ticks, uint64_t now)
{
    if (tick_source_samples_kernel())
        return ticks;
    sampler->store.sampling->counts[SAMPLING_BLOCKED_NS] += ticks.kernel_ns;
    sampler->unplaced_ns += ticks.kernel_ns;
    if (!sampler->much_unplaced && sampler->unplaced_ns > NOTABLE_KERNEL_TIME * tick_ns &&
        sampler->unplaced_ns > now / NOTABLE_KERNEL_TIME) {
        sampler->much_unplaced = true;
        state_lose(LOSS_KERNEL_TIME, 1);
    }
    return (struct ticks){ticks.all_ns - ticks.kernel_ns, 0};
}

static void sample_tick(const struct sample *sample, struct ticks ticks)
{
    struct sampler *sampler = sample->sampler;
    struct companion_sampling *sampling = sampler->store.sampling;
    note_refusal(sampler);
    lock_step_observe(&sampler->lock_step, sample->context, sample->now, ticks.all_ns, sampling);
    ticks = without_unplaced(sampler, ticks, sample->now);

    /* Ticks in the kernel wait for its return, which is the right place for them.  Several in user
       mode mean that the signal was blocked, and nobody knows where they fell.  */
    bool was_blocked = ticks.all_ns - ticks.kernel_ns > tick_ns * 5 / 2;
    if (!was_blocked && !ticks.kernel_ns)
        event_source_ticked(&sampler->events, sample->now);
    bool covered = event_source_covers(&sampler->events, sample->now);
    uint64_t ns = ticks.all_ns;
    if (!was_blocked) {
        ns = covered ? ticks.kernel_ns : ns;
        ns = ns > tick_ns / 4 || !covered ? thin_out(sampler, ns) : 0;
    }
    if (!ns || is_too_soon(sample))
        return;
    struct stack stack;
    deep_stacks_unwind(&sampler->store.stacks->deep, &stack, sample->context);
    /* If the runtime did the blocking, the time is its own.  */
    if (was_blocked && !state_is_runtime_code(stack.pcs[0])) {
        sampling->counts[SAMPLING_BLOCKED_NS] += ns;
    } else {
        charge(sample, &stack, covered && !was_blocked ? NODE_IN_KERNEL : 0, ns);
        sampling->counts[SAMPLING_TICK_SAMPLES]++;
    }
    account_for_handler(sample);
}

static struct ticks take_ticks(struct sampler *sampler, uint64_t now)
{
    struct ticks ticks = tick_source_take(&sampler->ticks);
    /* Of the ticks before a start or reset, only the last is known to count.  */
    unsigned epoch = state.epoch;
    if (sampler->epoch != epoch) {
        sampler->lock_step.cpu_ns = now;
        ticks = (struct ticks){least(ticks.all_ns, tick_ns), least(ticks.kernel_ns, tick_ns)};
    }
    sampler->epoch = epoch;
    return ticks;
}

static bool start_timer(struct sampler *sampler)
{
    if (tick_source_start(&sampler->ticks, sampler->tid, sampler->signal, tick_ns))
        return true;
    state_lose(tick_source_is_allowed() ? LOSS_TIMERS : LOSS_FILTERED_THREADS, 1);
    return false;
}

/* Keep the timer and the event on the right signal, and the event fresh.  */
static void tend_sources(struct sampler *sampler, uint64_t now, bool has_cloned)
{
    if (starts_no_more)
        return;
    if (sampler->signal != sample_signal() && tick_source_is_allowed()) {
        bool had_timer = sampler->ticks.running;
        sampler->signal = sample_signal();
        tick_source_stop(&sampler->ticks);
        if (had_timer)
            start_timer(sampler);
    }
    event_source_tend(&sampler->events, sampler->signal, now, has_cloned);
    if (needs_events && !sampler->below_rate && !sampler->events.event && sampler->events.refusal) {
        sampler->below_rate = true;
        state_lose(LOSS_RATE, 1);
    }
}

/* Not inlined, since the handler may have little stack.  */
__attribute__((noinline)) static void take_sample(void *data)
{
    struct sample *sample = data;
    struct sampler *sampler = sample->sampler;
    sample->now = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    bool from_timer = sample->info->si_code == SI_TIMER;
    struct ticks ticks = from_timer ? take_ticks(sampler, sample->now) : (struct ticks){0};
    uint64_t event_ns =
        from_timer ? 0 : event_source_signalled(&sampler->events, sample->info, sample->now);
    if (state_recording() && stack_tree_try_claim(sampler->store.stacks)) {
        if (from_timer)
            sample_tick(sample, ticks);
        else if (event_ns && !is_too_soon(sample))
            sample_event(sample, event_ns);
        stack_tree_release(sampler->store.stacks);
    }
    /* Once in a period is enough, where both sources send signals.  */
    if (sampler->signal == EARLY_SIGNAL &&
        !(from_timer && event_source_covers(&sampler->events, sample->now)))
        sample_signal_claim();
    tend_sources(sampler, sample->now, false);
}

static void on_signal(int signal, siginfo_t *info, void *data)
{
    /* A perf event's signals have the positive codes of poll events.  */
    if (info->si_code <= 0 && info->si_code != SI_TIMER) {
        sample_signal_pass_on(signal, info, data);
        return;
    }
    struct sampler *sampler = current_sampler();
    if (sampler && sampler->signal)
        signal_stack_run(sampler->signal_stack, data, take_sample,
                         &(struct sample){sampler, info, data, 0});
}

void sampler_claim_signal(void)
{
    if (!sample_signal_is_claimed())
        sample_signal_claim();
    struct sampler *sampler = current_sampler();
    if (!sampler || !sampler->signal || sampler->events.signal != EARLY_SIGNAL ||
        sampler->tid != SYS(gettid))
        return;
    uint64_t mask = sys_block_signals();
    tend_sources(sampler, sys_clock_ns(CLOCK_THREAD_CPUTIME_ID), true);
    sys_set_signal_mask(mask);
}

void sampler_start(struct sampler *sampler, int tid, struct sample_store store,
                   struct signal_stack *signal_stack, uint64_t cpu_ns, uint64_t now)
{
    memset(sampler, 0, offsetof(struct sampler, events));
    sampler->store = store;
    sampler->signal_stack = signal_stack;
    sampler->tid = tid;
    sampler->epoch = state.epoch;
    sampler->seen_ns = sampler->lock_step.cpu_ns = cpu_ns;
    /* Spread over the period, so that a short thread has its fair chance of a sample.  */
    sampler->credit_ns = (uint64_t)((uint32_t)tid * UINT32_C(0x9e3779b9)) * period_ns >> 32;
    if (starts_no_more) {
        state_lose(LOSS_FILTERED_THREADS, 1);
        return;
    }
    sample_signal_claim();
    tick_source_skip(&sampler->ticks);
    sampler->signal = sample_signal();
    bool has_timer = start_timer(sampler);
    event_source_start(&sampler->events, tid, sampler->signal, now);
    /* A thread may never meet a tick, and that is worth knowing.  */
    store.sampling->tick_ns = has_timer ? tick_ns : 0;
    store.sampling->refusal = sampler->events.refusal;
}

void sampler_start_no_more(void)
{
    starts_no_more = true;
}

/* A short thread may have spent its last ticks, or all of them, in the kernel.  */
static void take_last_ticks(struct sampler *sampler)
{
    if (tick_source_samples_kernel() || sampler->tid != SYS(gettid) || !state_recording() ||
        !stack_tree_try_claim(sampler->store.stacks))
        return;
    uint64_t now = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    without_unplaced(sampler, take_ticks(sampler, now), now);
    stack_tree_release(sampler->store.stacks);
}

void sampler_stop(struct sampler *sampler)
{
    if (!sampler->signal)
        return;
    sampler->signal = 0;
    /* From here on the handler starts nothing anew.  */
    atomic_signal_fence(memory_order_seq_cst);
    tick_source_stop(&sampler->ticks);
    take_last_ticks(sampler);
    if (event_source_stop(&sampler->events) && stack_tree_try_claim(sampler->store.stacks)) {
        note_refusal(sampler);
        stack_tree_release(sampler->store.stacks);
    }
}

/* The kernel deletes the timer at exec, and its pending signal, but not an event's.  */
void sampler_before_exec(void)
{
    struct sampler *sampler = state_in_charge() ? current_sampler() : NULL;
    if (!sampler || sampler->tid != SYS(gettid))
        return;
    uint64_t mask = sys_block_signals();
    event_source_stop(&sampler->events);
    sample_signal_discard();
    sys_set_signal_mask(mask);
}

/* Find out, by a trial event, whether a rate above the tick's can be had.  */
static void check_rate(void)
{
    static struct event_source trial;
    uint64_t mask = sys_block_signals();
    event_source_start(&trial, (int)SYS(gettid), sample_signal(), sys_clock_ns(CLOCK_MONOTONIC));
    enum event_refusal refusal = event_source_refusal(&trial);
    event_source_stop(&trial);
    sys_set_signal_mask(mask);
    if (!refusal)
        return;
    period_ns = tick_ns;
    struct text rate = TEXT_OF_SIZE(24);
    text_add_number(&rate, NS_PER_SECOND / tick_ns);
    DIAG("MCOUNTMT_RATE above the kernel's tick needs perf_event_open, which is not to be had; "
         "sampling at ",
         rate.string, " Hz");
}

void sampler_init(struct sampler *(*find_sampler)(void))
{
    current_sampler = find_sampler;
    tick_source_init();
    tick_ns = tick_source_period_ns();
    period_ns = settings.rate_hz      ? NS_PER_SECOND / settings.rate_hz
                : tick_ns > NS_PER_MS ? tick_ns
                                      : NS_PER_MS;
    needs_events = period_ns < tick_ns;
    sample_signal_init(on_signal);
    event_source_init(period_ns, needs_events);
    if (needs_events)
        check_rate();
}
