#include "reporter/dwarf/path.h"

#include "reporter/util/alloc.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* Takes PATH over.  */
static char *prepend(const char *directory, char *path)
{
    if (*path == '/' || !directory || !*directory)
        return path;
    char *joined = xformat("%s/%s", directory, path);
    free(path);
    return joined;
}

/* PATH without its empty parts, its "." parts, and the parts that a ".." undoes.  */
static char *simplified(const char *path)
{
    char *result = xcalloc(strlen(path) + 2, 1);
    char *end = result;
    if (*path == '/')
        *end++ = '/';
    for (char *fixed = end; *path; path += *path == '/') {
        size_t size = strcspn(path, "/");
        bool is_up = size == 2 && strncmp(path, "..", size) == 0;
        if (is_up && end > fixed) {
            for (end--; end > fixed && end[-1] != '/';)
                end--;
        } else if (size > 1 || (size && *path != '.')) {
            end = mempcpy(end, path, size);
            *end++ = '/';
            if (is_up)
                fixed = end;
        }
        path += size;
    }
    end[end > result ? -1 : 0] = '\0';
    return result;
}

char *path_join(const char *base, const char *directory, const char *name)
{
    char *path = prepend(base, prepend(directory, xstrdup(name)));
    /* A way up may lead through a symbolic link, which only the file system knows.  */
    char *result = *path == '/' && strstr(path, "/../") ? realpath(path, NULL) : NULL;
    if (!result)
        result = simplified(path);
    free(path);
    return result;
}
