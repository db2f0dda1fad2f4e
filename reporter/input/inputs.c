#include "reporter/input/inputs.h"

#include "reporter/util/diag.h"
#include "reporter/util/map.h"
#include "reporter/util/text.h"

#include <dirent.h>
#include <elf.h>
#include <errno.h>
#include <glob.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char gmon_magic[] = {'g', 'm', 'o', 'n'};

static char *companion_path(const char *path)
{
    const char *base = text_base_name(path);
    return xformat("%.*smt%s", (int)(base - path), path, base);
}

static bool has_gmon_magic(const uint8_t *data, size_t size)
{
    return size >= sizeof gmon_magic && memcmp(data, gmon_magic, sizeof gmon_magic) == 0;
}

/* A damaged profile must be reported rather than passed over, so its usual name is enough.  */
static bool is_profile(const char *path)
{
    struct mapped file;
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    const char *name = text_base_name(path);
    bool result = !mapped_init(&file, path) && has_gmon_magic(file.data, file.size);
    if (strncmp(name, "gmon.out", strlen("gmon.out")) == 0) {
        const char *suffix = name + strlen("gmon.out");
        result |= !suffix[strspn(suffix, ".r0123456789")];
    }
    mapped_fini(&file);
    return result;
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
    for (size_t i = 0; i < paths->count; i++) {
        char *companion = companion_path(paths->items[i]);
        string_set_add(&companions, companion);
        free(companion);
    }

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

void input_list_fini(struct input_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i].path);
    free(list->items);
}

/* How many files are called PATH, a dot, MARK and a number.  */
static size_t count_numbered(const char *path, const char *mark)
{
    char *pattern = xformat("%s.%s[0-9]*", path, mark);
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
    if (count)
        return diag_fail("%s: no such file, but %s left %zu beside it; to merge those, type: "
                         "mtgprof %s %s.%s*",
                         path, ranks ? "ranks" : "processes", count, executable, path,
                         ranks ? "r" : "");
    return diag_fail("%s: %s; build with -pg -lmcountmt and run the program, or use mtgprof --run",
                     path, strerror(ENOENT));
}

/* Copy the rest of IN to a new block.  A stream that is no profile may well be endless, so the
   size is limited.  */
static const char *slurp(FILE *in, char **data, size_t *size)
{
    enum {
        LARGEST_STREAM = 1 << 30
    };
    FILE *copy = open_memstream(data, size);
    if (!copy)
        return strerror(errno);
    char block[BUFSIZ];
    size_t total = 0;
    for (size_t got; total <= LARGEST_STREAM && (got = fread(block, 1, sizeof block, in));)
        total += fwrite(block, 1, got, copy) == got ? got : LARGEST_STREAM + 1;
    const char *cause = ferror(in) ? strerror(errno) : NULL;
    if (fclose(copy) != 0 || total > LARGEST_STREAM)
        return "too long to read from a pipe; save it to a file";
    return cause;
}

static bool read_stream(struct input *input)
{
    static struct stream {
        char *path, *data;
        size_t size;
    } * streams;
    static size_t count;

    size_t at = 0;
    while (at < count && strcmp(streams[at].path, input->path) != 0)
        at++;
    if (at == count) {
        FILE *in = strcmp(input->path, "-") == 0 ? stdin : fopen(input->path, "rb");
        if (!in)
            return diag_fail("%s: %s", input->path, strerror(errno));
        struct stream *stream = APPEND(streams, count);
        stream->path = xstrdup(input->path);
        const char *cause = slurp(in, &stream->data, &stream->size);
        if (in != stdin)
            fclose(in);
        if (cause)
            return diag_fail("%s: %s", input->path, cause);
    }
    input->data = (const uint8_t *)streams[at].data;
    input->size = streams[at].size;
    return true;
}

static bool read_file(struct input *input)
{
    const char *cause = mapped_init(&input->file, input->path);
    input->data = input->file.data;
    input->size = input->file.size;
    return !cause || diag_fail("%s: %s", input->path, cause);
}

bool input_init(struct input *input, const char *path)
{
    *input = (struct input){.path = path};
    struct stat status = {0};
    bool is_stdin = strcmp(path, "-") == 0;
    if (!is_stdin && stat(path, &status) != 0)
        return diag_fail("%s: %s", path, strerror(errno));
    if (!(is_stdin || S_ISFIFO(status.st_mode) ? read_stream(input) : read_file(input)))
        return false;
    if (!input->size)
        return diag_fail("%s: the file is empty; check for a full disk, and run the program again",
                         path);

    struct companion_image image;
    struct parse_error error;
    input->is_companion =
        !has_gmon_magic(input->data, input->size) &&
        companion_select(&image, input->data, input->size, NULL, 0, &error) != COMPANION_FOREIGN;
    return true;
}

void input_fini(struct input *input)
{
    mapped_fini(&input->file);
    mapped_fini(&input->companion);
    free(input->companion_path);
}

static const char *const objections[] = {
    [COMPANION_STALE] = "stale: it was written with another profile",
    [COMPANION_FOREIGN] = "not a companion file",
    [COMPANION_NEWER] = "written by a newer version than this mtgprof",
    [COMPANION_DAMAGED] = "damaged or cut short",
};

static bool open_companion(struct input *input)
{
    if (!input->file.data)
        return false;
    input->companion_path = companion_path(input->path);
    struct stat status;
    if (stat(input->companion_path, &status) != 0)
        return false;
    input->objection = mapped_init(&input->companion, input->companion_path);
    if (!input->objection && !input->companion.size)
        input->objection = objections[COMPANION_DAMAGED];
    return !input->objection;
}

bool input_next_image(struct input *input, struct companion_image *image)
{
    size_t offset = input->companion_offset;
    if (!offset && !input->is_companion && (input->companion_path || !open_companion(input)))
        return false;
    const uint8_t *file = input->is_companion ? input->data : input->companion.data;
    size_t size = input->is_companion ? input->size : input->companion.size;
    if (offset == size)
        return false;

    struct parse_error error;
    enum companion_match match =
        companion_select(image, file + offset, size - offset,
                         input->is_companion ? NULL : input->data, input->size, &error);
    if (match == COMPANION_MATCHES)
        input->companion_offset = (size_t)(image->data - file) + image->size;
    else if (!offset || match != COMPANION_STALE)
        input->objection = objections[match];
    return match == COMPANION_MATCHES;
}

bool input_is_precious(const char *path)
{
    struct mapped file;
    struct companion_image image;
    struct parse_error error;
    if (mapped_init(&file, path) || !file.size)
        return false;
    bool result =
        has_gmon_magic(file.data, file.size) ||
        (file.size >= SELFMAG && memcmp(file.data, ELFMAG, SELFMAG) == 0) ||
        companion_select(&image, file.data, file.size, NULL, 0, &error) != COMPANION_FOREIGN;
    mapped_fini(&file);
    return result;
}

bool input_fail(const char *path, const struct parse_error *error, const char *remedy)
{
    char place[sizeof "offset 0xffffffffffffffff: "] = "";
    if (error->offset != PARSE_NO_OFFSET)
        snprintf(place, sizeof place, "offset %#" PRIx64 ": ", error->offset);
    return diag_fail("%s: %s%s%s%s", path, place, error->cause, remedy ? "; " : "",
                     remedy ? remedy : "");
}
