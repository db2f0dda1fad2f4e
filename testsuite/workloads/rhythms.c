/* Usage: app MODE [NUMBERS].  Programs whose rhythm misleads a sampler on the kernel's tick, and
   some whose rhythm does not.  Each divides its time between `first` and `second`.  It prints the
   true share of `first` in the two, and how often the main thread was preempted.

   - sleep PERIOD_US CYCLES: a control loop, with two equal halves after each absolute sleep
   - timerfd PERIOD_US CYCLES: the same as an event loop
   - spin ROUNDS: twice as many threads as CPUs, that work and then spin at a barrier
   - ranks ROUNDS: the same with MPI's ranks and barrier, if built with -DWITH_MPI
   - bursts ROUNDS: forty small requests at random times, then one batch
   - kernel ROUNDS: short system calls between stretches of work
   - random ROUNDS: equal halves between sleeps of random length
   - crowd ROUNDS: twice as many threads as CPUs, each on its own  */
#include "workload.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>

#ifdef WITH_MPI
#include <mpi.h>
#endif

enum {
    CALIBRATION_STEPS = 3000000,
    THREADS = 4,
    REQUESTS = 40
};

#define STEPS(count)                                                                               \
    for (unsigned long x = 1, left = (count); left--; x = x * 3 + 1)                               \
    __asm__ volatile("" : "+r"(x))

static long steps_per_ms;
static long rounds;
static atomic_long arrived;
static _Atomic uint64_t first_ns, both_ns;

/* Aligned, so that all three loops run equally fast.  */
KEEP __attribute__((aligned(64))) void calibrate(long steps, long until)
{
    STEPS(steps);
    while (arrived < until)
        continue;
}

KEEP __attribute__((aligned(64))) void first(long steps, long until)
{
    STEPS(steps);
    while (arrived < until)
        continue;
}

KEEP __attribute__((aligned(64))) void second(long steps, long until)
{
    STEPS(steps);
    static char bytes[16 << 10];
    for (int i = 0; until < 0 && i < 4; i++)
        CHECK(syscall(SYS_getrandom, bytes, sizeof bytes, 0) > 0);
#ifdef WITH_MPI
    if (until)
        MPI_Barrier(MPI_COMM_WORLD);
    FENCE();
#else
    while (arrived < until)
        continue;
#endif
}

static void halves(void)
{
    first(steps_per_ms * 3 / 10, 0);
    second(steps_per_ms * 3 / 10, 0);
}

static void control_loop(long period_us)
{
    struct timespec next;
    clock_gettime(CLOCK_MONOTONIC, &next);
    for (long i = 0; i < rounds; i++) {
        next.tv_nsec += period_us * 1000;
        next.tv_sec += next.tv_nsec / 1000000000;
        next.tv_nsec %= 1000000000;
        CHECK(clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &next, NULL) == 0);
        halves();
    }
}

static void event_loop(long period_us)
{
    int timer = timerfd_create(CLOCK_MONOTONIC, 0);
    int events = epoll_create1(0);
    struct epoll_event event = {.events = EPOLLIN};
    struct timespec period = {.tv_nsec = period_us * 1000};
    CHECK(epoll_ctl(events, EPOLL_CTL_ADD, timer, &event) == 0);
    CHECK(timerfd_settime(timer, 0, &(struct itimerspec){period, period}, NULL) == 0);
    for (long i = 0; i < rounds; i++) {
        uint64_t expiries;
        CHECK(epoll_wait(events, &event, 1, -1) == 1);
        CHECK(read(timer, &expiries, sizeof expiries) == sizeof expiries);
        halves();
    }
}

static void account(double first_seconds, double both_seconds)
{
    first_ns += (uint64_t)(first_seconds * 1e9);
    both_ns += (uint64_t)(both_seconds * 1e9);
}

/* Reading the CPU clock would end a turn off the tick, so `first` is timed by those of its calls
   that were not preempted.  */
static void *spinner(void *unused)
{
    double least = 1;
    double start = THREAD_CPU();
    double sum = 0;
    long whole = 0;
    for (long i = 1; i <= rounds; i++) {
        double before = seconds_of(CLOCK_MONOTONIC);
        first(steps_per_ms, 0);
        double took = seconds_of(CLOCK_MONOTONIC) - before;
        least = took < least ? took : least;
        if (took < 2 * least + 1e-4 && took < 3e-3) {
            sum += took;
            whole++;
        }
        arrived++;
        second(0, THREADS * i);
    }
    CHECK(whole > 0);
    account(sum / (double)whole * (double)rounds, THREAD_CPU() - start);
    return unused;
}

static void *loner(void *unused)
{
    for (long i = 0; i < rounds; i++)
        halves();
    return unused;
}

static void crowd_two_cpus(void *(*routine)(void *))
{
    cpu_set_t cpus;
    CHECK(sched_getaffinity(0, sizeof cpus, &cpus) == 0);
    for (int cpu = 0; CPU_COUNT(&cpus) > THREADS / 2; cpu++)
        CPU_CLR(cpu, &cpus);
    CHECK(sched_setaffinity(0, sizeof cpus, &cpus) == 0);
    run_threads(THREADS, routine);
}

static void nap(void)
{
    usleep((useconds_t)(random() % 2000));
}

static void bursts(void)
{
    for (long i = 0; i < rounds * (REQUESTS + 1); i++) {
        nap();
        int is_batch = i % (REQUESTS + 1) == REQUESTS;
        double start = THREAD_CPU();
        is_batch ? second(steps_per_ms * 4, 0) : first(steps_per_ms / 10, 0);
        double took = THREAD_CPU() - start;
        account(is_batch ? 0 : took, took);
    }
}

#ifdef WITH_MPI
static void run_ranks(void)
{
    int rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    spinner(NULL);
    uint64_t own[] = {first_ns, both_ns}, sums[2];
    MPI_Reduce(own, sums, 2, MPI_UINT64_T, MPI_SUM, 0, MPI_COMM_WORLD);
    MPI_Finalize();
    if (rank != 0)
        exit(0);
    first_ns = sums[0];
    both_ns = sums[1];
}
#endif

static void call_kernel(void)
{
    for (long i = 0; i < rounds; i++) {
        double start = THREAD_CPU();
        first(steps_per_ms / 5, 0);
        double middle = THREAD_CPU();
        second(0, -1);
        account(middle - start, THREAD_CPU() - start);
    }
}

int main(int argc, char **argv)
{
    double start = THREAD_CPU();
    calibrate(CALIBRATION_STEPS, 0);
    steps_per_ms = (long)(CALIBRATION_STEPS * 1e-3 / (THREAD_CPU() - start));
    rounds = NUMBER(argc - 1, 0);
    srandom((unsigned)getpid());
#ifdef WITH_MPI
    if (MODE("ranks"))
        run_ranks();
#endif
    if (MODE("sleep"))
        control_loop(NUMBER(2, 0));
    else if (MODE("timerfd"))
        event_loop(NUMBER(2, 0));
    else if (MODE("spin"))
        crowd_two_cpus(spinner);
    else if (MODE("crowd"))
        crowd_two_cpus(loner);
    else if (MODE("kernel"))
        call_kernel();
    else if (MODE("bursts"))
        bursts();
    for (long i = 0; MODE("random") && i < rounds; i++) {
        nap();
        halves();
    }
    printf("share %f\n", both_ns ? (double)first_ns / (double)both_ns : 0.5);
    struct rusage usage;
    CHECK(getrusage(RUSAGE_THREAD, &usage) == 0);
    printf("preemptions %ld\n", usage.ru_nivcsw);
    return 0;
}
