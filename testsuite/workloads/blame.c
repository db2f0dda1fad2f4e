/* Usage: app shares|cycle|library|handler|deep.  Time that only stacks can give to the right
   caller. Build with -fno-builtin.  */
#include "workload.h"

enum {
    LENGTH = 1 << 16
};

static char texts[2][LENGTH];
static volatile size_t sink;

KEEP void shared(double seconds)
{
    BURN(seconds);
}

KEEP void frugal(void)
{
    for (int i = 0; i < 20; i++)
        shared(0.001);
}

KEEP void lavish(void)
{
    shared(0.4);
    FENCE();
}

void pong(int depth);

KEEP void ping(int depth)
{
    if (depth > 0)
        pong(depth - 1);
    else
        shared(0.3);
    FENCE();
}

KEEP void pong(int depth)
{
    ping(depth);
    FENCE();
}

KEEP int by_text(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

KEEP void sorts(void)
{
    char *items[64];
    for (int i = 0; i < 64; i++)
        items[i] = memset(texts[i % 2], 'x', LENGTH - 1);
    FOR_SECONDS(0.3) qsort(items, 64, sizeof items[0], by_text);
}

/* So little work a call that much of the time is in the PLT.  */
KEEP void measures(void)
{
    FOR_SECONDS(0.3) for (int i = 0; i < 50000; i++) sink = strlen("");
}

KEEP void asks_the_time(void)
{
    FOR_SECONDS(0.3) for (int i = 0; i < 5000; i++) seconds_of(CLOCK_MONOTONIC);
}

KEEP void on_signal(int number)
{
    (void)number;
    BURN(0.3);
}

KEEP void signals_itself(void)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal}, NULL);
    raise(SIGUSR1);
    FENCE();
}

int main(int argc, char **argv)
{
    if (MODE("shares")) {
        frugal();
        lavish();
    } else if (MODE("library")) {
        sorts();
        measures();
        asks_the_time();
    } else if (MODE("handler")) {
        signals_itself();
    } else {
        ping(MODE("deep") ? 20000 : 10);
    }
    FENCE();
    return 0;
}
