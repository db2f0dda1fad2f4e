#include "reporter/run/launch.h"

#include "gmonfmt/companion/spool.h"
#include "reporter/util/diag.h"
#include "reporter/util/text.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    LOOK_MS = 100,
    /* How long to wait for descendants after the command itself has ended.  Many are about to end
       too, as after Ctrl-C.  */
    GRACE_MS = 1000
};

/* The copy that came with this mtgprof, even if the installation was moved or never made.  */
static char *find_preload(void)
{
    static const char *const neighbours[] = {"../lib/", "../runtime/"};
    char *own = realpath("/proc/self/exe", NULL), *found = NULL;
    for (size_t i = 0; own && !found && i < COUNT_OF(neighbours); i++) {
        char *path = xformat("%.*s%s%s", (int)(text_base_name(own) - own), own, neighbours[i],
                             text_base_name(PRELOAD_PATH));
        found = realpath(path, NULL);
        free(path);
    }
    free(own);
    return found ? found : xstrdup(PRELOAD_PATH);
}

/* Set VARIABLE to a list of FIRST and SECOND, either of which may be NULL or empty.  */
static void set_list(const char *variable, const char *first, const char *second)
{
    first = first ? first : "";
    second = second ? second : "";
    char *value = xformat("%s%s%s", first, *first && *second ? ":" : "", second);
    if (setenv(variable, value, true) != 0)
        out_of_memory();
    free(value);
}

static bool set_environment(const char *spool)
{
    char *path = find_preload();
    bool ok = access(path, R_OK) == 0 ||
              diag_fail("%s: %s; --run needs the runtime installed", path, strerror(errno));
    if (ok && strpbrk(path, " :"))
        ok = diag_fail("%s: LD_PRELOAD cannot name a path with a space or colon; install elsewhere",
                       path);
    set_list("LD_PRELOAD", getenv("LD_PRELOAD"), path);
    set_list(SPOOL_VARIABLE, spool, NULL);
    /* AddressSanitizer refuses to start behind another library, which might hide its wrappers.
       Ours pass each call on.  */
    set_list("ASAN_OPTIONS", "verify_asan_link_order=0", getenv("ASAN_OPTIONS"));
    free(path);
    return ok;
}

static _Noreturn void become(char **command, const sigset_t *mask)
{
    sigprocmask(SIG_SETMASK, mask, NULL);
    execvp(command[0], command);
    diag("%s: cannot be run: %s", command[0], strerror(errno));
    _exit(STATUS_NOT_RUN);
}

static int64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* Wait for the children that have ended.  Returns whether any are left.  */
static bool reap(struct launch *launch, bool *has_ended)
{
    int status;
    pid_t pid;
    while ((pid = waitpid(-1, &status, WNOHANG | __WALL)) > 0) {
        if (!*has_ended && (uint32_t)pid == launch->pid) {
            launch->status = status;
            *has_ended = true;
        }
    }
    return pid == 0;
}

/* While the program runs, signals are its own affair, so that Ctrl-C still ends in a report.  The
   terminal sends those of the keyboard to both processes.  SIGNALS are blocked.  */
static void await(struct launch *launch, const sigset_t *signals)
{
    const struct timespec pause = {.tv_nsec = LOOK_MS * 1000000L};
    int64_t looked_ms = now_ms(), ran_ms = looked_ms;
    for (bool has_ended = false; reap(launch, &has_ended);) {
        if (!has_ended)
            ran_ms = now_ms();
        if (now_ms() - looked_ms >= LOOK_MS) {
            looked_ms = now_ms();
            size_t running = watch_look(&launch->watch);
            if (has_ended && (!running || looked_ms - ran_ms >= GRACE_MS))
                return;
        }
        int signal = sigtimedwait(signals, NULL, &pause);
        if (!has_ended && (signal == SIGTERM || signal == SIGHUP))
            kill((pid_t)launch->pid, signal);
    }
    for (size_t i = 0; i < launch->watch.count; i++)
        launch->watch.items[i].running = false;
}

static double seconds_of_children(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_CHILDREN, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

bool launch_init(struct launch *launch, char **command, const char *spool)
{
    *launch = (struct launch){.program = command[0]};
    if (!set_environment(spool))
        return false;
    static const int awaited[] = {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP};
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(awaited); i++)
        sigaddset(&signals, awaited[i]);
    sigprocmask(SIG_BLOCK, &signals, &launch->mask);
    launch->holds_signals = true;
    signal(SIGCHLD, SIG_DFL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    /* A shell that became mtgprof by exec has left us its children, and their time.  */
    if (waitpid(-1, NULL, WNOHANG) >= 0)
        watch_disown(&launch->watch);
    double earlier_seconds = seconds_of_children();
    pid_t child = fork();
    if (child == 0)
        become(command, &launch->mask);
    bool ok = child > 0 || diag_fail("%s: cannot be run: %s", command[0], strerror(errno));
    if (ok) {
        launch->pid = (uint32_t)child;
        await(launch, &signals);
        launch->cpu_seconds = seconds_of_children() - earlier_seconds;
    }
    /* A signal that came as the program ended was meant for it.  */
    while (sigtimedwait(&signals, NULL, &(struct timespec){0}) > 0)
        continue;
    return ok;
}

void launch_fini(struct launch *launch)
{
    watch_fini(&launch->watch);
    if (launch->holds_signals)
        sigprocmask(SIG_SETMASK, &launch->mask, NULL);
}
