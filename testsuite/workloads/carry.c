/* Take one arc's count past 32 bits while a signal handler takes the same arc.  An emulator would
   need an hour to get there, so the count is given a start: hook_gate must be made global.  */
#include "runtime/count/hook.h"
#include "workload.h"

#include <sys/time.h>

enum {
    FIRST_CALLS = 777,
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

static const uint64_t start = UINT32_MAX - 1000;

/* Make the two busy arcs' calls so far add up to START.  Returns how many were among SLOTS.  */
static UNPROFILED int give_start(struct arc_slot *slots, size_t count)
{
    int found = 0;
    for (size_t i = 0; i < count; i++) {
        if (slots[i].count > FIRST_CALLS / 2) {
            slots[i].count += start - FIRST_CALLS;
            found++;
        }
    }
    return found;
}

int main(void)
{
    uint64_t calls = 0;
    for (volatile int i = 0; i < FIRST_CALLS; i++)
        step();
    const struct hook_view *view = (const void *)(arch_thread_pointer() + (uintptr_t)hook_gate);
    /* With -pg, the arcs have moved to the front by now, whose slots begin like the others.  */
    struct arc_slot *front = (struct arc_slot *)(view->front + SLOT_SIZE - FRONT_SIZE);
    CHECK(give_start(front, FRONT_SIZE / SLOT_SIZE) +
              give_start(view->slots, view->mask / SLOT_SIZE + 2) ==
          2);

    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL);
    arm();
    for (; signals < SIGNALS; calls++)
        step();
    calls += start + SIGNALS;
    printf("calls %llu\n", (unsigned long long)calls);
    return 0;
}
