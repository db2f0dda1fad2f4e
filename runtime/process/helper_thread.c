#include "runtime/process/helper_thread.h"

#include "runtime/base/diag.h"
#include "runtime/base/lock.h"
#include "runtime/base/real_libc.h"
#include "runtime/base/settings.h"
#include "runtime/base/state.h"
#include "runtime/base/text.h"
#include "runtime/base/thread_locals.h"
#include "runtime/output/results.h"
#include "runtime/process/control.h"
#include "runtime/sample/sampler.h"
#include "runtime/thread/thread_list.h"

#include <link.h>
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
    HELPER_STACK_SIZE = 256 << 10
};

static struct helper {
    pthread_t thread;
    bool exists;
} watcher, writer;

static _Atomic int counted_threads;
static _Atomic int presence;
static _Atomic int wakeups;
static atomic_bool takes_dump_signal;
static atomic_bool dump_wanted;
static _Atomic int stop_wanted;
static atomic_bool main_is_counted;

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
   to handle.  libc's own signal must always get through.  */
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
static void *watch_waits(void *unused)
{
    settle_in();
    /* With slack our timer would fire along with the program's, just as a sleep ends.  */
    SYS(prctl, PR_SET_TIMERSLACK, 1);
    struct round round = {0};
    while (!stop_wanted) {
        look(&round);
        lock_run(LOCK_IF_FREE, account, &round);
        sys_wait(&stop_wanted, false, time_to_next_look(&round));
    }
    return unused;
}

static void *write_snapshots(void *unused)
{
    if (settle_in())
        diag_use_proc_stderr();
    struct round round = {0};
    uint64_t flush_at = sys_clock_ns(CLOCK_MONOTONIC) + settings.flush_ns;
    for (int seen = wakeups; !stop_wanted; seen = wakeups) {
        choose_signals();
        uint64_t now = sys_clock_ns(CLOCK_MONOTONIC);
        bool flush = settings.flush_ns && now >= flush_at;
        if (flush)
            flush_at = now + settings.flush_ns;
        if (atomic_exchange(&dump_wanted, false) || flush)
            control_dump(NULL, true);
        lock_run(LOCK_WAIT, account, &round);

        uint64_t sleep_ns = 3600 * NS_PER_SECOND;
        if (settings.flush_ns) {
            now = sys_clock_ns(CLOCK_MONOTONIC);
            /* Even when behind, leave the lock free for a moment.  */
            sleep_ns = flush_at > now + NS_PER_MS ? flush_at - now : NS_PER_MS;
        }
        sys_wait(&wakeups, seen, sleep_ns);
    }
    return unused;
}

static void report_no_helper(const char *cause)
{
    if (settings.wall_clock || settings.flush_ns) {
        state_lose(settings.wall_clock ? LOSS_WAITS : LOSS_WRITES, 1);
        DIAG("no thread for MCOUNTMT_CLOCK=wall or MCOUNTMT_FLUSH: ", cause);
    }
}

static int add_tls_size(struct dl_phdr_info *object, size_t unused, void *size)
{
    (void)unused;
    for (size_t i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == PT_TLS)
            *(size_t *)size += object->dlpi_phdr[i].p_memsz + object->dlpi_phdr[i].p_align;
    return 0;
}

/* The usual 8 MiB would make mlockall fail.  glibc takes a thread's static TLS out of its stack. */
static size_t stack_size(void)
{
    static size_t size;
    if (!size) {
        size = HELPER_STACK_SIZE;
        dl_iterate_phdr(add_tls_size, &size);
    }
    return size;
}

static void start_one(struct helper *helper, void *(*routine)(void *))
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_size());
    uint64_t mask = sys_set_signal_mask(~sys_signal_bit(SAMPLER_SIGNAL));
    int error = real_libc()->pthread_create(&helper->thread, &attributes, routine, NULL);
    sys_set_signal_mask(mask);
    pthread_attr_destroy(&attributes);
    sampler_claim_signal();
    if (error)
        report_no_helper(text_of_error(error));
    helper->exists = !error;
}

static bool start(void)
{
    stop_wanted = false;
    watcher.exists = writer.exists = false;
    bool writes = settings.flush_ns || settings.dump_signal;
    if (writes)
        start_one(&writer, write_snapshots);
    if (settings.wall_clock && (writer.exists || !writes))
        start_one(&watcher, watch_waits);
    return watcher.exists || writer.exists;
}

static void stop(void)
{
    int cancel_state = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    stop_wanted = true;
    sys_wake(&stop_wanted);
    wake();
    if (watcher.exists)
        pthread_join(watcher.thread, NULL);
    if (writer.exists)
        pthread_join(writer.thread, NULL);
    pthread_setcancelstate(cancel_state, NULL);
}

static bool begin_change(int from)
{
    return atomic_compare_exchange_strong(&presence, &from, CHANGING);
}

static void start_if_wanted(void)
{
    if (counted_threads > 0 && begin_change(ABSENT))
        presence = start() ? PRESENT : ABSENT;
}

void helper_count_thread(int change)
{
    if (!settings.wall_clock && !settings.flush_ns && !settings.dump_signal)
        return;
    int before = atomic_fetch_add(&counted_threads, change);
    if (before == 0) {
        if (SYS(gettid) == state.pid)
            main_is_counted = true;
        if (!thread_locals()->in_fork)
            start_if_wanted();
    }
    if (before + change == 0 && begin_change(PRESENT)) {
        stop();
        presence = ABSENT;
        if (!main_is_counted)
            report_no_helper("the thread that loaded the runtime has ended");
    }
}

pid_t helper_around_fork(pid_t (*fork_function)(void))
{
    struct thread_locals *own = thread_locals();
    if (!own)
        return fork_function();
    own->in_fork = true;
    pid_t child = fork_function();
    own->in_fork = false;
    if (child == 0)
        start_if_wanted();
    return child;
}

void helper_after_fork(void)
{
    counted_threads = 0;
    presence = ABSENT;
    dump_wanted = false;
}
