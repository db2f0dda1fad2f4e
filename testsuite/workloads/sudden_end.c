/* Usage: app MODE.  Call job, then end in a way that stops all threads at once.  Nothing is printed
   unless a thread outlives that: the sender of a signal, or one that sees the profile being written
   in the current directory.  */
#include "workload.h"

#include <stdatomic.h>
#include <sys/inotify.h>
#include <sys/mman.h>

static int argc;
static char **argv;
static pthread_t first;
static sigset_t all;
static int *volatile nowhere;
static atomic_int watching;

KEEP void job(void)
{
    FENCE();
}

static void outlived(void)
{
    CHECK(write(1, "still running\n", 14) == 14);
    _exit(1);
}

static void watch(int flags)
{
    char events[4096];
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    int watcher = inotify_init1(flags);
    CHECK(inotify_add_watch(watcher, ".", IN_MOVED_TO) >= 0);
    watching++;
    while (read(watcher, events, sizeof events) < 0 && errno == EAGAIN)
        usleep(0);
    outlived();
}

static void *watch_busily(void *unused)
{
    watch(IN_NONBLOCK);
    return unused;
}

/* Runs on a thread of libc's, which the profiler has never seen.  */
static UNPROFILED void watch_unseen(union sigval watcher)
{
    char events[4096];
    watching++;
    CHECK(read(watcher.sival_int, events, sizeof events) > 0);
    outlived();
}

static void start_watchers(void)
{
    pthread_t thread;
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD,
                             .sigev_notify_function = watch_unseen,
                             .sigev_value.sival_int = inotify_init()};
    CHECK(inotify_add_watch(event.sigev_value.sival_int, ".", IN_MOVED_TO) >= 0);
    CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1}, NULL);
    CHECK(pthread_create(&thread, NULL, watch_busily, NULL) == 0);
    while (watching < 2)
        usleep(100);
}

static void *end(void *unused)
{
    if (MODE("blocking"))
        pthread_sigmask(SIG_BLOCK, &all, NULL);
    if (MODE("kill") || MODE("blocking"))
        kill(getpid(), SIGTERM);
    if (MODE("group"))
        CHECK(setpgid(0, 0) == 0 && killpg(getpid(), SIGTERM) == 0);
    if (MODE("sigqueue"))
        sigqueue(getpid(), SIGRTMAX, (union sigval){0});
    if (MODE("pthread_kill"))
        pthread_kill(first, SIGUSR1);
    if (MODE("abort"))
        abort();
    if (MODE("crash"))
        *nowhere = 1;
    if (MODE("_exit"))
        _exit(4);
    outlived();
    return unused;
}

static void *end_busy_thread(void *unused)
{
    clockid_t clock;
    struct timespec start, now;
    CHECK(pthread_getcpuclockid(first, &clock) == 0 && clock_gettime(clock, &start) == 0);
    do
        clock_gettime(clock, &now);
    while ((now.tv_sec - start.tv_sec) * 1000000000L + now.tv_nsec - start.tv_nsec < 1000000);
    pthread_kill(first, SIGUSR1);
    outlived();
    return unused;
}

/* A handler must wait for these system calls to end; the default action need not.  */
static void stay_in_kernel(void)
{
    const size_t size = 64 << 20;
    pthread_t sender;
    CHECK(pthread_create(&sender, NULL, end_busy_thread, NULL) == 0);
    for (;;)
        munmap(mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0),
               size);
}

static void *send_three(void *unused)
{
    CHECK(kill(getpid(), SIGTERM) == 0 && pthread_kill(first, SIGINT) == 0);
    CHECK(sigqueue(getpid(), SIGRTMIN, (union sigval){.sival_int = 7}) == 0);
    return unused;
}

/* Signals that are waited for end nothing, and disturb nobody.  */
static void survive(void)
{
    pthread_t sender;
    siginfo_t info;
    int sum = 0;
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    CHECK(pthread_create(&sender, NULL, send_three, NULL) == 0);
    for (int i = 0; i < 3; i++) {
        sum += sigwaitinfo(&all, &info);
        CHECK(info.si_pid == getpid() &&
              (info.si_signo != SIGRTMIN || info.si_value.sival_int == 7));
    }
    CHECK(sum == SIGTERM + SIGINT + SIGRTMIN && pthread_join(sender, NULL) == 0);
}

int main(int count, char **words)
{
    argc = count;
    argv = words;
    first = pthread_self();
    sigfillset(&all);
    job();
    if (MODE("sigwait")) {
        survive();
        return 0;
    }
    if (MODE("in_kernel"))
        stay_in_kernel();
    start_watchers();
    run_threads(1, end);
    return 2;
}
