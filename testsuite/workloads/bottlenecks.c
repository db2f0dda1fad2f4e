/* Usage: app KIND [cured] [STEPS].  Two threads or ranks with one bottleneck, or the same work
   without it.  Prints the elapsed seconds, and those that the bottleneck kept one thread from work.
   The kinds openmp and regions need -fopenmp, and mpi needs -DWITH_MPI.  The kinds producer and
   consumer are the two sides of a shell's pipe.  */
#include "workload.h"

#include <semaphore.h>
#include <stdbool.h>
#ifdef _OPENMP
#include <omp.h>
#endif
#ifdef WITH_MPI
#include <mpi.h>
#endif

#define NOW() seconds_of(CLOCK_MONOTONIC)
#define UNIT 0.02

static bool cured;
static long steps;
static double lost, at_most, starts[2], marks[2];
static pthread_barrier_t barrier;
static sem_t ready_items;
static bool uses_pipe;
static int ends[2] = {STDIN_FILENO, STDOUT_FILENO};
static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;

#define WORK(name)                                                                                 \
    KEEP void name(double seconds)                                                                 \
    {                                                                                              \
        FOR_SECONDS(seconds) for (int i = 0; i < 20000; i++) FENCE();                              \
    }
WORK(load)
WORK(crunch)
WORK(relax)
WORK(rebuild)
WORK(parse)
WORK(consume)

/* The time that one thread worked on after the other had finished is lost for certain.  So may be
   the time that one worked before the other had begun.  */
static void note_gap(void)
{
    int last = marks[1] > marks[0], later = starts[1] > starts[0];
    lost += marks[last] - (marks[!last] > starts[last] ? marks[!last] : starts[last]);
    at_most += marks[last] - marks[!last] + starts[later] - starts[!later];
}

KEEP void *logger(void *unused)
{
    for (;;)
        usleep(50000);
    return unused;
}

KEEP void *after_load(void *unused)
{
    crunch((double)steps * UNIT * (cured ? 2 : 1));
    FENCE();
    return unused;
}

static void serial(void)
{
    double start = NOW();
    if (!cured)
        load((double)steps * UNIT * 2);
    lost = NOW() - start;
    run_threads(2, after_load);
}

/* The threads take turns to be the slow one, so their totals are equal.  */
static void relax_share(long index, long step)
{
    starts[index] = NOW();
    relax(UNIT * (cured ? 1.5 : index == step % 2 ? 2.5 : 0.5));
    marks[index] = NOW();
}

KEEP void *rotate(void *index)
{
    for (long step = 0; step < steps; step++) {
        relax_share((long)index, step);
        if (pthread_barrier_wait(&barrier))
            note_gap();
        pthread_barrier_wait(&barrier);
    }
    return NULL;
}

/* In each step, one thread asks for the lock just after the other has taken it.  */
KEEP void *contend(void *index)
{
    for (long step = 0; step < steps; step++) {
        bool is_first = (long)index == step % 2;
        if (is_first && !cured)
            pthread_mutex_lock(&table_lock);
        pthread_barrier_wait(&barrier);
        if (!is_first && !cured) {
            double asked = NOW();
            pthread_mutex_lock(&table_lock);
            lost += marks[0] > asked ? marks[0] - asked : 0;
            at_most += NOW() - asked;
            pthread_mutex_unlock(&table_lock);
        } else {
            rebuild(UNIT * (cured ? 1 : 2));
        }
        if (is_first && !cured) {
            marks[0] = NOW();
            pthread_mutex_unlock(&table_lock);
        }
        pthread_barrier_wait(&barrier);
    }
    return NULL;
}

KEEP void fetch(void)
{
    double start = NOW();
    usleep((useconds_t)(UNIT * 1e6));
    pthread_mutex_lock(&table_lock);
    lost += NOW() - start;
    pthread_mutex_unlock(&table_lock);
}

KEEP void *fetch_and_crunch(void *unused)
{
    for (long step = 0; step < steps; step++) {
        if (!cured)
            fetch();
        crunch(UNIT);
    }
    return unused;
}

