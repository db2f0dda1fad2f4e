/* Wrappers for the ways in which a program forks, or part of it goes away without exit handlers. */
#include "runtime/base/lock.h"
#include "runtime/base/real_libc.h"
#include "runtime/base/state.h"
#include "runtime/base/text.h"
#include "runtime/objects/objects.h"
#include "runtime/output/keeper.h"
#include "runtime/output/results.h"
#include "runtime/process/control.h"
#include "runtime/process/lifecycle.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

static _Noreturn void exit_now(int status)
{
    lifecycle_end_now();
    for (;;)
        real_libc()->exit_now(status);
}

PUBLIC void _exit(int status)
{
    exit_now(status);
}

PUBLIC void _Exit(int status)
{
    exit_now(status);
}

/* libc's own leaves the parent through an _exit that no wrapper sees.  */
PUBLIC int daemon(int nochdir, int noclose)
{
    pid_t child = fork();
    if (child > 0)
        exit_now(0);
    if (child < 0 || setsid() < 0)
        return -1;
    if (!nochdir)
        PROGRAM_SYS(chdir, "/");
    if (noclose)
        return 0;
    long null = PROGRAM_SYS(openat, AT_FDCWD, "/dev/null", O_RDWR);
    if (null < 0)
        return libc_result(null);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        dup2((int)null, fd);
    if (null > STDERR_FILENO)
        PROGRAM_SYS(close, null);
    return 0;
}

static int exec(bool search, const char *file, char *const arguments[], char *const environment[])
{
    lifecycle_before_exec();
    /* The next program must not find itself with a child that it never made.  */
    if (keeper_is_present() && (search || SYS(faccessat, AT_FDCWD, file, X_OK) == 0))
        output_release_access();
    const struct real_libc *libc = real_libc();
    return (search ? libc->execvpe : libc->execve)(file, arguments, environment);
}

PUBLIC int execve(const char *path, char *const argv[], char *const envp[])
{
    return exec(false, path, argv, envp);
}

PUBLIC int execv(const char *path, char *const argv[])
{
    return exec(false, path, argv, environ);
}

PUBLIC int execvpe(const char *file, char *const argv[], char *const envp[])
{
    return exec(true, file, argv, envp);
}

PUBLIC int execvp(const char *file, char *const argv[])
{
    return exec(true, file, argv, environ);
}

#ifdef SYS_execveat
PUBLIC int execveat_wrapper(int fd, const char *path, char *const argv[], char *const envp[],
                            int flags) __asm__("execveat");
PUBLIC int execveat_wrapper(int fd, const char *path, char *const argv[], char *const envp[],
                            int flags)
{
    lifecycle_before_exec();
    output_release_access();
    return libc_result(PROGRAM_SYS(execveat, fd, path, argv, envp, flags));
}
#endif

PUBLIC int fexecve(int fd, char *const argv[], char *const envp[])
{
    if (fd < 0)
        return libc_result(-EINVAL);
#ifdef SYS_execveat
    execveat_wrapper(fd, "", argv, envp, AT_EMPTY_PATH);
    if (errno != ENOSYS)
        return -1;
#endif
    /* execveat came with Linux 3.19.  */
    struct text path = TEXT_OF_SIZE(32);
    text_add(&path, "/proc/self/fd/");
    text_add_number(&path, (uint64_t)fd);
    return exec(false, path.string, argv, envp);
}

enum list_form {
    LIST_PLAIN,
    LIST_SEARCH,
    LIST_ENVIRONMENT
};

static int exec_list(enum list_form form, const char *file, const char *first, va_list *rest)
{
    size_t count = 1;
    va_list copy;
    va_copy(copy, *rest);
    while (va_arg(copy, char *))
        count++;
    va_end(copy);

    char *arguments[count + 1];
    arguments[0] = (char *)first;
    for (size_t i = 1; i <= count; i++)
        arguments[i] = va_arg(*rest, char *);
    char **environment = form == LIST_ENVIRONMENT ? va_arg(*rest, char **) : environ;
    return exec(form == LIST_SEARCH, file, arguments, environment);
}

#define LIST_WRAPPER(name, form)                                                                   \
    PUBLIC int name(const char *path, const char *arg, ...)                                        \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, arg);                                                                       \
        int result = exec_list(form, path, arg, &rest);                                            \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

LIST_WRAPPER(execl, LIST_PLAIN)
LIST_WRAPPER(execlp, LIST_SEARCH)
LIST_WRAPPER(execle, LIST_ENVIRONMENT)

static void collect(void *unused)
{
    (void)unused;
    objects_discover();
    results_collect_calls();
}

/* Another thread may load an object at the same addresses as soon as this one is gone.  So its
   calls are collected beforehand, and only those of its destructors afterwards.  */
PUBLIC int dlclose(void *handle)
{
    const struct real_libc *libc = real_libc();
    if (state_in_charge())
        lock_run(LOCK_WAIT, collect, NULL);
    int result = libc->dlclose ? libc->dlclose(handle) : 0;
    control_unloaded(0);
    return result;
}
