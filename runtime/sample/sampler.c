#include "runtime/sample/sampler.h"

#include "runtime/base/diag.h"
#include "runtime/base/settings.h"
#include "runtime/base/state.h"
#include "runtime/base/text.h"
#include "runtime/objects/safe_read.h"
#include "runtime/sample/perf_event.h"

#include <errno.h>
#include <time.h>

enum {
    DEFAULT_RATE_HZ = 1000,
    /* A perf event's unexplained time goes to the next timer sample once it is this many ticks.  */
    LONGEST_DEBT_TICKS = 6,
    LONG_GAP_PERIODS = 10
};

static struct sampler *(*current_sampler)(void);
static uint64_t tick_ns;
static uint64_t wanted_period_ns;
static bool wants_events;
static bool use_events;
static _Atomic uintptr_t libc_handler;

static uint64_t timer_period_ns(void)
{
    return wanted_period_ns > tick_ns ? wanted_period_ns : tick_ns;
}

uint64_t sampler_period_ns(void)
{
    return use_events ? wanted_period_ns : timer_period_ns();
}

bool sampler_may_overflow(void)
{
    return use_events;
}

struct sample {
    struct sampler *sampler;
    const ucontext_t *context;
    bool from_event;
};

/* How much of GAP_NS, the CPU time since the last sample, this one stands for.  A perf event sees
   only user mode, so the time that it skips is left for a timer sample that finds the thread in the
   kernel.  */
static uint64_t weigh(const struct sample *sample, uint64_t gap_ns)
{
    struct sampler *sampler = sample->sampler;
    if (!sampler->event)
        return gap_ns;
    bool skipped = gap_ns > wanted_period_ns * 3 / 2;
    if (sample->from_event) {
        sampler->debt_ns += skipped ? gap_ns - wanted_period_ns : 0;
        return skipped ? wanted_period_ns : gap_ns;
    }
    uint64_t debt_ns = sampler->debt_ns;
    if (!skipped && !arch_left_system_call(sample->context, safe_read_some) &&
        debt_ns < LONGEST_DEBT_TICKS * tick_ns)
        return 0;
    sampler->debt_ns = 0;
    return debt_ns + gap_ns;
}

/* A thread can miss tick after tick, and then one sample stands for whatever ran meanwhile.  A long
   system call also delays a sample, but misses no ticks, and that one finds the right place.  */
static void note_gap(struct sampler *sampler, uint64_t ns)
{
    uint64_t kernel_ns = sys_kernel_ticks_ns();
    if (ns + sampler->kernel_ns > kernel_ns + LONG_GAP_PERIODS * timer_period_ns())
        state_lose(LOSS_GAP_MS, ns / (NS_PER_SECOND / 1000));
    sampler->kernel_ns = kernel_ns;
}

/* Not inlined, since the handler may have little stack.  */
__attribute__((noinline)) static void take_sample(void *data)
{
    const struct sample *sample = data;
    struct sampler *sampler = sample->sampler;
    struct stack_tree *tree = sampler->stacks;
    uint64_t now = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    uint64_t gap_ns = now - sampler->seen_ns;
    /* Signals that queued up while we were busy must not keep the program from running.  */
    if (gap_ns < sampler->cost_ns || (sample->from_event && gap_ns < wanted_period_ns / 4))
        return;
    unsigned epoch = state.epoch;
    if (sampler->epoch != epoch) {
        sampler->epoch = epoch;
        sampler->debt_ns = 0;
        gap_ns = gap_ns < sampler_period_ns() ? gap_ns : sampler_period_ns();
        sampler->seen_ns = now - gap_ns;
    }
    uint64_t ns = weigh(sample, gap_ns);
    if (!ns)
        return;
    if (!sample->from_event)
        note_gap(sampler, ns);

    struct stack stack;
    unwind_interrupted(&stack, sample->context);
    stack_tree_charge(tree, stack_tree_find(tree, &stack, NODE_CODE, 0), ns);
    sampler->seen_ns = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    sampler->cost_ns = sampler->seen_ns - now;
    tree->handler_ns += sampler->cost_ns;
}

