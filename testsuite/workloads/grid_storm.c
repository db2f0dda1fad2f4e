/* Usage: app return|jump THREADS.  One fresh thread after another fills its table from grid.c under
   a storm of signals.  The handler takes the arcs that the thread is taking, and new ones.  Then it
   returns, or jumps out of whatever it interrupted.  */
#include "grid.h"
#include "workload.h"

#include <setjmp.h>
#include <sys/time.h>

enum {
    CALLERS = 50,
    CALLEES = 100,
    HANDLER_CALLEES = 8,
    PAUSE_US = 30
};

static sigjmp_buf resume;
static sigset_t alarm_only;
static int jumping;
static volatile long row, signals;

static UNPROFILED void arm(void)
{
    struct itimerval once = {.it_value.tv_usec = PAUSE_US + signals % PAUSE_US};
    setitimer(ITIMER_REAL, &once, NULL);
}

KEEP void on_alarm(int number)
{
    (void)number;
    grid_callers[row % CALLERS](signals % (CALLEES - HANDLER_CALLEES), HANDLER_CALLEES);
    grid_callers[CALLERS + signals % (GRID_SIZE - CALLERS)](0, HANDLER_CALLEES);
    signals++;
    arm();
    if (jumping && row < CALLERS)
        siglongjmp(resume, 1);
}

KEEP void after_the_storm(void)
{
    FENCE();
}

KEEP void *sweep(void *unused)
{
    row = 0;
    if (sigsetjmp(resume, 1) != 0)
        row++;
    pthread_sigmask(SIG_UNBLOCK, &alarm_only, NULL);
    for (; row < CALLERS; row++)
        grid_callers[row](0, CALLEES);
    pthread_sigmask(SIG_BLOCK, &alarm_only, NULL);
    for (int i = 0; i < 1000; i++)
        after_the_storm();
    return unused;
}

int main(int argc, char **argv)
{
    jumping = MODE("jump");
    sigaddset(&alarm_only, SIGALRM);
    pthread_sigmask(SIG_BLOCK, &alarm_only, NULL);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL);
    arm();
    long threads = NUMBER(2, 1);
    for (long i = 0; i < threads; i++)
        run_threads(1, sweep);
    printf("signals %ld\n", signals);
    printf("callee_calls %ld\n", threads * CALLERS * CALLEES + signals * 2 * HANDLER_CALLEES);
    return 0;
}
