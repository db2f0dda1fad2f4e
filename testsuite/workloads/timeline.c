/* Work at known times.  `NAME SECONDS` lines give moments on the profile's axis that lie well
   between two phases.  */
#include "workload.h"

#include <mcountmt.h>
#include <sys/wait.h>

static double zero, guard = 0.05;

static double now(void)
{
    return seconds_of(CLOCK_MONOTONIC);
}

static void rest(void)
{
    for (double until = now() + guard; now() < until;)
        usleep(10000);
}

/* Begin the axis.  However long that takes, the pauses between phases are longer.  */
static void begin(void)
{
    zero = now();
    mcountmt_reset();
    guard += now() - zero;
}

/* A slower run is thinned on a coarser grid, and so needs longer pauses.  */
static void mark(const char *name)
{
    guard += (now() - zero) / 20;
    rest();
    printf("%s %f\n", name, now() - zero);
    fflush(stdout);
    rest();
}

KEEP void *early(void *ms)
{
    BURN((double)(long)ms / 1000);
    return NULL;
}

KEEP void *middle(void *ms)
{
    BURN((double)(long)ms / 1000);
    return NULL;
}

KEEP void *late(void *ms)
{
    BURN((double)(long)ms / 1000);
    return NULL;
}

static void on_threads(void *(*routine)(void *), long ms, int count, int at_once)
{
    pthread_t threads[8];
    for (int done = 0; done < count; done += at_once) {
        for (int i = 0; i < at_once; i++)
            CHECK(pthread_create(&threads[i], NULL, routine, (void *)ms) == 0);
        for (int i = 0; i < at_once; i++)
            CHECK(pthread_join(threads[i], NULL) == 0);
    }
}

/* The second phase is a forked child's, and the third that child's after exec.  */
static void family(char *program)
{
    early((void *)200);
    mark("first");
    pid_t child = fork();
    if (child == 0) {
        middle((void *)200);
        mark("second");
        execl(program, program, "late", NULL);
        _exit(98);
    }
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void pauses(void)
{
    early((void *)200);
    mcountmt_stop();
    mark("first");
    middle((void *)100);
    mark("second");
    mcountmt_start();
    late((void *)200);
}

/* Change from one kind of work to another, which goes on until the test has seen enough.  */
static void serve(void)
{
    early((void *)200);
    mark("first");
    while (access("enough", F_OK) != 0) {
        late((void *)10);
        usleep(10000);
    }
}

int main(int argc, char **argv)
{
    if (MODE("late"))
        return late((void *)200) != NULL;
    if (MODE("reset"))
        late((void *)100);
    begin();
    if (MODE("family")) {
        family(argv[0]);
    } else if (MODE("pauses")) {
        pauses();
    } else if (MODE("serve")) {
        serve();
    } else if (MODE("churn")) {
        on_threads(early, 12, 60, 4);
        mark("first");
        on_threads(middle, 12, 60, 4);
        mark("second");
        on_threads(late, 12, 60, 4);
    } else {
        early((void *)200);
        mark("first");
        on_threads(middle, 100, 2, 2);
        mark("second");
        late((void *)200);
    }
    return 0;
}
