/* Usage: app crowd|mixed|kernel|server|pinned.  Threads spend their time off the CPU, or in the
   kernel, in known ways.  Each prints what its own clocks saw.  */
#include "workload.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <semaphore.h>
#include <sys/resource.h>

static cpu_set_t allowed;

/* Run only on the allowed CPU that comes after SKIPPED others.  */
static void pin(long skipped)
{
    int cpu = 0;
    while (!CPU_ISSET(cpu, &allowed) || skipped--)
        CHECK(++cpu < CPU_SETSIZE);
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(cpu, &one);
    CHECK(sched_setaffinity(0, sizeof one, &one) == 0);
}

static double ready_seconds(void)
{
    double ns = 0;
    /* The whole name is in no string, so a test can change the runtime's.  */
    char path[64];
    snprintf(path, sizeof path, "/proc/thread-self/sched%s", "stat");
    FILE *file = fopen(path, "r");
    CHECK(file && fscanf(file, "%*d %lf", &ns) == 1 && fclose(file) == 0);
    return ns / 1e9;
}

KEEP void crunch(double seconds)
{
    BURN(seconds);
}

KEEP void nap(int microseconds)
{
    CHECK(usleep((useconds_t)microseconds) == 0);
}

static int naps;

static void *share_cpu(void *index)
{
    char name[16];
    snprintf(name, sizeof name, "t%ld", (long)index);
    pthread_setname_np(pthread_self(), name);
    double start = seconds_of(CLOCK_MONOTONIC), ready = ready_seconds();
    for (int i = 0; i < 4; i++) {
        crunch(0.05);
        if (naps)
            nap(100000);
    }
    printf("%s_elapsed %f\n%s_cpu %f\n%s_ready %f\n", name, seconds_of(CLOCK_MONOTONIC) - start,
           name, THREAD_CPU(), name, ready_seconds() - ready);
    return NULL;
}

KEEP void copy_zeros(void)
{
    static char block[1 << 20];
    int zeros = open("/dev/zero", O_RDONLY);
    FOR_SECONDS(0.3) CHECK(read(zeros, block, sizeof block) > 0);
}

static void print_usage(const char *name, int who)
{
    struct rusage usage;
    CHECK(getrusage(who, &usage) == 0);
    printf("%s_user %ld.%06ld\n%s_system %ld.%06ld\n", name, (long)usage.ru_utime.tv_sec,
           (long)usage.ru_utime.tv_usec, name, (long)usage.ru_stime.tv_sec,
           (long)usage.ru_stime.tv_usec);
}

static void *use_kernel(void *unused)
{
    pthread_setname_np(pthread_self(), "copier");
    copy_zeros();
    print_usage("copier", RUSAGE_THREAD);
    return unused;
}

static int requests[2], replies[2];
static sem_t jobs;
static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;

KEEP void await_request(void)
{
    CHECK(poll(&(struct pollfd){requests[0], POLLIN, 0}, 1, -1) == 1);
}

KEEP void await_job(void)
{
    sem_wait(&jobs);
}

KEEP void await_reply(void)
{
    char byte;
    CHECK(read(replies[0], &byte, 1) == 1);
}

KEEP void await_table(void)
{
    CHECK(pthread_mutex_lock(&table_lock) == 0);
}

static void *serve(void *index)
{
    static void (*const ways[])(void) = {await_request, await_request, await_job, await_reply,
                                         await_table};
    pthread_setname_np(pthread_self(), (long)index < 3 ? "idle" : "held up");
    ways[(long)index]();
    return NULL;
}

static void be_server(void)
{
    pthread_t threads[5];
    CHECK(pipe(requests) == 0 && pipe(replies) == 0 && sem_init(&jobs, 0, 0) == 0);
    pthread_mutex_lock(&table_lock);
    for (long i = 0; i < 5; i++)
        CHECK(pthread_create(&threads[i], NULL, serve, (void *)i) == 0);
    crunch(0.3);
    CHECK(write(requests[1], "", 1) == 1 && write(replies[1], "", 1) == 1);
    sem_post(&jobs);
    pthread_mutex_unlock(&table_lock);
    for (long i = 0; i < 5; i++)
        pthread_join(threads[i], NULL);
}

static void *take_second_cpu(void *unused)
{
    pin(1);
    return unused;
}

int main(int argc, char **argv)
{
    CHECK(sched_getaffinity(0, sizeof allowed, &allowed) == 0);
    if (MODE("crowd") || MODE("mixed")) {
        naps = MODE("mixed");
        pin(0);
        run_threads(3, share_cpu);
    } else if (MODE("kernel")) {
        run_threads(1, use_kernel);
        crunch(0.15);
        print_usage("process", RUSAGE_SELF);
    } else if (MODE("server")) {
        be_server();
    } else if (MODE("pinned")) {
        pin(0);
        run_threads(1, take_second_cpu);
    }
    return 0;
}
