/* Usage: app MODE.  Threads contend for locks in known ways.  Prints the seconds that they waited,
   and those that the waiter and the holder stood in line for a CPU.  */
#include "queued.h"

#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/syscall.h>

enum {
    FUTEX_WAIT_PRIVATE = 128,
    FUTEX_WAKE_PRIVATE = 129,
    MANY = 1000000
};

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t table_rwlock = PTHREAD_RWLOCK_INITIALIZER;
static _Atomic int table_futex;
static pthread_mutex_t buckets[MANY];
static struct cache {
    long hits;
    struct {
        long count;
        pthread_mutex_t mutex;
    } shards[3];
} cache;

static enum {
    MUTEX,
    TIMED,
    READER_WAITS,
    WRITER_WAITS,
    READER_HOLDS,
    FUTEX,
    STREAM
} way;
static pthread_mutex_t *mutex = &table_lock;
static sem_t asked, answered;
static atomic_bool done;
static _Atomic long long waited_ns, queued_ns;

#define INLINE static inline UNPROFILED __attribute__((always_inline))

INLINE void take(bool as_holder)
{
    if (way == MUTEX) {
        CHECK(pthread_mutex_lock(mutex) == 0);
    } else if (way == TIMED) {
        CHECK(pthread_mutex_timedlock(mutex, &(struct timespec){time(NULL) + 1000, 0}) == 0);
    } else if (way == FUTEX) {
        while (atomic_exchange(&table_futex, 1))
            syscall(SYS_futex, &table_futex, FUTEX_WAIT_PRIVATE, 1, NULL);
    } else if (way == STREAM) {
        flockfile(stdin);
    } else if (way == (as_holder ? READER_HOLDS : READER_WAITS)) {
        CHECK(pthread_rwlock_rdlock(&table_rwlock) == 0);
    } else {
        CHECK(pthread_rwlock_wrlock(&table_rwlock) == 0);
    }
}

INLINE void give(void)
{
    if (way == MUTEX || way == TIMED) {
        CHECK(pthread_mutex_unlock(mutex) == 0);
    } else if (way == FUTEX) {
        table_futex = 0;
        syscall(SYS_futex, &table_futex, FUTEX_WAKE_PRIVATE, 1);
    } else if (way == STREAM) {
        funlockfile(stdin);
    } else {
        CHECK(pthread_rwlock_unlock(&table_rwlock) == 0);
    }
}

KEEP void lookup(void)
{
    double start = seconds_of(CLOCK_MONOTONIC);
    take(false);
    double end = seconds_of(CLOCK_MONOTONIC);
    give();
    waited_ns += (long long)((end - start) * 1e9);
}

static void *look_up_when_asked(void *unused)
{
    while (sem_wait(&asked) == 0 && !done) {
        lookup();
        sem_post(&answered);
    }
    queued_ns += (long long)(seconds_queued() * 1e9);
    return unused;
}

KEEP void rebuild(double seconds)
{
    take(true);
    sem_post(&asked);
    BURN(seconds);
    give();
    sem_wait(&answered);
}

KEEP void flush(int microseconds)
{
    long long before = waited_ns;
    take(true);
    sem_post(&asked);
    usleep((useconds_t)microseconds);
    give();
    sem_wait(&answered);
    static double caused;
    caused += (double)(waited_ns - before) / 1e9;
    if (!microseconds)
        printf("flush %f\n", caused);
}

/* Holds the same lock for as long, while nobody wants it.  */
KEEP void audit(void)
{
    take(true);
    BURN(0.01);
    give();
}

KEEP void tidy(void)
{
    BURN(0.01);
}

/* Take the lock, and return once the other thread waits for it, as glibc's first word tells.  */
KEEP void begin_update(void)
{
    take(true);
    sem_post(&asked);
    while (*(_Atomic int *)mutex != 2)
        usleep(1);
}

/* Some tens of microseconds with the lock, and three times as many without.  */
KEEP void update(void)
{
    for (int i = 0; i < 60000; i++)
        FENCE();
    give();
}

KEEP void prepare(void)
{
    for (int i = 0; i < 180000; i++)
        FENCE();
}

static void choose_mutex(int type, int robustness, int protocol)
{
    pthread_mutexattr_t attributes;
    CHECK(pthread_mutexattr_init(&attributes) == 0);
    CHECK(pthread_mutexattr_settype(&attributes, type) == 0);
    CHECK(pthread_mutexattr_setrobust(&attributes, robustness) == 0);
    CHECK(pthread_mutexattr_setprotocol(&attributes, protocol) == 0);
    CHECK(pthread_mutex_init(mutex, &attributes) == 0);
}

/* A million locks, of which some hundreds are contended, and then one more.  */
static void use_many(pthread_mutex_t *locks)
{
    for (long i = 0; i < MANY; i++) {
        mutex = &locks[i];
        if (i % (MANY / 250) == 0) {
            flush(5000);
        } else {
            take(true);
            give();
        }
    }
    flush(0);
}

