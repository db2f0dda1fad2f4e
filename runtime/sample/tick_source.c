#include "runtime/sample/tick_source.h"

#include "gmonfmt/base/number.h"
#include "runtime/base/sys.h"

#include <signal.h>
#include <time.h>

/* The calling thread's clocks that advance on the tick.  */
enum {
    CLOCK_ALL_TICKS = -4,
    CLOCK_USER_TICKS = -3
};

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
    source->running = SYS(timer_create, CLOCK_ALL_TICKS, &event, &source->timer) == 0;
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

void tick_source_stop(struct tick_source *source)
{
    if (source->running)
        SYS(timer_delete, source->timer);
    source->running = false;
}
