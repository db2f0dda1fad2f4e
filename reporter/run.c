#include "reporter/run.h"

#include "reporter/input/input.h"
#include "reporter/util/diag.h"
#include "reporter/util/map.h"
#include "reporter/util/text.h"

#include <errno.h>
#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    STATUS_NOT_RUN = 127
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

static bool set_preload(void)
{
    char *path = find_preload();
    const char *earlier = getenv("LD_PRELOAD");
    bool ok = access(path, R_OK) == 0 ||
              diag_fail("%s: %s; --run needs the runtime installed", path, strerror(errno));
    if (ok && strpbrk(path, " :"))
        ok = diag_fail("%s: LD_PRELOAD cannot name a path with a space or colon; install elsewhere",
                       path);
    char *value = earlier && *earlier ? xformat("%s:%s", earlier, path) : xstrdup(path);
    if (setenv("LD_PRELOAD", value, true) != 0)
        out_of_memory();
    free(value);
    free(path);
    return ok;
}

/* Set VARIABLE to the absolute form of NAME, or each descendant would leave a profile in the
   directory that it starts in.  */
static void set_absolute(const char *variable, const char *name, bool is_pattern)
{
    char *directory = *name == '/' ? NULL : getcwd(NULL, 0);
    char *escaped = xcalloc(directory ? strlen(directory) + 1 : 1, 2), *end = escaped;
    for (const char *at = directory ? directory : ""; *at; at++) {
        if (is_pattern && *at == '%')
            *end++ = '%';
        *end++ = *at;
    }
    char *path = xformat("%s%s%s", escaped, directory ? "/" : "", name);
    if (setenv(variable, path, true) != 0)
        out_of_memory();
    free(path);
    free(escaped);
    free(directory);
}

/* A glob for all that the program and its descendants may call their profiles; to be freed.  Their
   directory is fixed here, so that a change of directory does not hide the files.  */
static char *profile_pattern(void)
{
    const char *out = getenv("MCOUNTMT_OUT"), *prefix = getenv("GMON_OUT_PREFIX");
    bool has_out = out && *out, has_prefix = prefix && !has_out;
    char *chosen = xstrdup(has_out ? out : has_prefix ? prefix : "gmon.out");
    set_absolute(has_prefix ? "GMON_OUT_PREFIX" : "MCOUNTMT_OUT", chosen, !has_prefix);
    const char *name = chosen;
    char *pattern = xcalloc(strlen(name) + 1, 2), *end = pattern;
    for (; *name; name++) {
        if (has_out && name[0] == '%' && name[1] && *++name != '%') {
            *end++ = '*';
            continue;
        }
        if (strchr("*?[\\", *name))
            *end++ = '\\';
        *end++ = *name;
    }
    *end = '*';
    free(chosen);
    return pattern;
}

/* Add to SEEN the files that match PATTERN, and to FRESH those that were not in it as they are.  */
static void survey(const char *pattern, struct map *seen, struct string_set *fresh)
{
    glob_t found;
    size_t count = glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    for (size_t i = 0; i < count; i++) {
        struct stat status;
        if (stat(found.gl_pathv[i], &status) != 0 || !S_ISREG(status.st_mode) || !status.st_size)
            continue;
        uint64_t time = map_pair((uint32_t)status.st_mtim.tv_sec, (uint32_t)status.st_mtim.tv_nsec);
        if ((*map_at(seen, status.st_ino, time))++ == 0 && fresh)
            string_set_add(fresh, found.gl_pathv[i]);
    }
    globfree(&found);
}

static volatile sig_atomic_t child;

static void pass_on(int signal)
{
    int saved = errno;
    kill(child, signal);
    errno = saved;
}

static _Noreturn void become(char **command, const sigset_t *mask)
{
    char *pid = xformat("%ld", (long)getpid());
    sigprocmask(SIG_SETMASK, mask, NULL);
    if (setenv("MCOUNTMT_RUN_PID", pid, true) == 0)
        execvp(command[0], command);
    diag("%s: cannot be run: %s", command[0], strerror(errno));
    _exit(STATUS_NOT_RUN);
}

/* While the program runs, signals are its own affair, so that Ctrl-C still ends in a report.  The
   terminal sends those of the keyboard to both processes.  */
