#include "runtime/process/helper_thread.h"

#include "gmonfmt/base/pages.h"
#include "runtime/base/diag.h"
#include "runtime/base/lock.h"
#include "runtime/base/settings.h"
#include "runtime/base/side_thread.h"
#include "runtime/base/state.h"
#include "runtime/base/text.h"
#include "runtime/output/results.h"
#include "runtime/process/control.h"
#include "runtime/sample/sampler.h"
#include "runtime/thread/thread_list.h"

#include <errno.h>
#include <sched.h>
#include <sys/prctl.h>
#include <time.h>

enum {
    ABSENT,
    CHANGING,
    PRESENT
};

enum {
    /* With very many threads, looks are spaced so as to use one part in this many of a CPU.  */
    LOOK_SHARE = 10,
    /* With a guard of a page, which may be 64 KiB.  */
    HELPER_STACK_SIZE = 192 << 10,
    POLL_NS = 50000,
    MOST_POLLS = 20000
};

static struct helper {
    struct side_thread thread;
    char *memory; /* its stack, then its TLS; kept for the next one */
} watcher, writer;

static _Atomic int counted_threads;
static _Atomic int presence;
static _Atomic int wakeups;
static atomic_bool takes_dump_signal;
static atomic_bool dump_wanted;
static _Atomic int stop_wanted;
static atomic_bool main_is_counted;
static atomic_bool given_up;
static uint64_t flush_at_ns; /* outlasts a restart */

static void wake(void)
{
    wakeups++;
    sys_wake(&wakeups);
}

void helper_take_dump_signal(bool take)
{
    takes_dump_signal = take;
    wake();
}

void helper_ask_for_dump(void)
{
    if (presence == ABSENT) {
        control_dump(NULL, false);
        return;
    }
    dump_wanted = true;
    wake();
}

/* The CPU time of a helper thread.  */
struct round {
    uint64_t cpu_ns;  /* accounted for so far */
    uint64_t cost_ns; /* of the last look */
};

/* Context: the control lock's holder.  */
static void account(void *data)
{
    struct round *round = data;
    uint64_t now = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    results_add_runtime_ns(now - round->cpu_ns);
    round->cpu_ns = now;
}

static void look(struct round *round)
{
    uint64_t before = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    for (unsigned attempt = 0; thread_list_sample_waits(attempt) && ++attempt < WAITS_TRIES;) {
        struct sys_time pause = sys_time_of(WAITS_PAUSE_NS);
        SYS(nanosleep, &pause);
    }
    round->cost_ns = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID) - before;
}

/* From half a period to one and a half, so as not to fall in step with the program.  */
static uint64_t time_to_next_look(const struct round *round)
{
    uint64_t period_ns = sampler_period_ns();
    if (period_ns < round->cost_ns * LOOK_SHARE)
        period_ns = round->cost_ns * LOOK_SHARE;
    uint64_t fraction = ((uint32_t)sys_clock_ns(CLOCK_MONOTONIC) * UINT32_C(0x9e3779b9)) >> 16;
    return period_ns / 2 + (period_ns * fraction >> 16);
}

/* Take the dump signal even where all the program's threads block it, unless it is the program's
   to handle.  The signal of thread/hold.h must always get through.  */
static void choose_signals(void)
{
    uint64_t wanted = sys_signal_bit(SAMPLER_SIGNAL);
    if (takes_dump_signal)
        wanted |= sys_signal_bit(settings.dump_signal);
    sys_set_signal_mask(~wanted);
}

/* With descriptors of its own, a helper never takes the number that the program expects next.  True
   if it has them.  */
static bool settle_in(void)
{
    SYS(prctl, PR_SET_NAME, "mcountmt");
    return sys_leave_descriptors();
}

/* Never waits for the control lock, which is held for as long as a snapshot takes.  */
static void watch_waits(void *unused, bool own_table)
{
    (void)unused;
    (void)own_table;
    settle_in();
    sys_set_signal_mask(~sys_signal_bit(SAMPLER_SIGNAL));
    /* With slack our timer would fire along with the program's, just as a sleep ends.  */
    SYS(prctl, PR_SET_TIMERSLACK, 1);
    struct round round = {0};
    while (!stop_wanted) {
        look(&round);
        lock_run(LOCK_IF_FREE, account, &round);
        sys_wait(&stop_wanted, false, time_to_next_look(&round));
    }
}

