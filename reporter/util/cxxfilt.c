#include "reporter/util/cxxfilt.h"

#include "reporter/util/alloc.h"
#include "reporter/util/diag.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    LONGEST_SYMBOL = 1 << 14, /* c++filt cuts a word at twice this */
    LONGEST_NAME = 1 << 20,
    /* A damaged name may refer back to itself so often that it takes for ever to spell.  */
    PATIENCE_SECONDS = 20
};

static struct filter {
    const char *format, *language;
    pid_t pid; /* 0 unless it runs */
    int socket;
    bool failed;
} filters[] = {
    [CXXFILT_RUST] = {.format = "--format=rust", .language = "Rust"},
    [CXXFILT_D] = {.format = "--format=dlang", .language = "D"},
    [CXXFILT_ADA] = {.format = "--format=gnat", .language = "Ada"},
};

/* Returns NULL, or why it failed.  Unlike a pipe, a socket can be written to with no SIGPIPE.  */
static const char *start(struct filter *filter)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return strerror(errno);
    setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = PATIENCE_SECONDS},
               sizeof(struct timeval));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    char *arguments[] = {(char *)"c++filt", (char *)"--no-verbose", (char *)filter->format, NULL};
    pid_t pid;
    int error = posix_spawnp(&pid, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (error) {
        close(ends[0]);
        return strerror(error);
    }
    filter->pid = pid;
    filter->socket = ends[0];
    return NULL;
}

static void give_up(struct filter *filter, const char *cause)
{
    diag("c++filt: %s, so %s names stay mangled; it comes with binutils", cause, filter->language);
    filter->failed = true;
    if (filter->pid) {
        close(filter->socket);
        kill(filter->pid, SIGKILL);
        waitpid(filter->pid, NULL, 0);
    }
}

/* The answer to LINE, which lasts until the next, or NULL.  c++filt flushes each line.  */
static const char *ask(const struct filter *filter, const char *line)
{
    static char answer[LONGEST_NAME];
    if (send(filter->socket, line, strlen(line), MSG_NOSIGNAL) != (ssize_t)strlen(line))
        return NULL;
    for (size_t size = 0; size < sizeof answer;) {
        ssize_t got = recv(filter->socket, answer + size, sizeof answer - size, 0);
        if (got < 0 && errno == EINTR)
            continue;
        if (got <= 0)
            break;
        size += (size_t)got;
        if (answer[size - 1] == '\n') {
            answer[size - 1] = '\0';
            return answer;
        }
    }
    return NULL;
}

char *cxxfilt(enum cxxfilt_style style, const char *symbol, size_t length)
{
    /* Any other character ends a word for c++filt.  */
    static const char letters[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$.";
    struct filter *filter = &filters[style];
    if (filter->failed || length > LONGEST_SYMBOL || strspn(symbol, letters) < length)
        return NULL;
    const char *cause = filter->pid ? NULL : start(filter);
    char *line = xformat("%.*s\n", (int)length, symbol);
    const char *name = cause ? NULL : ask(filter, line);
    free(line);
    if (!name) {
        give_up(filter, cause ? cause : "gave no answer");
        return NULL;
    }
    /* What is not understood comes back as it was, or for Ada in angle brackets.  */
    bool unchanged = strlen(name) == length && memcmp(name, symbol, length) == 0;
    return !*name || unchanged || (style == CXXFILT_ADA && *name == '<') ? NULL : xstrdup(name);
}