static bool launch(char **command, int *status)
{
    static const int signals[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP};
    struct sigaction earlier[COUNT_OF(signals)];
    sigset_t all, mask;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &mask);
    signal(SIGCHLD, SIG_DFL);
    child = fork();
    if (child == 0)
        become(command, &mask);
    if (child < 0) {
        sigprocmask(SIG_SETMASK, &mask, NULL);
        return diag_fail("%s: cannot be run: %s", command[0], strerror(errno));
    }
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        bool typed = signals[i] == SIGINT || signals[i] == SIGQUIT;
        struct sigaction action = {.sa_handler = typed ? SIG_IGN : pass_on, .sa_flags = SA_RESTART};
        sigaction(signals[i], &action, &earlier[i]);
    }
    sigprocmask(SIG_SETMASK, &mask, NULL);
    bool ok =
        waitpid(child, status, 0) == child || diag_fail("%s: %s", command[0], strerror(errno));
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaction(signals[i], &earlier[i], NULL);
    return ok;
}

/* The program that wrote the profile at PATH, to be freed, or NULL.  */
static char *find_writer(const char *path, struct companion_process *process)
{
    struct input input;
    struct companion_image image;
    char *executable = NULL;
    if (input_init(&input, path) && !input.is_companion && input_next_image(&input, &image)) {
        struct companion_reader reader;
        struct companion_object object;
        struct parse_error error;
        bool ok = companion_reader_init(&reader, image, &error);
        while (ok && !executable && companion_next_object(&reader, &object, &error))
            if (object.number == PLACE_EXECUTABLE)
                executable = xstrdup(object.path);
        *process = reader.process;
        companion_reader_fini(&reader);
    }
    input_fini(&input);
    return executable;
}

/* Take the child's own profile, and point to the busiest of its descendants'.  */
static void choose(struct run_result *result, const struct string_set *paths)
{
    char *hint = NULL;
    size_t others = 0;
    uint64_t most_ns = 0;
    for (size_t i = 0; i < paths->count; i++) {
        struct companion_process process;
        char *executable = find_writer(paths->items[i], &process);
        if (executable && process.pid == (uint32_t)child && !result->profile) {
            *result = (struct run_result){executable, xstrdup(paths->items[i])};
            continue;
        }
        if (executable && (others++ == 0 || process.cpu_ns > most_ns)) {
            most_ns = process.cpu_ns;
            free(hint);
            hint = xformat("%s %s", executable, paths->items[i]);
        }
        free(executable);
    }
    if (hint)
        diag(
            "other processes left profiles of their own (%zu); for the busiest, type: " PROGRAM_NAME
            " %s",
            others, hint);
    free(hint);
}

static bool explain_ending(const struct run_result *result, const char *program, int status)
{
    if (!result->profile && WIFEXITED(status) && WEXITSTATUS(status) == STATUS_NOT_RUN)
        return diag_fail("%s: did not start, so there is no profile", program);
    if (WIFEXITED(status) && WEXITSTATUS(status))
        diag("%s: exited with status %d", program, WEXITSTATUS(status));
    if (result->profile)
        return true;
    if (WIFSIGNALED(status))
        return diag_fail("%s: %s, before it wrote a profile; MCOUNTMT_FLUSH=1 writes one a second",
                         program, strsignal(WTERMSIG(status)));
    return diag_fail("%s: left no profile; a static or setuid program takes no preloaded runtime, "
                     "so link it with -lmcountmt",
                     program);
}

bool run_program(struct run_result *result, char **command)
{
    *result = (struct run_result){0};
    char *pattern = profile_pattern();
    struct map seen = {0};
    struct string_set fresh = {0};
    int status = 0;
    survey(pattern, &seen, NULL);
    bool ok = set_preload() && launch(command, &status);
    if (ok) {
        survey(pattern, &seen, &fresh);
        choose(result, &fresh);
        ok = explain_ending(result, command[0], status);
    }
    string_set_fini(&fresh);
    map_fini(&seen);
    free(pattern);
    return ok;
}

bool run_spares(const char *path)
{
    const char *out = getenv("MCOUNTMT_OUT");
    bool has_out = out && *out;
    struct stat old, new;
    if ((!has_out && getenv("GMON_OUT_PREFIX")) || stat(path, &old) != 0 ||
        stat(has_out                ? out
             : S_ISDIR(old.st_mode) ? "."
                                    : "gmon.out",
             &new) != 0)
        return true;
    return old.st_ino != new.st_ino || old.st_dev != new.st_dev ||
           diag_fail("%s: the run would write over it; move it and its companion elsewhere, or set "
                     "MCOUNTMT_OUT",
                     path);
}
