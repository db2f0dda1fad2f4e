/* Lock all memory, then start threads with stacks of 128 KiB until there is no more.  Prints how
   many began, and the KiB of address space that each took.  */
#include "workload.h"

#include <semaphore.h>
#include <sys/mman.h>

static sem_t begun;

KEEP void *rest(void *unused)
{
    sem_post(&begun);
    pause();
    return unused;
}

static long kib_mapped(void)
{
    long pages = 0;
    FILE *file = fopen("/proc/self/statm", "r");
    CHECK(file != NULL && fscanf(file, "%ld", &pages) == 1);
    fclose(file);
    return pages * (sysconf(_SC_PAGESIZE) / 1024);
}

int main(void)
{
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 128 << 10);
    sem_init(&begun, 0, 0);
    long before = kib_mapped();
    CHECK(mlockall(MCL_CURRENT | MCL_FUTURE) == 0);
    long threads = 0;
    while (threads < 1000 && pthread_create(&thread, &attributes, rest, NULL) == 0) {
        sem_wait(&begun);
        threads++;
    }
    CHECK(threads > 0);
    printf("threads %ld\nkib %ld\n", threads, (kib_mapped() - before) / threads);
    return 0;
}
