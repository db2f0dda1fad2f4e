/* The app.c of the manual's examples.  load copies memory on one thread, solve is shared unevenly
   among OpenMP's, and rebuild holds a lock that lookup wants.  */
#include <pthread.h>
#include <string.h>
#include <time.h>

#ifndef STEPS
#define STEPS 10
#endif

/* A costly loop stays on one line, which then has all its time.  */
// clang-format off
static char from[1 << 22], to[sizeof from];
static volatile size_t size = sizeof from;
static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

__attribute__((noinline)) void load(void)
{
    for (double end = cpu_seconds() + 0.15; cpu_seconds() < end; size += to[size / 2])
        memcpy(to, from, size);
}

__attribute__((noinline)) void step(double seconds)
{
    for (double end = cpu_seconds() + seconds; cpu_seconds() < end;)
        for (volatile int i = 0; i < 200000; i++) continue; /* costliest */
}

__attribute__((noinline)) void solve(void)
{
#pragma omp parallel for num_threads(2) schedule(static, 1)
    for (int half = 0; half < 2; half++)
        for (int i = 0; i < STEPS; i++)
            step(half ? 0.04 : 0.005);
}

__attribute__((noinline)) void *lookup(void *result)
{
    pthread_mutex_lock(&table_lock);
    pthread_mutex_unlock(&table_lock);
    return result;
}

__attribute__((noinline)) void rebuild(void)
{
    pthread_t reader;
    pthread_mutex_lock(&table_lock);
    pthread_create(&reader, NULL, lookup, NULL);
    step(0.1);
    pthread_mutex_unlock(&table_lock);
    pthread_join(reader, NULL);
}

int main(void)
{
    load();
    solve();
    rebuild();
    return 0;
}
