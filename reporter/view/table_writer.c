#include "reporter/view/table_writer.h"

#include "reporter/util/text.h"

#include <inttypes.h>
#include <string.h>

struct table_writer table_writer_begin(const struct report *report, const char *const *columns,
                                       size_t count)
{
    struct table_writer writer = {report->out, report->options->format == FORMAT_JSON, columns,
                                  count, 0};
    if (writer.json)
        putc('[', writer.out);
    else
        for (size_t i = 0; i < count; i++)
            fprintf(writer.out, "%s%s", i ? "," : "", columns[i]);
    return writer;
}

void table_writer_end(const struct table_writer *writer)
{
    if (writer->json)
        fputs(writer->cells ? "}]" : "]", writer->out);
    else
        putc('\n', writer->out);
}

static FILE *next_cell(struct table_writer *writer)
{
    size_t column = writer->cells % writer->column_count;
    if (writer->json) {
        const char *new_row = writer->cells ? "},\n  {" : "\n  {";
        fprintf(writer->out, "%s\"%s\": ", column ? ", " : new_row, writer->columns[column]);
    } else {
        putc(column ? ',' : '\n', writer->out);
    }
    writer->cells++;
    return writer->out;
}

void table_writer_text(struct table_writer *writer, const char *text)
{
    FILE *out = next_cell(writer);
    if (writer->json) {
        text_put_json(out, text);
        return;
    }
    /* A spreadsheet would run these as a formula, quoted or not.  */
    char first = text[strspn(text, " ")];
    fputs(first && strchr("=+-@", first) ? "\"'" : "\"", out);
    text_put_replacing(out, text, "\"", (const char *const[]){"\"\""});
    putc('"', out);
}

void table_writer_count(struct table_writer *writer, uint64_t count)
{
    fprintf(next_cell(writer), "%" PRIu64, count);
}

void table_writer_signed(struct table_writer *writer, int64_t number)
{
    fprintf(next_cell(writer), "%" PRId64, number);
}

void table_writer_seconds(struct table_writer *writer, double seconds)
{
    fprintf(next_cell(writer), "%.6f", seconds);
}

void table_writer_flag(struct table_writer *writer, bool flag)
{
    fputs(flag ? "true" : "false", next_cell(writer));
}

void table_writer_open_json(const struct report *report, const struct string_set *notes)
{
    fprintf(report->out, "{\"version\": 1, \"clock\": \"%s\", \"notes\": [",
            profile_clock_key(report->profile));
    for (size_t i = 0; i < notes->count; i++) {
        fputs(i ? ", " : "", report->out);
        text_put_json(report->out, notes->items[i]);
    }
    fputs("],\n ", report->out);
    if (part_has_split(&report->profile->whole) && !report->options->diff.count)
        fprintf(report->out, "\"user_seconds\": %.6f, \"system_seconds\": %.6f, ",
                report->profile->whole.user_seconds, report->profile->whole.system_seconds);
    if (report->profile->is_stretch)
        fprintf(report->out, "\"from_seconds\": %.6f, \"to_seconds\": %.6f, ",
                report->profile->whole.timeline.start, report->profile->whole.timeline.end);
}