KEEP void producer(void)
{
    for (long step = 0; step < 2 * steps; step++) {
        parse(UNIT * (cured ? 0.625 : 1));
        CHECK(uses_pipe ? write(ends[1], "\n", 1) == 1 : sem_post(&ready_items) == 0);
    }
}

KEEP void consumer(void)
{
    for (long step = 0; step < 2 * steps; step++) {
        char item;
        CHECK(uses_pipe ? read(ends[0], &item, 1) == 1 : sem_wait(&ready_items) == 0);
        consume(UNIT * (cured ? 0.625 : 0.25));
    }
}

KEEP void *stage(void *index)
{
    (index ? consumer : producer)();
    FENCE();
    return NULL;
}

KEEP void tiny(void)
{
    FENCE();
}

KEEP UNPROFILED void tiny_unprofiled(void)
{
    FENCE();
}

static void call_often(void)
{
    void (*function)(void) = cured ? tiny_unprofiled : tiny;
    for (long call = 0; call < steps * 5000000; call++)
        function();
}

/* Something else, which is not profiled, must use the CPUs too for this to starve.  */
KEEP void *plain(void *unused)
{
    crunch((double)steps * UNIT);
    FENCE();
    return unused;
}

#ifdef _OPENMP
static void openmp(void)
{
    for (long step = 0; step < steps; step++) {
#pragma omp parallel num_threads(2) /* the uneven region */
        relax_share(omp_get_thread_num(), step);
        note_gap();
    }
}

/* Serial code and even regions take turns, each far shorter than a sampling period.  */
static void regions(void)
{
    for (long step = 0; step < steps * 40; step++) {
        double start = NOW();
        if (!cured)
            load(UNIT / 30);
        lost += NOW() - start;
#pragma omp parallel num_threads(2)
        {
            crunch(UNIT / (cured ? 20 : 30));
            FENCE();
        }
    }
}
#endif

#ifdef WITH_MPI
KEEP void exchange(void)
{
    double start = NOW();
    MPI_Barrier(MPI_COMM_WORLD);
    lost += NOW() - start;
}

/* A slow operator, which is the user's work though MPI calls it.  */
KEEP void combine(void *in, void *out, int *count, MPI_Datatype *type)
{
    (void)in, (void)out, (void)count, (void)type;
    crunch((double)steps * UNIT);
    FENCE();
}

static bool ranks(bool reduces)
{
    int rank, sum;
    MPI_Op operation;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Op_create(combine, 1, &operation);
    if (reduces)
        MPI_Reduce(&rank, &sum, 1, MPI_INT, operation, 0, MPI_COMM_WORLD);
    for (long step = 0; step < steps && !reduces; step++) {
        relax_share(rank, step);
        exchange();
    }
    double own = lost;
    MPI_Reduce(&own, &lost, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    MPI_Finalize();
    return rank == 0;
}
#endif

int main(int argc, char **argv)
{
    pthread_t service;
    double start = NOW();
    cured = argc > 2 && strcmp(argv[2], "cured") == 0;
    steps = NUMBER(2 + cured, 10);
    CHECK(pthread_barrier_init(&barrier, NULL, 2) == 0 && sem_init(&ready_items, 0, 0) == 0);
    CHECK(pthread_create(&service, NULL, logger, NULL) == 0);
    uses_pipe = MODE("pipe") || MODE("producer") || MODE("consumer");
    CHECK(!MODE("pipe") || pipe(ends) == 0);
    if (MODE("producer") || MODE("consumer")) {
        stage((void *)(long)MODE("consumer"));
        return 0;
    }
    if (MODE("serial"))
        serial();
    else if (MODE("calls"))
        call_often();
#ifdef _OPENMP
    else if (MODE("openmp"))
        openmp();
    else if (MODE("regions"))
        regions();
#endif
#ifdef WITH_MPI
    else if (MODE("mpi") || MODE("reduce")) {
        if (!ranks(MODE("reduce")))
            return 0;
    }
#endif
    else
        run_threads(2, MODE("imbalance")            ? rotate
                       : MODE("lock")               ? contend
                       : MODE("blocked")            ? fetch_and_crunch
                       : MODE("stage") || uses_pipe ? stage
                                                    : plain);
    printf("elapsed %f\nlost %f\nat_most %f\n", NOW() - start, lost, at_most);
    return 0;
}
