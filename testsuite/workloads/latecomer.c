/* Usage: app MODE.  Call job and end with status 0.  A new file in the current directory, which can
   only be the profile, sets off something that would end the process in another way.  */
#include "workload.h"

#include <fcntl.h>
#include <sys/inotify.h>

static int events;
static int *volatile nowhere;

KEEP void job(void)
{
    FENCE();
}

static void fail(int number)
{
    _exit(number);
}

static void *end_on_event(void *crashes)
{
    char event[4096];
    CHECK(read(events, event, sizeof event) > 0);
    if (crashes)
        *nowhere = 1;
    _exit(1);
}

int main(int argc, char **argv)
{
    job();
    events = inotify_init();
    CHECK(inotify_add_watch(events, ".", IN_CREATE) >= 0);
    if (MODE("signal") || MODE("handler")) {
        signal(SIGIO, MODE("handler") ? fail : SIG_DFL);
        CHECK(fcntl(events, F_SETOWN, getpid()) == 0 && fcntl(events, F_SETFL, O_ASYNC) == 0);
        _exit(0);
    }
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, end_on_event, MODE("crash") ? &events : NULL) == 0);
    return 0;
}