static void write_snapshots(void *unused, bool own_table)
{
    (void)unused;
    (void)own_table;
    if (settle_in())
        diag_use_proc_stderr();
    struct round round = {0};
    if (!flush_at_ns)
        flush_at_ns = sys_clock_ns(CLOCK_MONOTONIC) + settings.flush_ns;
    for (int seen = wakeups; !stop_wanted; seen = wakeups) {
        choose_signals();
        uint64_t now = sys_clock_ns(CLOCK_MONOTONIC);
        bool flush = settings.flush_ns && now >= flush_at_ns;
        if (flush)
            flush_at_ns = now + settings.flush_ns;
        if (atomic_exchange(&dump_wanted, false) || flush)
            control_dump(NULL, true);
        lock_run(LOCK_WAIT, account, &round);

        uint64_t sleep_ns = 3600 * NS_PER_SECOND;
        if (settings.flush_ns) {
            now = sys_clock_ns(CLOCK_MONOTONIC);
            /* Even when behind, leave the lock free for a moment.  */
            sleep_ns = flush_at_ns > now + NS_PER_MS ? flush_at_ns - now : NS_PER_MS;
        }
        sys_wait(&wakeups, seen, sleep_ns);
    }
}

static void report_no_helper(const char *cause)
{
    if (settings.wall_clock || settings.flush_ns) {
        state_lose(settings.wall_clock ? LOSS_WAITS : LOSS_WRITES, 1);
        DIAG("no thread for MCOUNTMT_CLOCK=wall or MCOUNTMT_FLUSH: ", cause);
    }
}

static bool start_one(struct helper *helper, void (*job)(void *data, bool own_table))
{
    if (!helper->memory && (helper->memory = pages_new(HELPER_STACK_SIZE + side_thread_tls_size())))
        signal_stack_guard(helper->memory);
    long error = -ENOMEM;
    if (helper->memory) {
        side_thread_give_tls(&helper->thread, helper->memory + HELPER_STACK_SIZE);
        error = side_thread_start(&helper->thread, job, NULL, helper->memory + HELPER_STACK_SIZE);
    }
    if (error)
        report_no_helper(text_of_error(-error));
    return !error;
}

static bool start(void)
{
    stop_wanted = false;
    bool writes = settings.flush_ns || settings.dump_signal;
    if (writes && !start_one(&writer, write_snapshots))
        return false;
    return (settings.wall_clock && start_one(&watcher, watch_waits)) || writes;
}

static void pause_briefly(void)
{
    _Atomic int nothing = 0;
    sys_wait(&nothing, 0, POLL_NS);
}

static void stop(void)
{
    stop_wanted = true;
    sys_wake(&stop_wanted);
    wake();
    side_thread_wait(&watcher.thread);
    side_thread_wait(&writer.thread);
    side_thread_wait_until_gone(&watcher.thread);
    side_thread_wait_until_gone(&writer.thread);
}

static bool is_asked_for(void)
{
    return settings.wall_clock || settings.flush_ns || settings.dump_signal;
}

/* Stop the helpers, and start new ones if AGAIN and they are still wanted.  Returns whether there
   were any.  */
static bool change(bool again)
{
    uint64_t mask = sys_block_signals();
    int before;
    while ((before = atomic_exchange(&presence, CHANGING)) == CHANGING)
        pause_briefly();
    if (before == PRESENT)
        stop();
    presence = again && counted_threads > 0 && !given_up && start() ? PRESENT : ABSENT;
    sys_set_signal_mask(mask);
    return before == PRESENT;
}

void helper_count_thread(int difference)
{
    if (!is_asked_for())
        return;
    int before = atomic_fetch_add(&counted_threads, difference);
    if (before == 0) {
        if (SYS(gettid) == state.pid)
            main_is_counted = true;
        change(true);
    }
    if (before + difference == 0 && change(true) && !main_is_counted)
        report_no_helper("the thread that loaded the runtime has ended");
}

void helper_restart(void)
{
    if (is_asked_for() && state_in_charge())
        change(true);
}

bool helper_leave_thread_alone(void)
{
    if (counted_threads != 1 || !state_in_charge() || !change(false))
        return false;
    /* A side thread may still be opening an event.  Once none is left, this call does nothing.  */
    for (int i = 0; i < MOST_POLLS && SYS(unshare, CLONE_THREAD) == -EINVAL; i++)
        pause_briefly();
    return true;
}

bool helper_stop(void)
{
    given_up = true;
    return change(false);
}

void helper_give_up(const char *cause)
{
    if (helper_stop())
        report_no_helper(cause);
}

void helper_after_fork(void)
{
    counted_threads = 0;
    presence = ABSENT;
    dump_wanted = false;
    flush_at_ns = 0;
    watcher.thread.tid = writer.thread.tid = 0;
}
