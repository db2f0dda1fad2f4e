#include "reporter/view/source.h"

#include "reporter/util/alloc.h"
#include "reporter/util/mapped.h"
#include "reporter/util/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    MAX_SOURCE_BYTES = 256 << 20
};

/* PATH if there is a file there; else NULL, with PATH freed.  */
static char *if_present(char *path)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISDIR(status.st_mode))
        return path;
    free(path);
    return NULL;
}

/* MAP's old prefix must end where a part of NAME does.  */
static char *try_prefix_map(const char *name, const char *map)
{
    const char *equals = strchr(map, '=');
    size_t length = equals ? (size_t)(equals - map) : 0;
    while (length && map[length - 1] == '/')
        length--;
    if (!equals || strncmp(name, map, length) != 0 || name[length] != '/')
        return NULL;
    return if_present(xformat("%s%s", equals[1] ? equals + 1 : ".", name + length));
}

static char *try_directories(const char *tail, const char *list)
{
    char *path = NULL;
    while (!path && list && *list) {
        size_t length = strcspn(list, ":");
        if (length)
            path = if_present(xformat("%.*s/%s", (int)length, list, tail));
        list += length + (list[length] == ':');
    }
    return path;
}

static char *locate(const char *name, const struct options *options)
{
    char *path = NULL;
    for (size_t i = options->prefix_maps.count; !path && i > 0; i--)
        path = try_prefix_map(name, options->prefix_maps.items[i - 1]);
    if (!path)
        path = if_present(xstrdup(name));
    for (const char *tail = name; !path && tail; tail = strchr(tail, '/')) {
        tail += strspn(tail, "/");
        for (size_t i = 0; !path && i < options->directories.count; i++)
            path = try_directories(tail, options->directories.items[i]);
        if (!path)
            path = try_directories(tail, getenv("GPROF_PATH"));
    }
    return path;
}

/* Lines end as compilers have it: in LF, CRLF or CR.  A NUL follows the text's SIZE bytes.  */
static void split_lines(struct source *source, size_t size)
{
    char *at = source->text;
    const char *end = at + size;
    at += text_mark_size(at);
    while (at < end) {
        *APPEND(source->lines, source->line_count) = at;
        for (; at < end && *at != '\n' && *at != '\r'; at++)
            if (!*at)
                *at = ' ';
        size_t ending = at[0] == '\r' && at[1] == '\n' ? 2 : 1;
        *at = '\0';
        at += ending;
    }
}

const char *source_init(struct source *source, const char *name, const struct options *options)
{
    *source = (struct source){.path = locate(name, options)};
    if (!source->path)
        return "source not found; try -I or --prefix-map";
    struct mapped file;
    const char *cause = mapped_init(&file, source->path);
    if (file.size > MAX_SOURCE_BYTES)
        cause = "source is larger than 256 MiB";
    if (cause) {
        source_fini(source);
    } else {
        source->text = xcalloc(file.size + 1, 1);
        if (file.size)
            memcpy(source->text, file.data, file.size);
        split_lines(source, file.size);
        source->modified = file.modified;
    }
    mapped_fini(&file);
    return cause;
}

void source_fini(struct source *source)
{
    free(source->path);
    free(source->lines);
    free(source->text);
    *source = (struct source){0};
}

bool source_is_newer(const struct source *source, const char *object_path)
{
    struct stat status;
    return stat(object_path, &status) == 0 && source->modified > status.st_mtime;
}
