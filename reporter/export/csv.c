/* --format=csv: a row for each function, or with -l for each line.  */
#include "reporter/export/export.h"
#include "reporter/view/sheet.h"

#include <stdlib.h>

static const char *const columns[] = {"name",         "object",        "file",
                                      "line",         "inline",        "calls",
                                      "self_seconds", "total_seconds", "self_waiting_seconds",
                                      "samples",      "part",          "pid",
                                      "tid"};

enum {
    PART_COLUMNS = 3
};

static void put_row(struct sheet *sheet, const struct report *report, const struct part *part,
                    struct location place, const struct line *figures)
{
    const struct function *function = &report->profile->functions[place.function];
    sheet_text(sheet, function->name);
    sheet_text(sheet, report->profile->objects[function->object].name);
    sheet_text(sheet, place.file ? place.file : "");
    sheet_count(sheet, place.line);
    sheet_flag(sheet, function->is_inline);
    sheet_count(sheet, figures->calls);
    sheet_seconds(sheet, cost_seconds(figures->self));
    sheet_seconds(sheet, cost_seconds(figures->total));
    sheet_seconds(sheet, figures->self.waiting);
    sheet_count(sheet, figures->self.samples);
    if (view_is_split(report)) {
        sheet_text(sheet, part->label);
        sheet_count(sheet, part->pid);
        sheet_count(sheet, part->tid);
    }
}

static void put_part(struct sheet *sheet, const struct report *report, const struct part *part)
{
    const struct profile *profile = report->profile;
    struct tally tally;
    tally_init(&tally, profile, part, TALLY_EXPORT);
    if (report->options->lines) {
        for (size_t i = 0; i < tally.line_count; i++)
            put_row(sheet, report, part, profile->locations[tally.lines[i].location],
                    &tally.lines[i]);
    } else {
        for (size_t i = 0; i < tally.row_count; i++) {
            const struct row *row = &tally.rows[i];
            put_row(sheet, report, part, profile_definition(profile, row->function),
                    &(struct line){.calls = row->calls, .self = row->self, .total = row->total});
        }
    }
    tally_fini(&tally);
}

int export_csv(const struct report *report)
{
    size_t count = COUNT_OF(columns) - (view_is_split(report) ? 0 : PART_COLUMNS);
    struct sheet sheet = sheet_begin(report, columns, count);
    for (size_t i = 0; i < report->part_count; i++)
        put_part(&sheet, report, &report->parts[i]);
    sheet_end(&sheet);
    return EXIT_SUCCESS;
}
