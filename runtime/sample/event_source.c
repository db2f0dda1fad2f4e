#include "runtime/sample/event_source.h"

#include "runtime/base/seccomp.h"
#include "runtime/base/settings.h"
#include "runtime/base/sys.h"
#include "runtime/sample/perf_event.h"

#include <errno.h>
#include <string.h>
#include <time.h>

enum {
    SHORTEST_BLOCK_MS = 64,
    FEWEST_IN_BLOCK = 16,
    /* A thread that has blocked the signal must not fill the user's queue of pending ones.  */
    SPARE_SIGNALS = 256,
    SILENT_TICKS = 8,
    /* An event is wasted on a thread that ends before its first period does.  Once that happens
       more often than this, with some allowance for a burst, new threads wait for their first tick.
     */
    WASTE_INTERVAL_MS = 10,
    WASTE_BURST = 16
};

static uint64_t mean_period_ns;
static bool always_at_once;
static _Atomic unsigned refused_to_all; /* enum event_refusal */
/* Whether the process began under a seccomp filter that was found to allow events, and which.  */
static bool filter_allows;
static unsigned filter_generation;
static unsigned first_confinement;
/* Whether openers may come and go all through the run.  The program may add a seccomp filter that
   kills for them, which we cannot see if there is one already.  And before Linux 5.9 an opener
   holds on to the program's files for a moment.  */
static bool openers_renew;

static _Atomic uint64_t waste_paid_at_ns;
static _Atomic uint64_t opener_ns;

static enum event_refusal refusal_of(long error)
{
    switch (-error) {
    case 0:
        return REFUSAL_NONE;
    case EACCES:
        return REFUSAL_PARANOID;
    case EPERM:
        return REFUSAL_FILTERED;
    case EAGAIN:
    case ENOMEM:
    case EMFILE:
    case ENFILE:
        return REFUSAL_LIMIT;
    default:
        return REFUSAL_KERNEL;
    }
}

/* From three quarters of the mean to five quarters.  */
static uint32_t draw_period_ns(void)
{
    uint64_t random = (sys_clock_ns(CLOCK_MONOTONIC) * UINT64_C(0x9e3779b97f4a7c15)) >> 32;
    return (uint32_t)(mean_period_ns * 3 / 4 + (mean_period_ns / 2 * random >> 32));
}

/* If this fails, the thread keeps any event that it has.  */
static void replace_event(struct event_source *source)
{
    struct perf_event_request request = {source->tid, source->signal, draw_period_ns(),
                                         openers_renew ? source->block + SPARE_SIGNALS : 0};
    void *event = NULL;
    source->refusal = refusal_of(perf_event_start(&event, &request));
    if (source->refusal != REFUSAL_NONE && source->refusal != REFUSAL_LIMIT)
        refused_to_all = source->refusal;
    if (!event)
        return;
    void *old = atomic_exchange(&source->event, event);
    if (old) {
        uint64_t delay_ns = sys_clock_ns(sys_thread_clock(source->tid)) - source->asked_at_ns;
        source->carry_ns = (uint32_t)(delay_ns % source->period_ns);
        perf_event_stop(old);
    }
    source->period_ns = (uint32_t)request.period_ns;
}

