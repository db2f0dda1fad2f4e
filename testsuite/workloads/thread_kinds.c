/* Usage: app c11|detached|timer|clone|running.  Four threads of that kind each call leaf 500,000
   times.  */
#include "workload.h"

#include <sched.h>
#include <stdatomic.h>
#if __has_include(<threads.h>)
#include <threads.h>
#endif

enum {
    THREADS = 4,
    STACK_SIZE = 1 << 16
};

static atomic_int finished;
static atomic_long spins;

KEEP void leaf(void)
{
    FENCE();
}

KEEP int work(void *unused)
{
    (void)unused;
    for (int i = 0; i < 500000; i++)
        leaf();
    finished++;
    return 0;
}

KEEP void spin(void)
{
    spins++;
}

static void *work_and_end(void *unused)
{
    work(unused);
    return NULL;
}

static void *work_and_spin(void *unused)
{
    work(unused);
    for (;;)
        spin();
}

static void work_when_notified(union sigval value)
{
    work(value.sival_ptr);
}

static void start_c11(void)
{
#if __has_include(<threads.h>)
    thrd_t thread;
    CHECK(thrd_create(&thread, work, NULL) == thrd_success);
#else
    abort();
#endif
}

static void start_detached(void *(*routine)(void *))
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, routine, NULL) == 0 && pthread_detach(thread) == 0);
}

/* libc starts this thread itself, past any wrapper of pthread_create.  */
static void start_timer(void)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD,
                             .sigev_notify_function = work_when_notified};
    timer_t timer;
    CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    CHECK(timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1}, NULL) == 0);
}

/* This thread shares its parent's thread-local storage.  */
static void start_clone(int index)
{
    static _Alignas(16) char stacks[THREADS][STACK_SIZE];
    int flags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM;
    CHECK(clone(work, stacks[index] + STACK_SIZE, flags, NULL) > 0);
}

int main(int argc, char **argv)
{
    for (int i = 0; i < THREADS; i++) {
        if (MODE("c11"))
            start_c11();
        else if (MODE("timer"))
            start_timer();
        else if (MODE("clone"))
            start_clone(i);
        else
            start_detached(MODE("running") ? work_and_spin : work_and_end);
    }
    while (finished < THREADS)
        usleep(1000);
    printf("spins %ld\n", (long)spins);
    return 0;
}
