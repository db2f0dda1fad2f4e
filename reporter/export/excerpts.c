#include "reporter/export/excerpts.h"

#include "reporter/util/text.h"

#include <stdlib.h>

enum {
    LINES_BEFORE = 5,
    LINES_AFTER = 15
};

struct span {
    uint32_t first, last;
};

struct excerpt_file {
    const char *name;
    const char *object_path;
    struct span *spans; /* one for each function */
    size_t span_count;
};

uint32_t excerpts_want(struct excerpts *excerpts, const struct profile *profile,
                       const struct location *location)
{
    const struct function *function = &profile->functions[location->function];
    uint32_t *number = map_at(&excerpts->file_index, (uintptr_t)location->file, 0);
    if (!*number) {
        *APPEND(excerpts->files, excerpts->file_count) = (struct excerpt_file){
            .name = location->file, .object_path = profile->objects[function->object].path};
        *number = (uint32_t)excerpts->file_count;
    }
    struct excerpt_file *file = &excerpts->files[*number - 1];

    uint32_t *place = map_at(&excerpts->span_index, *number, location->function);
    if (!*place) {
        *APPEND(file->spans, file->span_count) = (struct span){location->line, location->line};
        *place = (uint32_t)file->span_count;
    }
    struct span *span = &file->spans[*place - 1];
    if (location->line < span->first)
        span->first = location->line;
    if (location->line > span->last)
        span->last = location->line;
    return *number - 1;
}

static int by_first(const void *left, const void *right)
{
    return COMPARE(((const struct span *)left)->first, ((const struct span *)right)->first);
}

static void put_lines(FILE *out, const struct excerpt_file *file, const struct source *source)
{
    const char *separator = "";
    uint64_t line = 1;
    array_sort(file->spans, file->span_count, sizeof *file->spans, by_first);
    for (size_t i = 0; i < file->span_count; i++) {
        const struct span *span = &file->spans[i];
        if (line + LINES_BEFORE < span->first)
            line = span->first - LINES_BEFORE;
        for (; line <= (uint64_t)span->last + LINES_AFTER && line <= source->line_count; line++) {
            fprintf(out, "%s\"%zu\":", separator, (size_t)line);
            text_put_json(out, source->lines[line - 1]);
            separator = ",";
        }
    }
}

void excerpts_put_json(struct excerpts *excerpts, FILE *out, const struct options *options)
{
    putc('[', out);
    for (size_t i = 0; i < excerpts->file_count; i++) {
        const struct excerpt_file *file = &excerpts->files[i];
        struct source source;
        const char *problem = source_init(&source, file->name, options);
        if (!problem && source_is_newer(&source, file->object_path))
            problem = "changed since the build, so lines may be off";
        fputs(i ? ",\n{\"name\":" : "{\"name\":", out);
        text_put_json(out, file->name);
        fputs(",\"problem\":", out);
        text_put_json(out, problem ? problem : "");
        fputs(",\"lines\":{", out);
        put_lines(out, file, &source);
        fputs("}}", out);
        source_fini(&source);
    }
    putc(']', out);
}

void excerpts_fini(struct excerpts *excerpts)
{
    for (size_t i = 0; i < excerpts->file_count; i++)
        free(excerpts->files[i].spans);
    free(excerpts->files);
    map_fini(&excerpts->file_index);
    map_fini(&excerpts->span_index);
}