static void replace_from_side(void *data, bool own_table)
{
    struct event_source *source = data;
    if (!own_table)
        source->refusal = REFUSAL_FILTERED;
    else if (filter_allows && seccomp_generation() != filter_generation)
        source->refusal = REFUSAL_DEADLY;
    else if (!source->is_stopping)
        replace_event(source);
    opener_ns += sys_clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

static void start_opener(struct event_source *source)
{
    long error = side_thread_start(&source->opener, replace_from_side, source,
                                   source->opener_stack + sizeof source->opener_stack);
    if (error)
        source->refusal = refusal_of(error);
}

/* A period that happens to be in step with the program can spoil one block of samples.  Blocks of
   twice the root of the samples so far keep that within the ordinary error of sampling.  */
static uint32_t next_block(const struct event_source *source)
{
    uint64_t block = source->block ? source->block : SHORTEST_BLOCK_MS * NS_PER_MS / mean_period_ns;
    while (block < FEWEST_IN_BLOCK || block * block < 4 * source->samples)
        block++;
    return (uint32_t)block;
}

/* A lone thread can hide a descriptor by blocking signals, and must stay alone, since some system
   calls fail in a process of several.  */
static void open_event(struct event_source *source, int signal, uint64_t now, bool may_clone)
{
    source->asked_at_ns = now;
    source->left = source->block = next_block(source);
    if (seccomp_confinement() != first_confinement) {
        source->refusal = REFUSAL_DEADLY;
        return;
    }
    bool is_alone = sys_is_only_thread();
    if (!is_alone && !may_clone)
        return;
    source->signal = signal;
    if (!is_alone)
        start_opener(source);
    else if (filter_allows && seccomp_generation() != filter_generation)
        source->refusal = REFUSAL_DEADLY;
    else
        replace_event(source);
}

/* Make every system call that opening an event takes.  Context: the child of seccomp_try.  */
static int rehearse(void)
{
    static struct event_source source;
    source.tid = (int)SYS(gettid);
    source.signal = SIGURG;
    source.refusal = REFUSAL_DEADLY;
    sys_is_only_thread();
    replace_event(&source);
    if (source.refusal)
        return (int)source.refusal;
    /* A filter may kill the opener alone.  */
    source.refusal = REFUSAL_DEADLY;
    start_opener(&source);
    side_thread_wait(&source.opener);
    return source.refusal == REFUSAL_DEADLY ? REFUSAL_DEADLY : REFUSAL_NONE;
}

void event_source_init(uint64_t period_ns, bool needed)
{
    mean_period_ns = period_ns;
    always_at_once = needed;
    first_confinement = seccomp_confinement();
    if (settings.tick_only) {
        refused_to_all = REFUSAL_SETTING;
    } else if (!perf_event_init()) {
        refused_to_all = REFUSAL_KERNEL;
    } else if (!first_confinement) {
        openers_renew = sys_has_close_range();
    } else {
        uint64_t mask = sys_block_signals();
        int outcome = seccomp_try(rehearse);
        refused_to_all = outcome < 0 ? REFUSAL_DEADLY : (unsigned)outcome;
        filter_allows = !refused_to_all;
        filter_generation = filter_allows ? seccomp_generation() : 0;
        sys_set_signal_mask(mask);
    }
}

bool event_source_may_open(void)
{
    return !refused_to_all && seccomp_confinement() == first_confinement &&
           !(filter_allows && seccomp_generation() != filter_generation);
}

static bool is_waste_high(uint64_t monotonic_ns)
{
    return waste_paid_at_ns > monotonic_ns + WASTE_BURST * WASTE_INTERVAL_MS * NS_PER_MS;
}

static void note_waste(void)
{
    uint64_t now = sys_clock_ns(CLOCK_MONOTONIC);
    uint64_t paid_at_ns = waste_paid_at_ns;
    if (!is_waste_high(now))
        waste_paid_at_ns = (paid_at_ns > now ? paid_at_ns : now) + WASTE_INTERVAL_MS * NS_PER_MS;
}

void event_source_start(struct event_source *source, int tid, int signal, uint64_t monotonic_ns)
{
    memset(source, 0, offsetof(struct event_source, opener_stack));
    source->tid = tid;
    source->signal = signal;
    source->refusal = refused_to_all;
    if (!source->refusal && (filter_allows || always_at_once || !is_waste_high(monotonic_ns)))
        open_event(source, signal, 0, true);
}

enum event_refusal event_source_refusal(struct event_source *source)
{
    side_thread_wait(&source->opener);
    return source->event ? REFUSAL_NONE : source->refusal;
}

static void close_event(struct event_source *source)
{
    void *event = atomic_exchange(&source->event, NULL);
    if (event)
        perf_event_stop(event);
    source->covers_from_ns = 0;
}

uint64_t event_source_signalled(struct event_source *source, const siginfo_t *info, uint64_t now)
{
    uint32_t period_ns = source->period_ns;
    if (info->si_code == POLL_HUP && side_thread_is_idle(&source->opener))
        close_event(source);
    /* Signals that queued up while they were blocked all come at once.  */
    if (!source->event || now - source->last_ns < period_ns / 4)
        return 0;
    source->last_ns = now;
    source->silent_ticks = 0;
    source->samples++;
    source->left -= source->left > 0;
    /* The first signal comes at much the same point in every thread, so it is no fair sample.  The
       second stands for the time from halfway between the two.  */
    if (!source->covers_from_ns) {
        source->covers_from_ns = now + period_ns / 2;
        return 0;
    }
    return (uint64_t)period_ns + atomic_exchange(&source->carry_ns, 0);
}

void event_source_ticked(struct event_source *source, uint64_t now)
{
    if (++source->silent_ticks > SILENT_TICKS &&
        now - source->last_ns > SILENT_TICKS * mean_period_ns)
        source->covers_from_ns = 0;
}

void event_source_tend(struct event_source *source, int signal, uint64_t now, bool has_cloned)
{
    if (!side_thread_is_idle(&source->opener))
        return;
    bool has_event = source->event;
    bool is_due =
        has_event ? !source->left || (has_cloned && source->signal != signal) : !source->refusal;
    if (is_due)
        open_event(source, signal, now,
                   has_cloned || openers_renew || (!has_event && !filter_allows));
}

enum event_refusal event_source_stop(struct event_source *source)
{
    /* A short thread may end before its opener has run.  */
    source->is_stopping = true;
    enum event_refusal refusal = event_source_refusal(source);
    source->is_stopping = false;
    if (source->block && !source->samples)
        note_waste();
    close_event(source);
    return refusal;
}

uint64_t event_source_take_cost_ns(void)
{
    return atomic_exchange(&opener_ns, 0);
}
