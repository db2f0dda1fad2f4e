/* Usage: app MODE.  Each mode runs job (1000 calls, 0.2 s) in a way that is hard on a profiler, and
   checks that it sees nothing of one.  */
#include "workload.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdatomic.h>
#include <sys/signalfd.h>
#include <sys/time.h>

static sigset_t all;
static atomic_int done, ticks;
static char own_stack[1 << 16];

KEEP void step(void)
{
    FENCE();
}

KEEP void *job(void *unused)
{
    for (int i = 0; i < 1000; i++)
        step();
    BURN(0.2);
    done = 1;
    return unused;
}

static void reset_signals(void)
{
    for (int number = 1; number < NSIG; number++) {
        signal(number, SIG_IGN);
        sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    }
    job(NULL);
}

static void wait_in_poll(void)
{
    pthread_t worker;
    sigset_t old;
    pthread_sigmask(SIG_SETMASK, &all, &old);
    pthread_create(&worker, NULL, job, NULL);
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    while (!done)
        CHECK(poll(NULL, 0, 5) == 0);
    pthread_join(worker, NULL);
}

static void wait_for_signals(void)
{
    pthread_sigmask(SIG_SETMASK, &all, NULL);
    job(NULL);
    CHECK(sigtimedwait(&all, NULL, &(struct timespec){.tv_nsec = 20000000}) < 0 && errno == EAGAIN);
    kill(getpid(), SIGTERM);
    int number;
    CHECK(sigwait(&all, &number) == 0 && number == SIGTERM);
}

static void read_signals(void)
{
    pthread_sigmask(SIG_SETMASK, &all, NULL);
    int signals = signalfd(-1, &all, SFD_NONBLOCK);
    job(NULL);
    kill(getpid(), SIGINT);
    struct signalfd_siginfo info[2];
    CHECK(read(signals, info, sizeof info) == sizeof info[0] && info[0].ssi_signo == SIGINT);
}

static void tick(int number)
{
    (void)number;
    ticks++;
}

static void own_sigprof(void)
{
    struct itimerval every_10_ms = {{0, 10000}, {0, 10000}}, old;
    signal(SIGPROF, tick);
    CHECK(setitimer(ITIMER_PROF, &every_10_ms, &old) == 0 && old.it_interval.tv_usec == 0);
    job(NULL);
    CHECK(ticks >= 5 && ticks <= 40);
}

static void check_own_stack(int number)
{
    char *frame = __builtin_frame_address(0);
    CHECK(frame > own_stack && frame < own_stack + sizeof own_stack);
    tick(number);
}

static void own_sigaltstack(void)
{
    stack_t old;
    CHECK(sigaltstack(&(stack_t){.ss_sp = own_stack, .ss_size = sizeof own_stack}, &old) == 0);
    CHECK(old.ss_flags == SS_DISABLE);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = check_own_stack, .sa_flags = SA_ONSTACK},
              NULL);
    raise(SIGUSR1);
    CHECK(ticks == 1);
    CHECK(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, &old) == 0 && old.ss_sp == own_stack);
    memset(own_stack, 0, sizeof own_stack);
    job(NULL);
    for (size_t i = 0; i < sizeof own_stack; i++)
        CHECK(own_stack[i] == 0);
}

/* Whatever was open is closed, and its number goes to a file that must stay empty.  */
static void close_descriptors(void)
{
    for (int descriptor = 0; descriptor < 2048; descriptor++)
        close(descriptor);
    for (int descriptor = 0; descriptor < 16; descriptor++)
        CHECK(open("untouched", O_RDWR | O_CREAT, 0600) == descriptor);
    job(NULL);
}

static void least_stack(void)
{
    pthread_t worker;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    CHECK(pthread_attr_setstacksize(&attributes, (size_t)PTHREAD_STACK_MIN) == 0);
    CHECK(pthread_create(&worker, &attributes, job, NULL) == 0);
    pthread_join(worker, NULL);
}

KEEP void spin(void)
{
    FENCE();
}

static void *await_cancellation(void *anywhere)
{
    if (anywhere != NULL)
        pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
    done = 1;
    for (;;) {
        spin();
        if (anywhere == NULL)
            pause();
    }
    return NULL;
}

static void cancel_threads(void)
{
    for (long i = 0; i < 60; i++) {
        pthread_t victim;
        void *result;
        done = 0;
        pthread_create(&victim, NULL, await_cancellation, (void *)(i % 2));
        while (i % 3 != 0 && !done)
            usleep(100);
        pthread_cancel(victim);
        CHECK(pthread_join(victim, &result) == 0 && result == PTHREAD_CANCELED);
    }
    job(NULL);
}

/* glibc changes the ids of all threads by a signal of its own.  */
static void change_ids(void)
{
    pthread_t worker;
    pthread_create(&worker, NULL, job, NULL);
    while (!done) {
        CHECK(setgid(getgid()) == 0);
        usleep(10000);
    }
    pthread_join(worker, NULL);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } modes[] = {{"reset", reset_signals},      {"poll", wait_in_poll},
                 {"sigwait", wait_for_signals}, {"signalfd", read_signals},
                 {"sigprof", own_sigprof},      {"sigaltstack", own_sigaltstack},
                 {"close", close_descriptors},  {"least_stack", least_stack},
                 {"cancel", cancel_threads},    {"setgid", change_ids}};
    sigfillset(&all);
    for (size_t i = 0; i < sizeof modes / sizeof modes[0]; i++)
        if (MODE(modes[i].name))
            modes[i].run();
    return 0;
}
