/* Usage: app ENDING [SIGNAL].  Call job, which takes 0.1 s, then end in that way.  */
#include "workload.h"

#include <fcntl.h>
#include <sys/stat.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

static int *volatile nowhere;
static volatile int handled;

KEEP void job(void)
{
    BURN(0.1);
}

KEEP void crash(void)
{
    *nowhere = 1;
}

KEEP int overflow(int depth)
{
    volatile int frame[64] = {depth};
    return depth < 0 ? 0 : overflow(depth + 1) + frame[0];
}

static void *overflow_thread(void *unused)
{
    overflow(0);
    return unused;
}

static void *exit_thread(void *unused)
{
    (void)unused;
    exit(3);
}

static void *outlive_main(void *unused)
{
    usleep(50000);
    job();
    return unused;
}

static void note(int number)
{
    handled = number;
}

/* The usual way for a handler to clean up and still die of its signal.  */
static void die_by_default(int number)
{
    signal(number, SIG_DFL);
    raise(number);
}

static void end_by_signal(int argc, char **argv)
{
    int number = (int)NUMBER(2, SIGTERM);
    struct sigaction old;
    CHECK(sigaction(number, NULL, &old) == 0 && old.sa_handler == SIG_DFL);
    if (MODE("handled"))
        CHECK(signal(number, note) == SIG_DFL);
    if (MODE("ignored"))
        signal(number, SIG_IGN);
    if (MODE("reraised"))
        signal(number, die_by_default);
    if (MODE("sysv")) {
        CHECK(sysv_signal(number, note) == SIG_DFL);
        raise(number);
    }
    if (MODE("sigset"))
        CHECK(sigset(number, SIG_HOLD) == SIG_DFL && sigset(number, note) == SIG_HOLD &&
              sigset(number, SIG_DFL) == note);
    if (MODE("one_shot")) {
        sigaction(number, &(struct sigaction){.sa_handler = note, .sa_flags = (int)SA_RESETHAND},
                  NULL);
        raise(number);
    }
    kill(getpid(), number);
    CHECK(handled == (MODE("handled") ? number : 0));
}

int main(int argc, char **argv)
{
    if (MODE("pthread_exit")) {
        pthread_t last;
        pthread_create(&last, NULL, outlive_main, NULL);
        pthread_exit(NULL);
    }
    job();
    if (MODE("exit_in_thread"))
        run_threads(1, exit_thread);
    if (MODE("_exit"))
        _exit(4);
    if (MODE("_Exit"))
        _Exit(5);
    if (MODE("quick_exit"))
        quick_exit(6);
    if (MODE("exec"))
        execlp("sh", "sh", "-c", "i=0; while [ $i -lt 30000 ]; do i=$((i+1)); done; exit 7", NULL);
    if (MODE("exec_self"))
        execl(argv[0], argv[0], "exec_self_again", NULL);
    if (MODE("exec_self_again")) {
        job();
        execl(argv[0], argv[0], "return", NULL);
    }
    if (MODE("abort"))
        abort();
    if (MODE("crash"))
        crash();
    if (MODE("overflow"))
        overflow(0);
    if (MODE("overflow_in_thread"))
        run_threads(1, overflow_thread);
    if (MODE("broken_pipe")) {
        int ends[2];
        CHECK(pipe(ends) == 0 && close(ends[0]) == 0 && write(ends[1], "", 1) < 0);
    }
    if (MODE("data_on_2") || MODE("log_on_2")) {
        int flags = O_WRONLY | O_CREAT | (MODE("log_on_2") ? O_APPEND : 0);
        CHECK(close(2) == 0 && open("two", flags, 0600) == 2 && chdir("/proc") == 0);
    }
    if (MODE("moved") || MODE("deleted") || MODE("visit"))
        CHECK(mkdir("inner", 0777) == 0 && chdir("inner") == 0);
    if (MODE("visit")) {
        job();
        CHECK(rmdir("../inner") == 0);
    }
    if (MODE("deleted"))
        CHECK(rmdir("../inner") == 0);
    if (MODE("inherited"))
        raise(SIGHUP);
    if (argc > 2)
        end_by_signal(argc, argv);
    return 0;
}
