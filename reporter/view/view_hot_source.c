/* -A on a terminal, or with --top or --threshold: the costly lines, with a few around each.  */
#include "reporter/view/listing.h"

#include "reporter/analysis/blame.h"

#include <stdlib.h>

enum {
    CONTEXT_LINES = 2,
    DEFAULT_LINES = 8,
    DEFAULT_PERCENT = 1 /* of the time of all the lines that could be shown */
};

struct hot_file {
    const struct file_cost *cost;
    double seconds;
    struct location *lines;
    size_t line_count;
};

/* The locations that may be shown: those that -A and -J select and that have source.  System
   headers are among them only if they were asked for, or if there is nothing else.  */
static bool *choose_locations(const struct report *report, const struct tally *tally,
                              const struct map *readable)
{
    const struct profile *profile = report->profile;
    bool *own = blame_own_locations(tally), any_own = false;
    bool *shown = xcalloc(profile->location_count, sizeof *shown);
    for (size_t i = 0; i < profile->location_count; i++) {
        const struct location *location = &profile->locations[i];
        struct symspec_marks marks = profile->functions[location->function].marks;
        shown[i] = location->line && map_get(readable, (uintptr_t)location->file, 0) &&
                   symspecs_select(report->options->specs, SYMSPEC_SOURCE, marks);
        own[i] = shown[i] && (own[i] || symspec_marked(marks.included, SYMSPEC_SOURCE));
        any_own |= own[i];
    }
    free(any_own ? shown : own);
    return any_own ? own : shown;
}

/* How many of BLAME's lines to show.  */
static size_t count_hot(const struct tally *tally, const struct blame *blame)
{
    const struct options *options = tally->profile->options;
    bool limited = options->top || options->threshold > 0;
    double all = 0;
    for (size_t i = 0; i < blame->count; i++)
        all += blame->items[i].seconds;
    size_t count = 0;
    for (; count < blame->count; count++) {
        double seconds = blame->items[count].seconds;
        if (limited ? !tally_has_room(tally, count, seconds)
                    : count == DEFAULT_LINES || (count && 100 * seconds < DEFAULT_PERCENT * all))
            break;
    }
    return count;
}

static int by_seconds(const void *left, const void *right)
{
    const struct hot_file *a = left, *b = right;
    int order = COMPARE(b->seconds, a->seconds);
    return order ? order : COMPARE(a->cost, b->cost);
}

static int by_line(const void *left, const void *right)
{
    return COMPARE(((const struct location *)left)->line, ((const struct location *)right)->line);
}

/* An item for each file of COSTS, the costliest first, with those of the first HOT lines of BLAME
   that are in it; to be freed, with their lines.  */
static struct hot_file *group_by_file(const struct profile *profile, const struct line_costs *costs,
                                      const struct blame *blame, size_t hot)
{
    struct hot_file *files = xcalloc(costs->file_count, sizeof *files);
    struct map numbers = {0};
    for (uint32_t i = 0; i < costs->file_count; i++) {
        files[i].cost = &costs->files[i];
        *map_at(&numbers, (uintptr_t)costs->files[i].name, 0) = i + 1;
    }
    for (size_t i = 0; i < blame->count; i++) {
        struct location location = profile->locations[blame->items[i].location];
        struct hot_file *file = &files[map_get(&numbers, (uintptr_t)location.file, 0) - 1];
        file->seconds += blame->items[i].seconds;
        if (i < hot)
            *APPEND(file->lines, file->line_count) = location;
    }
    map_fini(&numbers);
    array_sort(files, costs->file_count, sizeof *files, by_seconds);
    return files;
}

static void put_file(const struct report *report, const struct tally *tally, struct hot_file *file)
{
    struct source source;
    if (source_init(&source, file->cost->name, report->options))
        return;
    listing_check_age(report, file->cost, &source);
    char *remark = xformat(" %.2f s (%.1f%%)", file->seconds,
                           view_percent(file->seconds, cost_seconds(tally->cost)));
    listing_put_heading(report, &source, remark);
    free(remark);

    array_sort(file->lines, file->line_count, sizeof *file->lines, by_line);
    uint32_t done = 0;
    for (size_t i = 0; i < file->line_count; i++) {
        uint32_t line = file->lines[i].line;
        uint32_t first = line > CONTEXT_LINES ? line - CONTEXT_LINES : 1;
        /* A gap of one line would take as much room as the line.  */
        if (!i || first > (uint64_t)done + 2) {
            char *name = view_name(report, file->lines[i].function);
            fprintf(report->out, "%s%45s in %s%s\n", view_style(report, STYLE_FAINT), "...", name,
                    view_style(report, STYLE_PLAIN));
            free(name);
            done = first - 1;
        }
        uint32_t last = line < UINT32_MAX - CONTEXT_LINES ? line + CONTEXT_LINES : line;
        listing_put_lines(report, file->cost, &source, done + 1, last);
        done = last;
    }
    putc('\n', report->out);
    source_fini(&source);
}

bool view_hot_source(const struct report *report, const struct tally *tally,
                     const struct line_costs *costs, const struct map *readable)
{
    bool *shown = choose_locations(report, tally, readable);
    struct blame blame;
    blame_init(&blame, tally, shown);
    blame_merge_lines(&blame, report->profile);
    size_t hot = count_hot(tally, &blame);
    struct hot_file *files = group_by_file(report->profile, costs, &blame, hot);
    for (size_t i = 0; i < costs->file_count; i++) {
        if (files[i].line_count)
            put_file(report, tally, &files[i]);
        free(files[i].lines);
    }

    double seconds = 0;
    for (size_t i = 0; i < hot; i++)
        seconds += blame.items[i].seconds;
    if (readable->count)
        fprintf(report->out,
                "Costly lines shown: %zu of %zu, which take %.1f%% with their calls to libraries.\n"
                "--top=N shows more or fewer, and --threshold=0 whole files.\n",
                hot, blame.count, view_percent(seconds, cost_seconds(tally->cost)));
    free(files);
    blame_fini(&blame);
    free(shown);
    return hot;
}
