/* Take one arc's count past 32 bits while a signal handler takes the same arc.  An emulator would
   need an hour to get there, so the count is given a start: hook_gate must be made global.  */
#include "runtime/count/hook.h"
#include "workload.h"

#include <sys/time.h>

enum {
    FIRST_CALLS = 77,
    SIGNALS = 2000,
    PAUSE_US = 100
};

static volatile long signals;

KEEP void leaf(void)
{
    FENCE();
}

KEEP void step(void)
{
    leaf();
    FENCE();
}

static UNPROFILED void arm(void)
{
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = PAUSE_US + signals % 7}, NULL);
}

static UNPROFILED void on_alarm(int number)
{
    (void)number;
    step();
    if (++signals < SIGNALS)
        arm();
}

int main(void)
{
    const uint64_t start = UINT32_MAX - 1000;
    uint64_t calls = 0;
    for (volatile int i = 0; i < FIRST_CALLS; i++)
        step();
    const struct hook_view *view = (const void *)(arch_thread_pointer() + (uintptr_t)hook_gate);
    for (size_t i = 0; i <= view->mask / SLOT_SIZE + 1; i++)
        if (view->slots[i].count == FIRST_CALLS)
            view->slots[i].count = start;

    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL);
    arm();
    for (; signals < SIGNALS; calls++)
        step();
    calls += start + SIGNALS;
    printf("calls %llu\n", (unsigned long long)calls);
    return 0;
}
