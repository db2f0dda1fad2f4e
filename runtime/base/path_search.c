#include "runtime/base/path_search.h"

#include "runtime/base/sys.h"
#include "runtime/base/text.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* A file that the kernel does not recognise is a shell script.  Returns -errno.  */
static long exec_file(const char *path, char *const arguments[], char *const environment[])
{
    long error = PROGRAM_SYS(execve, path, arguments, environment);
    if (error != -ENOEXEC)
        return error;
    size_t count = 1;
    while (arguments[0] && arguments[count])
        count++;
    const char *for_shell[count + 2];
    for_shell[0] = "/bin/sh";
    for_shell[1] = path;
    for (size_t i = 1; i < count; i++)
        for_shell[i + 1] = arguments[i];
    for_shell[count + 1] = NULL;
    return PROGRAM_SYS(execve, for_shell[0], for_shell, environment);
}

static bool means_not_here(long error)
{
    return error == -ENOENT || error == -ENOTDIR || error == -ESTALE || error == -ENODEV ||
           error == -ETIMEDOUT;
}

static long search(const char *file, char *const arguments[], char *const environment[])
{
    const char *directories = getenv("PATH");
    if (!directories)
        directories = "/bin:/usr/bin";
    long failure = -ENOENT;
    for (const char *start = directories, *end;; start = end + 1) {
        end = strchr(start, ':');
        size_t length = end ? (size_t)(end - start) : strlen(start);
        struct text path = TEXT_OF_SIZE(PATH_MAX);
        text_add_bytes(&path, start, length);
        text_add(&path, length ? "/" : "");
        text_add(&path, file);
        long error = path.overflowed ? -ENOENT : exec_file(path.string, arguments, environment);
        if (error == -EACCES)
            failure = error;
        else if (!means_not_here(error))
            return error;
        if (!end)
            return failure;
    }
}

int path_search_exec(const char *file, char *const arguments[], char *const environment[])
{
    bool is_path = !*file || strchr(file, '/');
    errno = (int)-(is_path ? exec_file : search)(file, arguments, environment);
    return -1;
}
