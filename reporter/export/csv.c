/* --format=csv: a row for each function, or with -l for each line.  */
#include "reporter/export/export.h"
#include "reporter/view/table_writer.h"

#include <stdlib.h>

static const char *const columns[] = {"name",         "object",         "file",
                                      "line",         "inline",         "calls",
                                      "self_seconds", "total_seconds",  "self_waiting_seconds",
                                      "samples",      "part",           "pid",
                                      "tid",          "recursive_calls"};

enum {
    FIRST_PART_COLUMN = 10,
    PART_COLUMNS = 3
};

static void put_row(struct table_writer *writer, const struct report *report,
                    const struct part *part, struct location place, const struct row *figures)
{
    const struct function *function = &report->profile->functions[place.function];
    table_writer_text(writer, function->name);
    table_writer_text(writer, report->profile->objects[function->object].name);
    table_writer_text(writer, place.file ? place.file : "");
    table_writer_count(writer, place.line);
    table_writer_flag(writer, function->is_inline);
    table_writer_count(writer, figures->calls);
    table_writer_seconds(writer, cost_seconds(figures->self));
    table_writer_seconds(writer, cost_seconds(figures->total));
    table_writer_seconds(writer, figures->self.waiting);
    table_writer_count(writer, figures->self.samples);
    if (view_is_split(report)) {
        table_writer_text(writer, part->label);
        table_writer_count(writer, part->pid);
        table_writer_count(writer, part->tid);
    }
    if (!report->options->lines)
        table_writer_count(writer, figures->recursive_calls);
}

static void put_part(struct table_writer *writer, const struct report *report,
                     const struct part *part)
{
    const struct profile *profile = report->profile;
    struct tally tally;
    tally_init(&tally, profile, part, TALLY_EXPORT);
    if (report->options->lines) {
        for (const struct line *line = tally.lines; line < tally.lines + tally.line_count; line++)
            put_row(writer, report, part, profile->locations[line->location],
                    &(struct row){.calls = line->calls, .self = line->self, .total = line->total});
    } else {
        for (size_t i = 0; i < tally.row_count; i++) {
            const struct row *row = &tally.rows[i];
            put_row(writer, report, part, profile_definition(profile, row->function), row);
        }
    }
    tally_fini(&tally);
}

int export_csv(const struct report *report)
{
    const char *names[COUNT_OF(columns)];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        if (view_is_split(report) || i < FIRST_PART_COLUMN || i >= FIRST_PART_COLUMN + PART_COLUMNS)
            names[count++] = columns[i];
    count -= report->options->lines; /* a line has no recursive calls */
    struct table_writer writer = table_writer_begin(report, names, count);
    for (size_t i = 0; i < report->part_count; i++)
        put_part(&writer, report, &report->parts[i]);
    table_writer_end(&writer);
    return EXIT_SUCCESS;
}
