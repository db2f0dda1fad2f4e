/* Usage: app live|serial THREADS.  Threads that make ten calls each, all alive at once or one after
   another.  Prints what the process holds at the fullest moment, and at the end.  */
#include "workload.h"

static pthread_barrier_t gathered;

KEEP void leaf(void)
{
    FENCE();
}

KEEP void *visit(void *barrier)
{
    for (int i = 0; i < 10; i++)
        leaf();
    if (barrier != NULL) {
        pthread_barrier_wait(barrier);
        pthread_barrier_wait(barrier);
    }
    return NULL;
}

/* Over the lines of PATH that start with KEY: their number, or the sum of their values.  */
static long scan(const char *path, const char *key, int sum)
{
    FILE *file = fopen(path, "r");
    CHECK(file != NULL);
    long total = 0;
    for (char line[256]; fgets(line, sizeof line, file) != NULL;)
        if (strncmp(line, key, strlen(key)) == 0)
            total += sum ? strtol(line + strlen(key), NULL, 10) : 1;
    fclose(file);
    return total;
}

static void print_holdings(const char *moment)
{
    printf("%s_kib %ld\n", moment, scan("/proc/self/smaps_rollup", "Rss:", 1));
    printf("%s_mappings %ld\n", moment, scan("/proc/self/maps", "", 0));
    printf("%s_timers %ld\n", moment, scan("/proc/self/timers", "ID:", 0));
}

static void gather(long count)
{
    pthread_t *threads = calloc((size_t)count, sizeof *threads);
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 1 << 18);
    pthread_barrier_init(&gathered, NULL, (unsigned)count + 1);
    for (long i = 0; i < count; i++)
        CHECK(pthread_create(&threads[i], &small, visit, &gathered) == 0);
    pthread_barrier_wait(&gathered);
    print_holdings("full");
    pthread_barrier_wait(&gathered);
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    free(threads);
}

int main(int argc, char **argv)
{
    long count = NUMBER(2, 100);
    if (MODE("live"))
        gather(count);
    else
        for (long i = 0; i < count; i++)
            run_threads(1, visit);
    print_holdings("end");
    return 0;
}
