/* Lines that are gathered first, and printed once it is known how many fit.  */
#ifndef REPORTER_SUMMARY_SCREEN_H
#define REPORTER_SUMMARY_SCREEN_H

#include "reporter/util/columns.h"
#include "reporter/view/view.h"

enum {
    SCREEN_ROWS = 49, /* of 50: the shell's prompt takes one */
    SCREEN_COLUMNS = 120
};

struct screen {
    int width;
    struct screen_line *lines;
    size_t count;
};

/* Add a line, which may hold users' text and is cut to the width.  SPARE is 0 for a line that is
   needed.  The greater it is, the sooner the line is left out.  */
void screen_add(struct screen *screen, enum style style, size_t spare, const char *format, ...)
    PRINTF_LIKE(4, 5);

/* Add a blank line and a heading.  */
void screen_add_heading(struct screen *screen, const char *heading);

/* Add TEXT after LABEL, folded at blanks into at most MOST lines, which are indented alike.
   Returns whether all of it found room.  */
bool screen_add_folded(struct screen *screen, enum style style, size_t spare, const char *label,
                       const char *text, size_t most);

/* Print at most ROWS lines to REPORT.  */
void screen_print(struct screen *screen, const struct report *report, size_t rows);

void screen_fini(struct screen *screen);

#endif
