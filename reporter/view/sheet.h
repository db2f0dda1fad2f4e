/* A table for programs to read, written cell by cell: CSV with a heading, or a JSON array of
   objects.  A row ends with its last column.  */
#ifndef REPORTER_VIEW_SHEET_H
#define REPORTER_VIEW_SHEET_H

#include "reporter/view/view.h"

struct sheet {
    FILE *out;
    bool json;
    const char *const *columns;
    size_t column_count;
    size_t cells; /* written so far */
};

/* Begin a table in the report's format, which is JSON or CSV.  COLUMNS must outlive it.  */
struct sheet sheet_begin(const struct report *report, const char *const *columns, size_t count);
void sheet_end(const struct sheet *sheet);

void sheet_text(struct sheet *sheet, const char *text);
void sheet_count(struct sheet *sheet, uint64_t count);
void sheet_signed(struct sheet *sheet, int64_t number);
void sheet_seconds(struct sheet *sheet, double seconds);
void sheet_flag(struct sheet *sheet, bool flag);

/* Open a JSON document with its version, clock and notes.  More members must follow.  */
void sheet_open_json(const struct report *report, const struct string_set *notes);

#endif
