#include "reporter/view/sheet.h"

#include "reporter/util/text.h"

#include <inttypes.h>
#include <string.h>

struct sheet sheet_begin(const struct report *report, const char *const *columns, size_t count)
{
    struct sheet sheet = {report->out, report->options->format == FORMAT_JSON, columns, count, 0};
    if (sheet.json)
        putc('[', sheet.out);
    else
        for (size_t i = 0; i < count; i++)
            fprintf(sheet.out, "%s%s", i ? "," : "", columns[i]);
    return sheet;
}

void sheet_end(const struct sheet *sheet)
{
    if (sheet->json)
        fputs(sheet->cells ? "}]" : "]", sheet->out);
    else
        putc('\n', sheet->out);
}

static FILE *next_cell(struct sheet *sheet)
{
    size_t column = sheet->cells % sheet->column_count;
    if (sheet->json) {
        const char *new_row = sheet->cells ? "},\n  {" : "\n  {";
        fprintf(sheet->out, "%s\"%s\": ", column ? ", " : new_row, sheet->columns[column]);
    } else {
        putc(column ? ',' : '\n', sheet->out);
    }
    sheet->cells++;
    return sheet->out;
}

void sheet_text(struct sheet *sheet, const char *text)
{
    FILE *out = next_cell(sheet);
    if (sheet->json) {
        text_put_json(out, text);
        return;
    }
    /* A spreadsheet would run these as a formula, quoted or not.  */
    char first = text[strspn(text, " ")];
    fputs(first && strchr("=+-@", first) ? "\"'" : "\"", out);
    text_put_replacing(out, text, "\"", (const char *const[]){"\"\""});
    putc('"', out);
}

void sheet_count(struct sheet *sheet, uint64_t count)
{
    fprintf(next_cell(sheet), "%" PRIu64, count);
}

void sheet_signed(struct sheet *sheet, int64_t number)
{
    fprintf(next_cell(sheet), "%" PRId64, number);
}

void sheet_seconds(struct sheet *sheet, double seconds)
{
    fprintf(next_cell(sheet), "%.6f", seconds);
}

void sheet_flag(struct sheet *sheet, bool flag)
{
    fputs(flag ? "true" : "false", next_cell(sheet));
}

void sheet_open_json(const struct report *report, const struct string_set *notes)
{
    fprintf(report->out, "{\"version\": 1, \"clock\": \"%s\", \"notes\": [",
            profile_clock_key(report->profile));
    for (size_t i = 0; i < notes->count; i++) {
        fputs(i ? ", " : "", report->out);
        text_put_json(report->out, notes->items[i]);
    }
    fputs("],\n ", report->out);
}
