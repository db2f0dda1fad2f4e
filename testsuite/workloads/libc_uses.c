/* Usage: app stack_size|weak_locks|fexecve|execvp FILE ARGUMENT...  Uses of libc that go through
   the runtime's wrappers, or that linking it could spoil.  */
#include "workload.h"

#include <fcntl.h>

/* As libgfortran and libstdc++ refer to them.  */
#pragma weak pthread_cond_broadcast
#pragma weak pthread_key_create
#pragma weak pthread_mutex_trylock
#pragma weak pthread_mutex_unlock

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

int main(int argc, char **argv)
{
    job();
    if (MODE("stack_size"))
        ask_for_64_mib();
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
