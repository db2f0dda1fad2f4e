/* Usage: app MODE.  Programs that would notice a perf event, or make libc take the samples' signal.
   Each checks for itself that nothing is amiss, and then `work` uses 0.3 s.  */
#include "confine.h"

#include <aio.h>
#include <fcntl.h>
#include <mqueue.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/wait.h>

static atomic_int done;

KEEP void *work(void *unused)
{
    BURN(0.3);
    return unused;
}

KEEP void *afterwards(void *unused)
{
    BURN(0.1);
    return unused;
}

static void *brief(void *unused)
{
    BURN(0.01);
    return unused;
}

static void *start_threads(void *unused)
{
    for (int i = 0; i < 30; i++)
        run_threads(1, brief);
    done = 1;
    return unused;
}

static void count_on_descriptors(void)
{
    int lowest = dup(0);
    pthread_t starter;
    CHECK(close(lowest) == 0 && pthread_create(&starter, NULL, start_threads, NULL) == 0);
    while (!done)
        CHECK(dup(0) == lowest && close(lowest) == 0);
    CHECK(pthread_join(starter, NULL) == 0);
}

/* This fails in a process of more than one thread, and otherwise does nothing.  */
static void stay_alone(void)
{
    FOR_SECONDS(0.5)
    {
        CHECK(unshare(CLONE_THREAD) == 0);
        for (int i = 0; i < 2000; i++)
            FENCE();
    }
    CHECK(wait(NULL) == -1 && errno == ECHILD);
}

static void fill_signal_queue(void)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, SIGRTMIN);
    CHECK(sigprocmask(SIG_BLOCK, &only, NULL) == 0);
    CHECK(setrlimit(RLIMIT_SIGPENDING, &(struct rlimit){0, 0}) == 0);
    CHECK(sigqueue(getpid(), SIGRTMIN, (union sigval){0}) == -1 && errno == EAGAIN);
}

static void die_of_input(void)
{
    int ends[2];
    CHECK(pipe(ends) == 0 && fcntl(ends[0], F_SETOWN, getpid()) == 0);
    CHECK(fcntl(ends[0], F_SETFL, O_ASYNC) == 0 && write(ends[1], "", 1) == 1);
}

/* As a runtime does that blocks signals behind libc's back.  The new program would die of a sample.
 */
static void exec_with_signals_blocked(char *program)
{
    unsigned long long all = ~0ULL;
    CHECK(syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, NULL, sizeof all) == 0);
    BURN(0.05);
    execl(program, program, "unblock", (char *)NULL);
    CHECK(!"exec");
}

static void unblock(void)
{
    unsigned long long none = 0;
    CHECK(syscall(SYS_rt_sigprocmask, SIG_SETMASK, &none, NULL, sizeof none) == 0);
    exit(0);
}

static void notified(union sigval unused)
{
    (void)unused;
}

static void read_in_background(void)
{
    char byte;
    struct aiocb request = {
        .aio_fildes = open("/proc/self/exe", O_RDONLY), .aio_buf = &byte, .aio_nbytes = 1};
    const struct aiocb *list = &request;
    CHECK(aio_read(&request) == 0 && aio_suspend(&list, 1, NULL) == 0);
}

static void *sleeper(void *unused)
{
    pause();
    return unused;
}

static void cancel_a_thread(void)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, sleeper, NULL) == 0);
    CHECK(setgid(getgid()) == 0);
    CHECK(pthread_cancel(thread) == 0 && pthread_join(thread, NULL) == 0);
}

int main(int argc, char **argv)
{
    struct sigevent in_thread = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = notified};
    timer_t timer;
    if (MODE("descriptors"))
        count_on_descriptors();
    else if (MODE("alone"))
        stay_alone();
    else if (MODE("confined"))
        confine(SYS_perf_event_open, SECCOMP_RET_KILL_PROCESS);
    else if (MODE("full_queue"))
        fill_signal_queue();
    else if (MODE("input"))
        die_of_input();
    else if (MODE("exec"))
        exec_with_signals_blocked(argv[2]);
    else if (MODE("unblock"))
        unblock();
    else if (MODE("failed_exec"))
        CHECK(execl("/", "/", (char *)NULL) == -1);
    else if (MODE("timer"))
        CHECK(timer_create(CLOCK_MONOTONIC, &in_thread, &timer) == 0);
    else if (MODE("queue")) /* libc starts its thread before the kernel refuses the descriptor */
        CHECK(mq_notify((mqd_t)0, &in_thread) == -1);
    else if (MODE("aio"))
        read_in_background();
    else if (MODE("cancel"))
        cancel_a_thread();
    work(NULL);
    run_threads(1, afterwards);
    return 0;
}
