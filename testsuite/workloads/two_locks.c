/* The main thread holds one lock and then another, and a second thread waits for each in turn.
   Prints when the later wait began and ended, in seconds since the start.  */
#include "workload.h"

static pthread_mutex_t early_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t late_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t taken;
static double start;

KEEP void rebuild(void)
{
    pthread_mutex_lock(&early_lock);
    pthread_barrier_wait(&taken);
    BURN(0.2);
    pthread_mutex_unlock(&early_lock);
    FENCE();
}

KEEP void flush(void)
{
    pthread_mutex_lock(&late_lock);
    pthread_barrier_wait(&taken);
    BURN(0.4); /* the late holder's line */
    pthread_mutex_unlock(&late_lock);
    FENCE();
}

KEEP void look_up(void)
{
    pthread_barrier_wait(&taken);
    pthread_mutex_lock(&early_lock);
    pthread_mutex_unlock(&early_lock);
    FENCE();
}

KEEP void append(void)
{
    pthread_barrier_wait(&taken);
    double began = seconds_of(CLOCK_MONOTONIC) - start;
    pthread_mutex_lock(&late_lock);
    pthread_mutex_unlock(&late_lock);
    printf("began %f\nended %f\n", began, seconds_of(CLOCK_MONOTONIC) - start);
    FENCE();
}

static void *client(void *unused)
{
    look_up();
    append();
    return unused;
}

int main(void)
{
    pthread_t thread;
    start = seconds_of(CLOCK_MONOTONIC);
    CHECK(pthread_barrier_init(&taken, NULL, 2) == 0);
    CHECK(pthread_create(&thread, NULL, client, NULL) == 0);
    rebuild();
    flush();
    CHECK(pthread_join(thread, NULL) == 0);
    return 0;
}
