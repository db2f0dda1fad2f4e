#include "reporter/input/search.h"

#include "reporter/input/input.h"
#include "reporter/util/diag.h"
#include "reporter/util/map.h"
#include "reporter/util/text.h"

#include <dirent.h>
#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Is NAME gmon.out, followed by any number of .PID, .rRANK and .execN?  */
static bool is_default_name(const char *name)
{
    if (strncmp(name, DEFAULT_PROFILE, strlen(DEFAULT_PROFILE)) != 0)
        return false;
    for (name += strlen(DEFAULT_PROFILE); *name == '.';) {
        name++;
        name += strncmp(name, "exec", strlen("exec")) == 0 ? strlen("exec") : *name == 'r';
        size_t digits = strspn(name, "0123456789");
        if (!digits)
            return false;
        name += digits;
    }
    return !*name;
}

/* A damaged profile must be reported rather than passed over, so its usual name is enough.  */
static bool is_profile(const char *path)
{
    struct mapped file;
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    bool result = !mapped_init(&file, path) && gmon_has_magic(file.data, file.size);
    mapped_fini(&file);
    return result || is_default_name(text_base_name(path));
}

/* Hidden files are unfinished, and a sum would count its parts twice.  */
static int may_be_profile(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && strcmp(entry->d_name, "gmon.sum") != 0;
}

static int by_version(const void *left, const void *right)
{
    const struct input_path *a = left, *b = right;
    return strverscmp(a->path, b->path);
}

static bool add_directory(struct input_list *list, const char *directory)
{
    struct dirent **entries;
    int count = scandir(directory, &entries, may_be_profile, NULL);
    if (count < 0)
        return diag_fail("%s: %s", directory, strerror(errno));

    size_t first = list->count;
    const char *slash = *text_base_name(directory) ? "/" : "";
    for (int i = 0; i < count; i++) {
        char *path = xformat("%s%s%s", directory, slash, entries[i]->d_name);
        if (is_profile(path))
            *APPEND(list->items, list->count) = (struct input_path){path, true};
        else
            free(path);
        free(entries[i]);
    }
    free(entries);
    if (list->count == first)
        return diag_fail("%s: no profile in this directory; name the one in which the program ran",
                         directory);
    array_sort(list->items + first, list->count - first, sizeof *list->items, by_version);
    return true;
}

bool input_list_init(struct input_list *list, const struct words *paths)
{
    *list = (struct input_list){0};
    struct string_set companions = {0};
    for (size_t i = 0; i < paths->count; i++)
        string_set_take(&companions, input_companion_path(paths->items[i]));

    bool ok = true;
    size_t companion_count = companions.count;
    for (size_t i = 0; ok && i < paths->count; i++) {
        const char *path = paths->items[i];
        struct stat status;
        if (strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISDIR(status.st_mode))
            ok = add_directory(list, path);
        else if (string_set_add(&companions, path) >= companion_count)
            APPEND(list->items, list->count)->path = xstrdup(path);
    }
    string_set_fini(&companions);
    return ok;
}

void input_list_init_default(struct input_list *list)
{
    *list = (struct input_list){0};
    glob_t found;
    size_t count = glob(DEFAULT_PROFILE "*", GLOB_NOSORT, NULL, &found) == 0 ? found.gl_pathc : 0;
    for (size_t i = 0; i < count; i++)
        if (is_default_name(found.gl_pathv[i]))
            APPEND(list->items, list->count)->path = xstrdup(found.gl_pathv[i]);
    globfree(&found);
    array_sort(list->items, list->count, sizeof *list->items, by_version);
}

void input_list_fini(struct input_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i].path);
    free(list->items);
}

/* How many files are called PATH, a dot, MARK and a number.  */
static size_t count_numbered(const char *path, const char *mark)
{
    char *escaped = xcalloc(strlen(path) + 1, 2), *end = escaped;
    for (; *path; *end++ = *path++)
        if (strchr("*?[\\", *path))
            *end++ = '\\';
    char *pattern = xformat("%s.%s[0-9]*", escaped, mark);
    free(escaped);
    glob_t found;
    size_t count = glob(pattern, GLOB_NOSORT, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    free(pattern);
    return count;
}

size_t input_count_children(const char *path)
{
    return count_numbered(path, "");
}

bool input_exists(const char *path, const char *executable)
{
    struct stat status;
    if (strcmp(path, "-") == 0 || stat(path, &status) == 0 || errno != ENOENT)
        return true;

    size_t ranks = count_numbered(path, "r"), count = ranks ? ranks : input_count_children(path);
    if (count) {
        char *program = text_shell_path(executable), *stem = text_shell_path(path);
        diag("%s: no such file, but %s left %zu beside it; to merge those, type: " PROGRAM_NAME
             " %s %s.%s*",
             path, ranks ? "ranks" : "processes", count, program, stem, ranks ? "r" : "");
        free(program);
        free(stem);
        return false;
    }
    return diag_fail("%s: %s; build with -pg -lmcountmt and run the program, or use mtgprof --run",
                     path, strerror(ENOENT));
}
