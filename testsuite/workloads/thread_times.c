/* Usage: app long|masked|short.  Threads use CPU time in known functions, and print how much.  */
#include "workload.h"

static double brief_seconds, longer_seconds;

KEEP void crunch(double seconds)
{
    BURN(seconds);
}

static void *long_thread(void *index)
{
    char name[16];
    snprintf(name, sizeof name, "long%d", (int)(long)index);
    pthread_setname_np(pthread_self(), name);
    crunch(0.3 + 0.2 * (double)(long)index);
    printf("%s %f\n", name, THREAD_CPU());
    return NULL;
}

KEEP void *brief_task(void *unused)
{
    BURN(0.0003);
    brief_seconds += THREAD_CPU();
    return unused;
}

KEEP void *longer_task(void *unused)
{
    BURN(0.0007);
    longer_seconds += THREAD_CPU();
    return unused;
}

int main(int argc, char **argv)
{
    if (MODE("masked")) {
        sigset_t all;
        sigfillset(&all);
        pthread_sigmask(SIG_SETMASK, &all, NULL);
    }
    if (MODE("short")) {
        for (int i = 0; i < 3000; i++) {
            run_threads(1, brief_task);
            run_threads(1, longer_task);
        }
        printf("brief_task %f\nlonger_task %f\n", brief_seconds, longer_seconds);
    } else {
        run_threads(3, long_thread);
    }
    printf("process %f\n", PROCESS_CPU());
    return 0;
}
