/* Usage: app blocked|restless.  Threads wait in five ways and print for how long, or take many
   short naps.  Either way they check that nothing wakes them.  */
#include "workload.h"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/resource.h>

enum {
    WAIT_MS = 800
};

static int channel[2];
static pthread_mutex_t held = PTHREAD_MUTEX_INITIALIZER, guard = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int released;

KEEP void in_read(void)
{
    char byte;
    CHECK(read(channel[0], &byte, 1) == 1);
}

KEEP void in_poll(void)
{
    CHECK(poll(NULL, 0, WAIT_MS) == 0);
}

KEEP void in_sleep(void)
{
    CHECK(usleep(WAIT_MS * 1000) == 0);
}

KEEP void in_mutex(void)
{
    CHECK(pthread_mutex_lock(&held) == 0);
}

KEEP void in_condition(void)
{
    pthread_mutex_lock(&guard);
    while (!released)
        pthread_cond_wait(&changed, &guard);
    CHECK(pthread_mutex_unlock(&guard) == 0);
}

KEEP void running(void)
{
    BURN(0.2);
    usleep(WAIT_MS * 1000);
    pthread_mutex_lock(&guard);
    released = 1;
    pthread_mutex_unlock(&guard);
    pthread_cond_signal(&changed);
    CHECK(write(channel[1], "", 1) == 1);
}

static long times_blocked(void)
{
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

KEEP void *wait_once(void *index)
{
    static const struct {
        const char *name;
        void (*wait)(void);
    } ways[] = {{"in_read", in_read},
                {"in_poll", in_poll},
                {"in_sleep", in_sleep},
                {"in_mutex", in_mutex},
                {"in_condition", in_condition}};
    long blocks = times_blocked();
    double start = seconds_of(CLOCK_MONOTONIC);
    ways[(long)index].wait();
    double seconds = seconds_of(CLOCK_MONOTONIC) - start;
    CHECK(times_blocked() - blocks < 10);
    printf("%s %f\n", ways[(long)index].name, seconds);
    return NULL;
}

static void *release_later(void *ready)
{
    pthread_mutex_lock(&held);
    pthread_barrier_wait(ready);
    running();
    pthread_mutex_unlock(&held);
    return NULL;
}

/* None of these calls is restarted after a handler.  */
static void *nap_often(void *unused)
{
    int events = epoll_create1(0);
    for (int i = 0; i < 200; i++) {
        BURN(0.0003);
        double start = seconds_of(CLOCK_MONOTONIC);
        CHECK(usleep(1000) == 0);
        CHECK(poll(NULL, 0, 1) == 0);
        CHECK(epoll_wait(events, &(struct epoll_event){0}, 1, 1) == 0);
        CHECK(seconds_of(CLOCK_MONOTONIC) - start >= 0.003);
    }
    return unused;
}

int main(int argc, char **argv)
{
    if (MODE("restless")) {
        run_threads(5, nap_often);
        return 0;
    }
    pthread_t releaser;
    pthread_barrier_t ready;
    CHECK(pipe(channel) == 0);
    pthread_barrier_init(&ready, NULL, 2);
    pthread_create(&releaser, NULL, release_later, &ready);
    pthread_barrier_wait(&ready);
    run_threads(5, wait_once);
    pthread_join(releaser, NULL);
    return 0;
}