static void on_signal(int signal, siginfo_t *info, void *data)
{
    bool from_event = info->si_code > 0;
    if (!from_event && info->si_code != SI_TIMER) {
        uintptr_t handler = libc_handler;
        if (handler > (uintptr_t)SIG_IGN)
            ((void (*)(int, siginfo_t *, void *))handler)(signal, info, data);
        return;
    }
    struct sampler *sampler = current_sampler();
    if (!sampler)
        return;
    /* A thread that was attached inside a handler lost its signal stack on the way out.  */
    ucontext_t *context = data;
    if (context->uc_stack.ss_flags & SS_DISABLE)
        context->uc_stack = signal_stack_ours(sampler->signal_stack);

    if (state_recording() && stack_tree_try_claim(sampler->stacks)) {
        struct sample sample = {sampler, context, from_event};
        if (signal_stack_has_room(sampler->signal_stack))
            take_sample(&sample);
        else
            arch_call_on_stack(&sample, take_sample, signal_stack_work_top(sampler->signal_stack));
        stack_tree_release(sampler->stacks);
    }
}

void sampler_claim_signal(void)
{
    uintptr_t handler = sys_get_action(SAMPLER_SIGNAL).handler;
    if (handler == (uintptr_t)on_signal)
        return;
    libc_handler = handler;
    sys_set_handler(SAMPLER_SIGNAL, (uintptr_t)on_signal);
}

/* The kernel looks at CPU timers on its tick.  A timer that is due at once is thus a fair sample of
   the shortest thread; below the tick's rate, a first expiry spread over the period is.  */
static uint64_t first_expiry_ns(int tid)
{
    if (wanted_period_ns <= tick_ns)
        return 1000;
    uint64_t fraction = (uint32_t)tid * UINT32_C(0x9e3779b9);
    return 1000 + (fraction * (wanted_period_ns - tick_ns / 2) >> 32);
}

static bool start_timer(struct sampler *sampler, int tid)
{
    struct {
        union sigval value;
        int signal;
        int notify;
        int tid;
        int padding[12];
    } event = {.signal = SAMPLER_SIGNAL, .notify = SIGEV_THREAD_ID, .tid = tid};
    if (SYS(timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &sampler->timer) != 0)
        return false;
    sampler->has_timer = true;
    struct sys_time interval_and_first[] = {sys_time_of(wanted_period_ns),
                                            sys_time_of(first_expiry_ns(tid))};
    return SYS(timer_settime, sampler->timer, 0, interval_and_first, NULL) == 0;
}

void sampler_start(struct sampler *sampler, int tid, struct stack_tree *stacks,
                   struct signal_stack *signal_stack, uint64_t cpu_ns)
{
    *sampler = (struct sampler){
        .stacks = stacks, .signal_stack = signal_stack, .epoch = state.epoch, .seen_ns = cpu_ns};
    sampler_claim_signal();
    if (wants_events &&
        (!use_events || perf_event_start(&sampler->event, wanted_period_ns, SAMPLER_SIGNAL) != 0))
        state_lose(LOSS_RATE, 1);
    if (!start_timer(sampler, tid))
        state_lose(LOSS_TIMERS, 1);
}

void sampler_stop(struct sampler *sampler)
{
    if (sampler->has_timer)
        SYS(timer_delete, sampler->timer);
    if (sampler->event)
        perf_event_stop(sampler->event);
    sampler->has_timer = false;
    sampler->event = NULL;
}

static bool events_work(void)
{
    void *event = NULL;
    long error = perf_event_start(&event, NS_PER_SECOND, SAMPLER_SIGNAL);
    if (!error) {
        perf_event_stop(event);
        return true;
    }
    struct text rate = TEXT_OF_SIZE(24);
    text_add_number(&rate, NS_PER_SECOND / tick_ns);
    DIAG("MCOUNTMT_RATE above the kernel's tick needs perf_event_open (", text_of_error(-error),
         "); sampling at ", rate.string, " Hz");
    return false;
}

void sampler_init(struct sampler *(*find_sampler)(void))
{
    current_sampler = find_sampler;
    struct sys_time tick = {0};
    SYS(clock_getres, CLOCK_MONOTONIC_COARSE, &tick);
    tick_ns = tick.ns > 0 ? (uint64_t)tick.ns : NS_PER_SECOND / DEFAULT_RATE_HZ;
    wanted_period_ns = NS_PER_SECOND / (settings.rate_hz ? settings.rate_hz : DEFAULT_RATE_HZ);
    sampler_claim_signal();
    wants_events = settings.rate_hz && wanted_period_ns < tick_ns;
    use_events = wants_events && events_work();
}
