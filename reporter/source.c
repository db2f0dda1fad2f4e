#include "reporter/source.h"

#include "reporter/alloc.h"
#include "reporter/mapped.h"
#include "reporter/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    MAX_SOURCE_BYTES = 256 << 20
};

static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";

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

static char *locate(const char *name, const struct source_search *search)
{
    char *path = NULL;
    for (size_t i = search->prefix_map_count; !path && i > 0; i--)
        path = try_prefix_map(name, search->prefix_maps[i - 1]);
    if (!path)
        path = if_present(xstrdup(name));
    for (const char *tail = name; !path && tail; tail = strchr(tail, '/')) {
        tail += strspn(tail, "/");
        for (size_t i = 0; !path && i < search->directory_count; i++)
            path = try_directories(tail, search->directories[i]);
        if (!path)
            path = try_directories(tail, getenv("GPROF_PATH"));
    }
    return path;
}

/* Write the character at FROM as UTF-8, and return its size there.  A stray byte is Latin-1.  */
static size_t copy_character(char **to, const char *from)
{
    unsigned char byte = (unsigned char)*from;
    if (byte < 0x80) {
        *(*to)++ = (char)(byte ? byte : ' ');
        return 1;
    }
    size_t size = text_character_size(from);
    if (size) {
        *to = mempcpy(*to, from, size);
        return size;
    }
    *(*to)++ = (char)(0xc0 | byte >> 6);
    *(*to)++ = (char)(0x80 | (byte & 0x3f));
    return 1;
}

/* Lines end as compilers have it: in LF, CRLF or CR.  A NUL follows the bytes.  */
static void split_lines(struct source *source, const char *bytes, size_t size)
{
    const char *end = bytes + size;
    if (strncmp(bytes, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        bytes += strlen(BYTE_ORDER_MARK);
    char *to = source->text = xcalloc(size + 1, 2);
    while (bytes < end) {
        *APPEND(source->lines, source->line_count) = to;
        while (bytes < end && *bytes != '\n' && *bytes != '\r')
            bytes += copy_character(&to, bytes);
        *to++ = '\0';
        bytes += *bytes == '\r';
        bytes += *bytes == '\n';
    }
}

const char *source_init(struct source *source, const char *name, const struct source_search *search)
{
    *source = (struct source){.path = locate(name, search)};
    if (!source->path)
        return "source not found; try -I or --prefix-map";
    struct mapped file;
    const char *cause = mapped_init(&file, source->path);
    if (file.size > MAX_SOURCE_BYTES)
        cause = "source is larger than 256 MiB";
    if (cause) {
        source_fini(source);
    } else {
        char *bytes = xcalloc(file.size + 1, 1);
        if (file.size)
            memcpy(bytes, file.data, file.size);
        split_lines(source, bytes, file.size);
        source->modified = file.modified;
        free(bytes);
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
