/* -A: source files with time and call counts beside each line.  */
#include "reporter/view/listing.h"

#include "reporter/util/diag.h"
#include "reporter/util/text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_MISSING = 3 /* files named below the costly lines */
};

/* The text starts at a tab stop, so that its tabs look as they do in an editor.  */
static const char COLUMNS[] = "   self   total    entered calls made    line";

static void put_seconds(FILE *out, double seconds)
{
    if (seconds > 0)
        fprintf(out, "%7.2f ", seconds);
    else
        fprintf(out, "%7s ", "");
}

static void put_count(FILE *out, uint64_t count, char mark, const char *if_none)
{
    if (count)
        fprintf(out, "%10" PRIu64 "%c", count, mark);
    else
        fprintf(out, "%10s ", if_none);
}

static void put_text(FILE *out, const char *text)
{
    char *copy = xstrdup(text);
    for (char *rest = copy; rest;) {
        text_put(out, strsep(&rest, "\t"));
        putc(rest ? '\t' : '\n', out);
    }
    free(copy);
}

/* Line 0 is the compiler's word for code that belongs to no line.  */
static void put_line(const struct report *report, const struct line_cost *line,
                     const struct source *source)
{
    FILE *out = report->out;
    fputs(view_style(report, line->self > 0 ? STYLE_HOT : STYLE_PLAIN), out);
    put_seconds(out, line->self);
    put_seconds(out, line->total);
    put_count(out, line->entries >= report->options->min_count ? line->entries : 0,
              line->uncounted ? '+' : ' ', line->defines && !line->uncounted ? "#####" : "");
    put_count(out, line->calls, ' ', "");
    fprintf(out, "%s%7" PRIu32 " | ", view_style(report, STYLE_PLAIN), line->number);
    if (line->number && line->number <= source->line_count)
        put_text(out, source->lines[line->number - 1]);
    else
        fputs(line->number ? "<past the end of the file>\n" : "<code of no one line>\n", out);
}

static int by_cost(const void *left, const void *right)
{
    const struct line_cost *a = left, *b = right;
    int order = COMPARE(b->self, a->self);
    if (!order)
        order = COMPARE(b->total, a->total);
    if (!order)
        order = COMPARE(b->entries, a->entries);
    return order ? order : COMPARE(a->number, b->number);
}

static void put_top_lines(const struct report *report, const struct file_cost *file,
                          const struct source *source)
{
    uint64_t length = report->options->table_length;
    if (!length)
        return;
    struct line_cost *lines = xcalloc(file->line_count, sizeof *lines);
    memcpy(lines, file->lines, file->line_count * sizeof *lines);
    array_sort(lines, file->line_count, sizeof *lines, by_cost);
    fprintf(report->out, "\nTop %" PRIu64 " Lines:\n\n%s\n", length, COLUMNS);
    for (size_t i = 0; i < file->line_count && i < length; i++)
        put_line(report, &lines[i], source);
    free(lines);
}

void listing_put_heading(const struct report *report, const struct source *source,
                         const char *remark)
{
    fprintf(report->out, "%s*** File ", view_style(report, STYLE_HEADING));
    text_put(report->out, source->path);
    fprintf(report->out, ":%s%s\n%s\n", remark, view_style(report, STYLE_PLAIN), COLUMNS);
}

void listing_put_lines(const struct report *report, const struct file_cost *file,
                       const struct source *source, uint32_t first, uint32_t last)
{
    size_t next = 0;
    while (next < file->line_count && file->lines[next].number < first)
        next++;
    for (uint32_t number = first; number <= last && number <= source->line_count; number++) {
        if (next < file->line_count && file->lines[next].number == number)
            put_line(report, &file->lines[next++], source);
        else if (number)
            put_line(report, &(struct line_cost){.number = number}, source);
    }
    while (next < file->line_count && file->lines[next].number <= last)
        put_line(report, &file->lines[next++], source);
}

