/* Users' text measured, cut and folded for the columns of a terminal.  */
#ifndef REPORTER_UTIL_COLUMNS_H
#define REPORTER_UTIL_COLUMNS_H

/* The most columns that a terminal gives TEXT, once it is made safe.  */
int columns_count(const char *text);

/* TEXT made safe and, if it is wider than COLUMNS, with "..." for its middle; to be freed.  */
char *columns_fit(const char *text, int columns);

/* The same with blanks after it, to fill COLUMNS.  */
char *columns_fill(const char *text, int columns);

/* Put "..." for the end of SAFE, which is from text_safe, if it is wider than COLUMNS.  */
void columns_clip(char *safe, int columns);

/* Take a line of at most COLUMNS from *SAFE, and move that to the next.  Returns its length in
   bytes.  It ends at a blank, unless the word there is too long for any line.  */
int columns_take_line(const char **safe, int columns);

#endif
