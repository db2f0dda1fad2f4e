#include "reporter/input/input.h"

#include "reporter/util/diag.h"
#include "reporter/util/text.h"

#include <elf.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

char *input_companion_path(const char *path)
{
    const char *base = text_base_name(path);
    return xformat("%.*smt%s", (int)(base - path), path, base);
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

static struct {
    const char *path;
    struct mapped file, companion;
} provided;

void input_provide(const char *path, const struct buffer *gmon, const struct buffer *companion)
{
    provided.path = path;
    provided.file = (struct mapped){gmon->data, gmon->size, time(NULL)};
    provided.companion = (struct mapped){companion->data, companion->size, time(NULL)};
}

static bool is_provided(const struct input *input)
{
    return provided.path && strcmp(input->path, provided.path) == 0;
}

static bool read_file(struct input *input)
{
    input->file = provided.file;
    const char *cause = is_provided(input) ? NULL : mapped_init(&input->file, input->path);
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
        !gmon_has_magic(input->data, input->size) &&
        companion_select(&image, input->data, input->size, NULL, 0, &error) != COMPANION_FOREIGN;
    return true;
}

void input_fini(struct input *input)
{
    if (input->file.data != provided.file.data) {
        mapped_fini(&input->file);
        mapped_fini(&input->companion);
    }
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
    input->companion_path = input_companion_path(input->path);
    if (is_provided(input)) {
        input->companion = provided.companion;
        return true;
    }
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
        companion_select(image, file + offset, size - offset, NULL, 0, &error);
    /* To check every image against gmon.out itself would read that file once for each.  */
    if (match == COMPANION_MATCHES && !input->is_companion &&
        !(offset && companion_same_gmon(*image, input->last)))
        match =
            companion_select(image, file + offset, size - offset, input->data, input->size, &error);
    if (match == COMPANION_MATCHES) {
        input->companion_offset = (size_t)(image->data - file) + image->size;
        input->last = *image;
    } else if (!offset || match != COMPANION_STALE) {
        input->objection = objections[match];
    }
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
        gmon_has_magic(file.data, file.size) ||
        (file.size >= SELFMAG && memcmp(file.data, ELFMAG, SELFMAG) == 0) ||
        companion_select(&image, file.data, file.size, NULL, 0, &error) != COMPANION_FOREIGN;
    mapped_fini(&file);
    return result;
}

bool input_allows_layout(const char *format, enum gmon_layout layout)
{
    return *format == 'a' || (*format == 'm') == (layout == GMON_LAYOUT_GNU);
}

uint32_t input_rate(enum gmon_layout layout, const struct gmon_histogram *histogram)
{
    return layout == GMON_LAYOUT_BSD ? (uint32_t)sysconf(_SC_CLK_TCK) : histogram->rate;
}

bool input_fail(const char *path, const struct parse_error *error, const char *remedy)
{
    char place[sizeof "offset 0xffffffffffffffff: "] = "";
    if (error->offset != PARSE_NO_OFFSET)
        snprintf(place, sizeof place, "offset %#" PRIx64 ": ", error->offset);
    return diag_fail("%s: %s%s%s%s", path, place, error->cause, remedy ? "; " : "",
                     remedy ? remedy : "");
}
