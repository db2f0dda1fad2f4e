/* Usage: app fork|busy|daemon|spawn|failed_exec [FORKS].  Calls before and after a new process.  */
#include "workload.h"

#include <spawn.h>
#include <sys/wait.h>

static char *const exit_7[] = {"/bin/sh", "-c", "exit 7", NULL};

#define DEFINE_PHASE(name)                                                                         \
    KEEP void name(int calls, double seconds)                                                      \
    {                                                                                              \
        if (calls > 1)                                                                             \
            name(calls - 1, seconds);                                                              \
        else                                                                                       \
            BURN(seconds);                                                                         \
        FENCE();                                                                                   \
    }

DEFINE_PHASE(warm_up)
DEFINE_PHASE(before)
DEFINE_PHASE(in_child)
DEFINE_PHASE(after)

KEEP void spin(void)
{
    FENCE();
}

static void *end_at_once(void *unused)
{
    spin();
    return unused;
}

/* Keeps the runtime starting and retiring threads, so that a fork may land in either.  */
static void *keep_busy(void *unused)
{
    for (;;) {
        for (int i = 0; i < 10000; i++)
            spin();
        run_threads(1, end_at_once);
    }
    return unused;
}

static void expect_7(pid_t child)
{
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 7 << 8);
}

static void fork_and_work(double seconds)
{
    pid_t child = fork();
    if (child == 0) {
        in_child(20, seconds);
        exit(7);
    }
    expect_7(child);
    dprintf(STDOUT_FILENO, "%d\n", child);
}

static void spawn_in_every_way(void)
{
    pid_t child = vfork(); // NOLINT(clang-analyzer-security.insecureAPI.vfork)
    if (child == 0) {
        execv(exit_7[0], exit_7);
        _exit(1);
    }
    expect_7(child);
    child = vfork(); // NOLINT(clang-analyzer-security.insecureAPI.vfork)
    if (child == 0) {
        execv("./absent", exit_7);
        _exit(7);
    }
    expect_7(child);
    child = fork();
    if (child == 0) {
        spin();
        execv(exit_7[0], exit_7);
    }
    expect_7(child);
    CHECK(posix_spawn(&child, exit_7[0], NULL, NULL, exit_7, environ) == 0);
    expect_7(child);
    CHECK(system("exit 7") == 7 << 8);             // NOLINT(cert-env33-c)
    CHECK(pclose(popen("exit 7", "r")) == 7 << 8); // NOLINT(cert-env33-c)
}

int main(int argc, char **argv)
{
    /* An emulator takes 10 to 30 ms to translate the sample handler, and a phase's own clock would
       count that.  */
    warm_up(2, 0.05);
    before(10, 0.1);
    if (MODE("fork"))
        fork_and_work(0.3);
    if (MODE("busy")) {
        for (int i = 0; i < 3; i++)
            pthread_create(&(pthread_t){0}, NULL, keep_busy, NULL);
        fork_and_work(0.3);
        for (long i = NUMBER(2, 1); i > 1; i--)
            fork_and_work(0);
    }
    if (MODE("daemon")) {
        CHECK(daemon(1, 1) == 0);
        printf("%d\n", getpid());
        in_child(20, 0.3);
        return 0;
    }
    if (MODE("spawn"))
        spawn_in_every_way();
    if (MODE("failed_exec"))
        CHECK(execv("./absent", exit_7) < 0 && errno == ENOENT);
    after(30, 0.2);
    return 0;
}
