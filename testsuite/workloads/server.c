/* For each line of standard input, call serve 1000 times and answer with a line.  A second thread
   keeps making calls, so that every profile written differs from the last.  */
#include "workload.h"

KEEP void serve(void)
{
    FENCE();
}

KEEP void heartbeat(void)
{
    usleep(100);
}

static void *beat(void *unused)
{
    for (;;)
        heartbeat();
    return unused;
}

int main(void)
{
    pthread_create(&(pthread_t){0}, NULL, beat, NULL);
    for (char line[16]; fgets(line, sizeof line, stdin) != NULL;) {
        for (int i = 0; i < 1000; i++)
            serve();
        dprintf(STDOUT_FILENO, "served\n");
    }
    CHECK(!ferror(stdin));
    return 0;
}
