/* An allocator that is locked across fork, as jemalloc and tcmalloc are.  The child works until it
   is killed, after half a second.  */
#include "workload.h"

#include <sys/wait.h>

void *__libc_calloc(size_t items, size_t size);

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void lock(void)
{
    pthread_mutex_lock(&mutex);
}

static void unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

void *calloc(size_t items, size_t size)
{
    lock();
    void *block = __libc_calloc(items, size);
    unlock();
    return block;
}

KEEP void in_child(void)
{
    BURN(0.5);
}

int main(void)
{
    pthread_atfork(lock, unlock, unlock);
    /* Leaves libc no cached stack that a new thread could use without the allocator.  */
    pthread_attr_t large;
    pthread_attr_init(&large);
    pthread_attr_setstacksize(&large, 64 << 20);
    pthread_setattr_default_np(&large);
    pid_t child = fork();
    if (child == 0) {
        in_child();
        raise(SIGKILL);
    }
    printf("%d\n", child);
    CHECK(waitpid(child, NULL, 0) == child);
    return 0;
}
