/* Usage: app MODE.

   - bursts ROUNDS [WORK]: each round has 20 sleeps of 50 us and one of 3 ms, with WORK steps after
     each.  Prints for each kind the time that it took, and how much of that the thread was blocked.
   - snapshot: a new thread sleeps in `during` while main is stuck in a snapshot, and then in
     `after`.  Prints how long each took.
   - variable: sleep in a frame of variable size.  */
#include "workload.h"

#include <fcntl.h>
#include <mcountmt.h>
#include <poll.h>
#include <stdatomic.h>

struct times {
    double elapsed, blocked;
};

static int statistics;
static long steps;
static atomic_int has_dumped;

static UNPROFILED struct times times_now(void)
{
    char line[128] = "";
    double ready_ns = 0;
    CHECK(pread(statistics, line, sizeof line - 1, 0) > 0 &&
          sscanf(line, "%*f %lf", &ready_ns) == 1);
    double now = seconds_of(CLOCK_MONOTONIC);
    return (struct times){now, now - THREAD_CPU() - ready_ns * 1e-9};
}

KEEP static void work(void)
{
    for (long i = 0; i < steps; i++)
        FENCE();
}

KEEP static void wait_short(void)
{
    CHECK(usleep(50) == 0);
}

KEEP static void wait_long(void)
{
    CHECK(usleep(3000) == 0);
}

KEEP static void repeat(void (*wait)(void), int count, struct times *sum)
{
    struct times start = times_now();
    while (count--) {
        wait();
        work();
    }
    struct times end = times_now();
    sum->elapsed += end.elapsed - start.elapsed;
    sum->blocked += end.blocked - start.blocked;
}

KEEP static void during(void)
{
    CHECK(usleep(400000) == 0);
}

KEEP static void after(void)
{
    CHECK(usleep(200000) == 0);
}

static void *sleep_twice(void *unused)
{
    double start = seconds_of(CLOCK_MONOTONIC);
    during();
    printf("during %f\n", seconds_of(CLOCK_MONOTONIC) - start);
    printf("stuck %d\n", !has_dumped);
    static char bytes[1 << 16];
    CHECK(read(STDIN_FILENO, bytes, sizeof bytes) > 0);
    start = seconds_of(CLOCK_MONOTONIC);
    after();
    printf("after %f\n", seconds_of(CLOCK_MONOTONIC) - start);
    return unused;
}

/* The runtime writes only to the standard error that it began with, so begin again with a full
 * pipe.
 */
static void restart_with_full_pipe(char *program)
{
    static const char page[4096];
    int ends[2];
    CHECK(pipe2(ends, O_NONBLOCK) == 0);
    while (write(ends[1], page, sizeof page) > 0)
        continue;
    CHECK(fcntl(ends[1], F_SETFL, 0) == 0 && dup2(ends[0], STDIN_FILENO) >= 0);
    CHECK(dup2(ends[1], STDERR_FILENO) >= 0);
    execl(program, program, "stuck", NULL);
    _exit(99);
}

/* The snapshot fails, and its message waits for room in the pipe, as if for a slow disk.  */
static void snapshot_slowly(void)
{
    pthread_t sleeper;
    CHECK(pthread_create(&sleeper, NULL, sleep_twice, NULL) == 0);
    mcountmt_dump("/dev/null/gmon.out");
    has_dumped = 1;
    CHECK(pthread_join(sleeper, NULL) == 0);
}

KEEP static void variable(int size)
{
    char room[size];
    __asm__ volatile("" : : "r"(room) : "memory");
    CHECK(poll(NULL, 0, 300) == 0);
}

int main(int argc, char **argv)
{
    if (MODE("snapshot"))
        restart_with_full_pipe(argv[0]);
    else if (MODE("stuck"))
        snapshot_slowly();
    else if (MODE("variable"))
        variable(argc);
    if (!MODE("bursts"))
        return 0;
    statistics = open("/proc/self/schedstat", O_RDONLY);
    steps = NUMBER(3, 0);
    struct times shorts = {0}, longs = {0};
    for (long round = 0; round < NUMBER(2, 0); round++) {
        repeat(wait_short, 20, &shorts);
        repeat(wait_long, 1, &longs);
    }
    printf("wait_short %f\nwait_short_blocked %f\nwait_long %f\nwait_long_blocked %f\n",
           shorts.elapsed, shorts.blocked, longs.elapsed, longs.blocked);
    return 0;
}
