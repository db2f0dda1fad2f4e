/* Usage: app threads|locked|openmp [SCALE [NAME]].  Three threads do one, two and six units of
   work, SCALE times over, and print the CPU time that it took.  NAME names the slowest.  */
#include "workload.h"

#include <omp.h>

enum {
    THREADS = 3,
    TICKS = 1000
};

static const double units[THREADS] = {0.04, 0.08, 0.24};
static long scale;
static const char *slow_name;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t barrier;

KEEP void tick(void)
{
    FENCE(); /* </script><script>document.title = "run"</script><!-- */
}

KEEP void crunch(double seconds)
{
    BURN(seconds); /* the costly line */
}

KEEP void descend(int depth, double seconds)
{
    if (depth > 0)
        descend(depth - 1, seconds);
    else
        crunch(seconds);
    FENCE();
}

KEEP void steady(void)
{
    BURN(0.04);
}

KEEP void share(long index)
{
    char name[16];
    snprintf(name, sizeof name, "w%d", (int)index);
    pthread_setname_np(pthread_self(), index == THREADS - 1 && slow_name ? slow_name : name);
    for (long i = 0; i < TICKS * scale; i++)
        tick();
    steady();
    double start = THREAD_CPU();
    descend(2, units[index] * (double)scale);
    printf("%s %f\n", name, THREAD_CPU() - start);
}

KEEP void *worker(void *index)
{
    share((long)index);
    FENCE();
    return NULL;
}

/* The first thread sleeps with the mutex held; the others print how long they queued for it.  */
KEEP void *contender(void *index)
{
    if (!index)
        pthread_mutex_lock(&mutex);
    pthread_barrier_wait(&barrier);
    double start = seconds_of(CLOCK_MONOTONIC);
    if (index)
        pthread_mutex_lock(&mutex);
    else
        usleep(400000);
    printf("w%ld %f\n", (long)index, seconds_of(CLOCK_MONOTONIC) - start);
    pthread_mutex_unlock(&mutex);
    return NULL;
}

/* Each thread also prints how long it stood at the barrier.  */
KEEP void team(void)
{
#pragma omp parallel num_threads(THREADS)
    {
        share(omp_get_thread_num());
        double start = seconds_of(CLOCK_MONOTONIC);
#pragma omp barrier
        printf("barrier%d %f\n", omp_get_thread_num(), seconds_of(CLOCK_MONOTONIC) - start);
    }
}

int main(int argc, char **argv)
{
    scale = NUMBER(2, 1);
    slow_name = argc > 3 ? argv[3] : NULL;
    CHECK(pthread_barrier_init(&barrier, NULL, THREADS) == 0);
    if (MODE("openmp"))
        team();
    else
        run_threads(THREADS, MODE("locked") ? contender : worker);
    return 0;
}
