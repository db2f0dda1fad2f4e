#include "runtime/thread/hold.h"

#include "runtime/base/lock.h"
#include "runtime/base/state.h"
#include "runtime/base/text.h"
#include "runtime/thread/thread_list.h"

#include <fcntl.h>
#include <string.h>
#include <time.h>

/* The writer may be stuck on something that only a held thread would do, such as to read a pipe. */
#define LONGEST_WRITE_NS (30 * NS_PER_SECOND)
#define LONGEST_END_NS (3 * NS_PER_SECOND)
/* A thread that has run this long since a signal was sent is not the one that got it.  Delivery
   takes microseconds, but a page fault or a hypervisor can add milliseconds to a CPU clock.  So the
   short time is only for a signal that the program probably takes with sigwait.  */
#define SHORT_DELIVERY_CPU_NS (2 * NS_PER_MS)
#define DELIVERY_CPU_NS (100 * NS_PER_MS)
#define LONGEST_DELIVERY_NS (2 * NS_PER_SECOND)

static _Atomic int holder;
static _Atomic uint64_t until_ns;
static atomic_bool has_signal;
static struct arch_sigaction displaced; /* valid once the kernel has on_hold */

typedef void visitor_t(int tid, void *data);

/* Visit the threads that the kernel knows, which include those that never ran our code.  */
static bool visit_tasks(visitor_t *visit, void *data)
{
    struct entry {
        uint64_t inode, offset;
        uint16_t size;
        char type, name[];
    };
    long fd = SYS(openat, AT_FDCWD, "/proc/self/task", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    _Alignas(8) char entries[256] = {0};
    for (long size; (size = SYS(getdents64, fd, entries, sizeof entries)) > 0;) {
        for (long at = 0; at < size; at += ((const struct entry *)(entries + at))->size) {
            const char *name = ((const struct entry *)(entries + at))->name;
            uint64_t tid = 0;
            if (text_parse_number(&name, 10, &tid))
                visit((int)tid, data);
        }
    }
    SYS(close, fd);
    return true;
}

/* Context: the control lock's holder.  */
static void visit_listed(visitor_t *visit, void *data)
{
    for (struct thread *thread = thread_list_first(); thread; thread = thread->next)
        visit(thread->tid, data);
}

static void nap(uint64_t ns)
{
    struct sys_time time = sys_time_of(ns);
    SYS(nanosleep, &time);
}

static bool is_holding(void)
{
    return holder && sys_clock_ns(CLOCK_MONOTONIC) < until_ns;
}

void hold_wait(void)
{
    while (is_holding() && holder != SYS(gettid))
        nap(100 * NS_PER_MS);
}

static void give_signal_back(void)
{
    if (atomic_exchange(&has_signal, false))
        sys_set_action(SAMPLER_SIGNAL, &displaced);
}

static void on_hold(void)
{
    hold_wait();
    if (!is_holding())
        give_signal_back();
}

/* libc's handler, should the signal reach it, heeds only those from tgkill.  */
static void send(int tid, void *unused)
{
    (void)unused;
    static const siginfo_t info = {.si_signo = SAMPLER_SIGNAL, .si_code = SI_QUEUE};
    if (tid != holder)
        SYS(rt_tgsigqueueinfo, state.pid, tid, SAMPLER_SIGNAL, &info);
}

static void send_to_listed(void *unused)
{
    visit_listed(send, unused);
}

void hold_endings(void)
{
    until_ns = sys_clock_ns(CLOCK_MONOTONIC) + LONGEST_WRITE_NS;
    holder = (int)SYS(gettid);
}

void hold_others(void)
{
    if (sys_is_only_thread())
        return;
    hold_endings();
    if (!atomic_exchange(&has_signal, true))
        displaced = sys_get_action(SAMPLER_SIGNAL);
    sys_set_handler(SAMPLER_SIGNAL, (uintptr_t)on_hold);
    /* Our own list is quicker to read, and needs neither /proc nor a descriptor.  */
    lock_run(LOCK_IF_FREE, send_to_listed, NULL);
    visit_tasks(send, NULL);
}

void hold_finish(void)
{
    until_ns = sys_clock_ns(CLOCK_MONOTONIC) + LONGEST_END_NS;
}

void hold_after_fork(void)
{
    holder = 0;
    give_signal_back();
}

struct delivery {
    int signal;
    int tid;
    bool sender_blocks;
    uint64_t until_ns;
};

static uint64_t signals_in(const char *status, const char *label)
{
    const char *digits = text_after(status, label);
    uint64_t set = 0;
    text_parse_number(&digits, 16, &set);
    return set;
}

/* How much CPU time the thread TID may use before it has surely not got the signal; 0 if that is
   sure now.  The thread that gets one is awake, and does not block it until its handler blocks all.
 */
static uint64_t delivery_cpu_ns(int tid, const struct delivery *delivery)
{
    char status[16 << 10];
    if (!sys_read_task_file(tid, "status", status, sizeof status))
        return delivery->sender_blocks ? 0 : DELIVERY_CPU_NS;
    char activity = *text_after(status, "\nState:\t");
    uint64_t bit = sys_signal_bit(delivery->signal);
    uint64_t blocked = signals_in(status, "\nSigBlk:\t");
    if (activity != 'R' && activity != 'D')
        return 0;
    if ((blocked & SAMPLE_SIGNALS) == SAMPLE_SIGNALS)
        return DELIVERY_CPU_NS;
    if (blocked & bit)
        return 0;
    /* It is in a long system call, and gets the signal afterwards.  */
    if (signals_in(status, "\nSigPnd:\t") & bit)
        return UINT64_MAX;
    return delivery->sender_blocks && !delivery->tid ? SHORT_DELIVERY_CPU_NS : DELIVERY_CPU_NS;
}

static void await_thread(int tid, void *data)
{
    const struct delivery *delivery = data;
    if (tid == SYS(gettid))
        return;
    uint64_t start_ns = sys_clock_ns(sys_thread_clock(tid));
    while (!is_holding() && SYS(tgkill, state.pid, tid, 0) == 0 &&
           sys_clock_ns(CLOCK_MONOTONIC) < delivery->until_ns) {
        uint64_t cpu_ns = sys_clock_ns(sys_thread_clock(tid));
        uint64_t limit_ns = delivery_cpu_ns(tid, delivery);
        if (cpu_ns - start_ns >= limit_ns)
            return;
        if (limit_ns == UINT64_MAX)
            start_ns = cpu_ns;
        nap(NS_PER_MS / 20);
    }
}

static void await_delivery(void *data)
{
    struct delivery *delivery = data;
    delivery->until_ns = sys_clock_ns(CLOCK_MONOTONIC) + LONGEST_DELIVERY_NS;
    if (delivery->tid)
        await_thread(delivery->tid, delivery);
    else if (!visit_tasks(await_thread, delivery))
        visit_listed(await_thread, delivery);
}

/* The signal need not be fatal: every thread may block it, or one may take it with sigwait.  */
void hold_after_sending(int signal, int tid)
{
    uint64_t blocked = 0;
    SYS(rt_sigprocmask, SIG_BLOCK, NULL, &blocked, sizeof blocked);
    struct delivery delivery = {signal, tid, tid || (blocked & sys_signal_bit(signal)), 0};
    lock_run(LOCK_WAIT, await_delivery, &delivery);
    hold_wait();
}

/* One that can run must also get a little further: it may be just about to block them.  */
static void await_leaving(int tid, void *until)
{
    if (tid == SYS(gettid))
        return;
    uint64_t start_ns = sys_clock_ns(sys_thread_clock(tid));
    char status[4 << 10];
    for (; sys_clock_ns(CLOCK_MONOTONIC) < *(uint64_t *)until; nap(NS_PER_MS / 10)) {
        bool has_run = sys_clock_ns(sys_thread_clock(tid)) - start_ns > NS_PER_MS / 10;
        if (!sys_read_task_file(tid, "status", status, sizeof status))
            return;
        char activity = *text_after(status, "\nState:\t");
        uint64_t blocked = signals_in(status, "\nSigBlk:\t");
        if (activity == 'Z' ||
            ((blocked & SAMPLE_SIGNALS) != SAMPLE_SIGNALS && (activity != 'R' || has_run)))
            return;
    }
}

void hold_until_runtime_is_left(void)
{
    uint64_t until = sys_clock_ns(CLOCK_MONOTONIC) + LONGEST_DELIVERY_NS;
    visit_tasks(await_leaving, &until);
}
