#include "runtime/sample/tick_source.h"

#include "gmonfmt/base/number.h"
#include "runtime/base/sys.h"
#include "runtime/base/text.h"

#include <signal.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>

/* The calling thread's clocks that advance on the tick.  */
enum {
    CLOCK_ALL_TICKS = -4,
    CLOCK_USER_TICKS = -3
};

static int timer_clock = CLOCK_USER_TICKS;

/* The releases from which CPU timers fire on the way back to user mode
   (CONFIG_POSIX_CPU_TIMERS_TASK_WORK).  Before, they fire in the middle of a system call.  */
static const struct {
    char machine[8];
    unsigned major, minor;
} safe_kernels[] = {
    {"x86_64", 5, 10}, {"i686", 5, 10}, {"i586", 5, 10}, {"aarch64", 5, 16}, {"riscv64", 6, 6}};

void tick_source_init(void)
{
    struct utsname system = {0};
    SYS(uname, &system);
    uint64_t major = 0, minor = 0;
    const char *at = system.release;
    if (text_parse_number(&at, 10, &major) && *at++ == '.')
        text_parse_number(&at, 10, &minor);
    for (size_t i = 0; i < sizeof safe_kernels / sizeof *safe_kernels; i++)
        if (strcmp(system.machine, safe_kernels[i].machine) == 0 &&
            (major == safe_kernels[i].major ? minor >= safe_kernels[i].minor
                                            : major > safe_kernels[i].major))
            timer_clock = CLOCK_ALL_TICKS;
}

bool tick_source_samples_kernel(void)
{
    return timer_clock == CLOCK_ALL_TICKS;
}

bool tick_source_is_allowed(void)
{
    return filters_allow(&(struct system_call){SYS_timer_create, {timer_clock}}) &&
           filters_allow(&(struct system_call){SYS_timer_settime, {0}});
}

uint64_t tick_source_period_ns(void)
{
    struct sys_time tick = {0};
    SYS(clock_getres, CLOCK_MONOTONIC_COARSE, &tick);
    return tick.ns > 0 ? (uint64_t)tick.ns : NS_PER_MS;
}

bool tick_source_start(struct tick_source *source, int tid, int signal, uint64_t tick_ns)
{
    struct {
        union sigval value;
        int signal;
        int notify;
        int tid;
        int padding[12];
    } event = {.signal = signal, .notify = SIGEV_THREAD_ID, .tid = tid};
    source->running = SYS(timer_create, timer_clock, &event, &source->timer) == 0;
    /* A virtual machine's tick is short of the time that the host took, so ask for less than one.
     */
    struct sys_time interval_and_first[] = {sys_time_of(tick_ns / 4), sys_time_of(1000)};
    return source->running && SYS(timer_settime, source->timer, 0, interval_and_first, NULL) == 0;
}

struct ticks tick_source_take(struct tick_source *source)
{
    uint64_t user_ns = sys_clock_ns(CLOCK_USER_TICKS);
    uint64_t all_ns = sys_clock_ns(CLOCK_ALL_TICKS);
    struct ticks ticks = {.all_ns = all_ns - least(all_ns, source->all_ns)};
    ticks.kernel_ns = ticks.all_ns - least(ticks.all_ns, user_ns - source->user_ns);
    source->all_ns = all_ns;
    source->user_ns = user_ns;
    return ticks;
}

void tick_source_skip(struct tick_source *source)
{
    /* A new thread has seldom met any.  */
    if (sys_clock_ns(CLOCK_ALL_TICKS))
        tick_source_take(source);
}

void tick_source_stop(struct tick_source *source)
{
    if (source->running)
        SYS(timer_delete, source->timer);
    source->running = false;
}
