/* A table for programs to read, written cell by cell: CSV with a heading, or a JSON array of
   objects.  A row ends with its last column.  */
#ifndef REPORTER_VIEW_TABLE_WRITER_H
#define REPORTER_VIEW_TABLE_WRITER_H

#include "reporter/view/view.h"

struct table_writer {
    FILE *out;
    bool json;
    const char *const *columns;
    size_t column_count;
    size_t cells; /* written so far */
};

/* Begin a table in the report's format, which is JSON or CSV.  COLUMNS must outlive it.  */
struct table_writer table_writer_begin(const struct report *report, const char *const *columns,
                                       size_t count);
void table_writer_end(const struct table_writer *writer);

void table_writer_text(struct table_writer *writer, const char *text);
void table_writer_count(struct table_writer *writer, uint64_t count);
void table_writer_signed(struct table_writer *writer, int64_t number);
void table_writer_seconds(struct table_writer *writer, double seconds);
void table_writer_flag(struct table_writer *writer, bool flag);

/* Open a JSON document with its version, clock and notes.  More members must follow.  */
void table_writer_open_json(const struct report *report, const struct string_set *notes);

#endif