static void put_listing(const struct report *report, const struct file_cost *file,
                        const struct source *source)
{
    listing_put_heading(report, source, "");
    listing_put_lines(report, file, source, 0, UINT32_MAX);
    put_top_lines(report, file, source);
    putc('\n', report->out);
}

/* -y.  Sources with one name, from different directories, follow each other in one file.  */
static bool write_listing(const struct report *report, const struct file_cost *file,
                          const struct source *source, struct string_set *written)
{
    char *path = xformat("%s-ann", text_base_name(file->name));
    size_t count = written->count;
    struct report separate = *report;
    separate.colour = false;
    separate.out = fopen(path, string_set_add(written, path) < count ? "a" : "w");
    bool done = separate.out != NULL;
    if (done) {
        put_listing(&separate, file, source);
        done = !ferror(separate.out);
        done = fclose(separate.out) == 0 && done;
    }
    if (!done)
        diag("%s: %s", path, strerror(errno));
    free(path);
    return done;
}

void listing_check_age(const struct report *report, const struct file_cost *file,
                       const struct source *source)
{
    const struct object *object = &report->profile->objects[file->object];
    if (file->lines[file->line_count - 1].number > source->line_count)
        diag("%s: source is shorter than it was when %s was built", source->path, object->name);
    else if (source_is_newer(source, object->path))
        diag("%s: source is newer than %s, so lines may have moved", source->path, object->name);
}

/* One warning is enough for a tree that has moved, and few expect the source of a library.  */
static void add_missing(struct line_costs *missing, const struct file_cost *file, bool is_program,
                        const char *cause, bool *warned)
{
    if (is_program && !*warned) {
        diag("%s: %s", file->name, cause);
        *warned = true;
    }
    if (is_program || file->self > 0)
        *APPEND(missing->files, missing->file_count) = *file;
}

static void put_missing(const struct report *report, const struct line_costs *missing, size_t most)
{
    if (missing->file_count)
        fputs("*** Self seconds in files whose source could not be read:\n", report->out);
    for (size_t i = 0; i < missing->file_count && i < most; i++) {
        fprintf(report->out, "%7.2f  ", missing->files[i].self);
        text_put(report->out, missing->files[i].name);
        putc('\n', report->out);
    }
}

static bool shows_whole_files(const struct report *report)
{
    const struct options *options = report->options;
    if (options->separate_files)
        return true;
    return !options->top && (options->threshold < 0 ? !report->terminal : options->threshold == 0);
}

bool view_source(const struct report *report, const struct tally *tally)
{
    const struct options *options = report->options;
    struct line_costs costs, missing = {0};
    struct string_set written = {0};
    struct map readable = {0};
    bool done = true, warned = false, whole = shows_whole_files(report);
    line_costs_init(&costs, tally, options);
    for (size_t i = 0; done && i < costs.file_count; i++) {
        const struct file_cost *file = &costs.files[i];
        struct source source;
        const char *cause = source_init(&source, file->name, options);
        if (cause) {
            bool is_program = report->profile->objects[file->object].is_program;
            /* Among the costly lines, a library's time shows where it was called.  */
            if (whole || is_program)
                add_missing(&missing, file, is_program, cause, &warned);
            continue;
        }
        *map_at(&readable, (uintptr_t)file->name, 0) = true;
        if (whole)
            listing_check_age(report, file, &source);
        if (options->separate_files)
            done = write_listing(report, file, &source, &written);
        else if (whole)
            put_listing(report, file, &source);
        source_fini(&source);
    }
    bool listed = whole ? readable.count > 0 : view_hot_source(report, tally, &costs, &readable);
    put_missing(report, &missing, whole ? SIZE_MAX : MOST_MISSING);
    if (listed && !options->separate_files)
        view_explain(report,
                     "Self seconds were spent in the line's own code; total adds all it called.\n"
                     "Entered counts calls to the function that starts on the line: ##### is\n"
                     "none, or fewer than -m; + means that it also ran inlined, uncounted.");
    free(missing.files);
    map_fini(&readable);
    string_set_fini(&written);
    line_costs_fini(&costs);
    return done;
}