KEEP void find_late(void)
{
    CHECK(pthread_mutex_lock(&table_lock) == 0 && pthread_mutex_unlock(&table_lock) == 0);
}

static void *come_late(void *unused)
{
    find_late();
    return unused;
}

KEEP void hold_late(void)
{
    pthread_t thread;
    pthread_mutex_lock(&table_lock);
    CHECK(pthread_create(&thread, NULL, come_late, NULL) == 0);
    usleep(300000);
    pthread_mutex_unlock(&table_lock);
    pthread_join(thread, NULL);
}

/* Wait as for a mutex, on memory that goes away meanwhile.  */
KEEP void *wait_on_unmapped(void *word)
{
    double start = seconds_of(CLOCK_MONOTONIC);
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, 2, &(struct timespec){0, 600000000});
    waited_ns += (long long)((seconds_of(CLOCK_MONOTONIC) - start) * 1e9);
    queued_ns += (long long)(seconds_queued() * 1e9);
    return NULL;
}

static void unmap_under_waiter(void)
{
    pthread_t thread;
    int *word = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *word = 2;
    printf("address %lu\n", (unsigned long)word);
    CHECK(pthread_create(&thread, NULL, wait_on_unmapped, word) == 0);
    usleep(300000);
    CHECK(mprotect(word, 4096, PROT_NONE) == 0);
    pthread_join(thread, NULL);
}

static pthread_barrier_t barrier;

static void initialise(void)
{
    usleep(60000);
}

/* Two threads wait for each other in every way that is no lock.  The second round of a barrier for
   two expects the same value as a locked mutex.  */
static void *meet(void *index)
{
    static pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER;
    static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, initialise);
    for (int round = 0; round < 3; round++) {
        usleep(index ? 60000 : 0);
        pthread_barrier_wait(&barrier);
    }
    if (index) {
        usleep(60000);
        sem_post(&asked);
        /* Without the mutex, which the other thread might else have to wait for.  */
        while (!done) {
            usleep(60000);
            pthread_cond_signal(&changed);
        }
    } else {
        sem_wait(&asked);
        pthread_mutex_lock(&guard);
        pthread_cond_wait(&changed, &guard);
        pthread_mutex_unlock(&guard);
        done = true;
    }
    return NULL;
}

static void contend(int argc, char **argv)
{
    double start = seconds_of(CLOCK_MONOTONIC);
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, look_up_when_asked, NULL) == 0);
    if (MODE("array") || MODE("scattered")) {
        use_many(MODE("array") ? buckets : calloc(MANY, sizeof(pthread_mutex_t)));
        hold_late();
    } else if (MODE("brief")) {
        FOR_SECONDS(1)
        {
            prepare();
            begin_update();
            update();
            sem_wait(&answered);
        }
    } else if (MODE("two")) {
        for (int i = 0; i < 4; i++) {
            rebuild(0.05);
            flush(100000);
        }
        flush(0);
    } else if (MODE("phases")) {
        flush(400000);
        usleep(400000);
        printf("between %f\n", seconds_of(CLOCK_MONOTONIC) - start - 0.1);
        rebuild(0.2);
    } else {
        for (int i = 0; i < 4; i++) {
            rebuild(0.05);
            tidy();
            audit();
        }
    }
    done = true;
    sem_post(&asked);
    pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
    sem_init(&asked, 0, 0);
    sem_init(&answered, 0, 0);
    pthread_barrier_init(&barrier, NULL, 2);
    way = MODE("timed")          ? TIMED
          : MODE("reader_waits") ? READER_WAITS
          : MODE("writer_waits") ? WRITER_WAITS
          : MODE("reader_holds") ? READER_HOLDS
          : MODE("futex")        ? FUTEX
          : MODE("stream")       ? STREAM
                                 : MUTEX;
    if (MODE("member"))
        mutex = &cache.shards[2].mutex;
    if (MODE("heap"))
        mutex = malloc(sizeof(pthread_mutex_t));
    choose_mutex(MODE("recursive")  ? PTHREAD_MUTEX_RECURSIVE
                 : MODE("checking") ? PTHREAD_MUTEX_ERRORCHECK
                                    : PTHREAD_MUTEX_NORMAL,
                 MODE("robust") ? PTHREAD_MUTEX_ROBUST : PTHREAD_MUTEX_STALLED,
                 MODE("inheriting") ? PTHREAD_PRIO_INHERIT : PTHREAD_PRIO_NONE);
    if (MODE("events"))
        run_threads(2, meet);
    else if (MODE("unmapped"))
        unmap_under_waiter();
    else
        contend(argc, argv);
    printf("waited %f\nqueued %f\nholder_queued %f\nmutex %lu\noffset %ld\n",
           (double)waited_ns / 1e9, (double)queued_ns / 1e9, seconds_queued(), (unsigned long)mutex,
           (long)((char *)&cache.shards[2].mutex - (char *)&cache));
    return 0;
}
