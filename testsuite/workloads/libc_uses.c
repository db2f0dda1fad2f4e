/* Usage: app stack_size|weak_locks|ended_thread|fexecve|execvp [FILE ARGUMENT...]
   Uses of libc that go through the runtime's wrappers, or that linking it could spoil.  */
#include "workload.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <sys/syscall.h>

/* As libgfortran and libstdc++ refer to them.  */
#pragma weak pthread_cond_broadcast
#pragma weak pthread_key_create
#pragma weak pthread_mutex_trylock
#pragma weak pthread_mutex_unlock

int probe_as_of_old(pthread_t thread) __attribute__((weak)); /* in old_caller.c */

KEEP void job(void)
{
    FENCE();
}

static void *print_stack_size(void *unused)
{
    pthread_attr_t attributes;
    size_t size = 0;
    CHECK(pthread_getattr_np(pthread_self(), &attributes) == 0);
    CHECK(pthread_attr_getstacksize(&attributes, &size) == 0);
    printf("%zu\n", size >> 20);
    return unused;
}

static void ask_for_64_mib(void)
{
    pthread_attr_t attributes;
    pthread_t thread;
    CHECK(pthread_attr_init(&attributes) == 0);
    CHECK(pthread_attr_setstacksize(&attributes, 64 << 20) == 0);
    CHECK(pthread_create(&thread, &attributes, print_stack_size, NULL) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
}

static void lock_if_threaded(void)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
    if (!pthread_key_create)
        return;
    CHECK(pthread_mutex_trylock(&mutex) == 0);
    CHECK(pthread_cond_broadcast(&condition) == 0);
    CHECK(pthread_mutex_unlock(&mutex) == 0);
}

static void *note_id(void *tid)
{
    *(atomic_long *)tid = syscall(SYS_gettid);
    return NULL;
}

static void probe_ended_thread(void)
{
    atomic_long tid = 0;
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, note_id, (void *)&tid) == 0);
    while (!tid || syscall(SYS_tgkill, getpid(), (long)tid, 0) == 0)
        usleep(1000);
    printf("own %d\n", pthread_kill(thread, 0));
    if (probe_as_of_old)
        printf("old %d\n", probe_as_of_old(thread));
}

int main(int argc, char **argv)
{
    job();
    if (MODE("stack_size"))
        ask_for_64_mib();
    if (MODE("ended_thread"))
        probe_ended_thread();
    if (MODE("weak_locks"))
        lock_if_threaded();
    if (MODE("fexecve") || MODE("execvp")) {
        CHECK(argc > 2);
        if (MODE("fexecve"))
            fexecve(open(argv[2], O_RDONLY | O_CLOEXEC), argv + 2, environ);
        else
            execvp(argv[2], argv + 2);
        printf("errno %d\n", errno);
    }
    return 0;
}
