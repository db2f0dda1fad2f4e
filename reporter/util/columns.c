#include "reporter/util/columns.h"

#include "reporter/util/alloc.h"
#include "reporter/util/text.h"

#include <stdlib.h>
#include <string.h>

static const char dots[] = "...";
enum {
    DOTS = sizeof dots - 1
};

/* Every wide character takes three bytes or more in UTF-8.  To count all such as wide needs no
   locale, and errs on the side of short lines.  */
static int character_columns(const char *at)
{
    return text_character_size(at) >= 3 ? 2 : 1;
}

/* The functions from here to columns_count take text that is safe.  */
static int columns_of(const char *text)
{
    int columns = 0;
    for (; *text; text += text_character_size(text))
        columns += character_columns(text);
    return columns;
}

/* The length in bytes of the longest start of TEXT that fits in COLUMNS.  */
static int start_within(const char *text, int columns)
{
    const char *at = text;
    while (*at && (columns -= character_columns(at)) >= 0)
        at += text_character_size(at);
    return (int)(at - text);
}

static const char *end_within(const char *text, int columns)
{
    for (int excess = columns_of(text) - columns; excess > 0 && *text;
         text += text_character_size(text))
        excess -= character_columns(text);
    return text;
}

int columns_count(const char *text)
{
    char *safe = text_safe(text);
    int columns = columns_of(safe);
    free(safe);
    return columns;
}

/* The end of a name or a path says more than its start, so it keeps more.  */
char *columns_fit(const char *text, int columns)
{
    char *safe = text_safe(text);
    if (columns_of(safe) <= columns)
        return safe;
    int head = (columns - DOTS) / 4;
    char *cut = xformat("%.*s%s%s", start_within(safe, head), safe, dots,
                        end_within(safe, columns - DOTS - head));
    free(safe);
    return cut;
}

char *columns_fill(const char *text, int columns)
{
    char *fitted = columns_fit(text, columns);
    char *filled = xformat("%s%*s", fitted, columns - columns_of(fitted), "");
    free(fitted);
    return filled;
}

void columns_clip(char *safe, int columns)
{
    if (columns_of(safe) > columns)
        memcpy(safe + start_within(safe, columns - DOTS), dots, sizeof dots);
}

int columns_take_line(const char **safe, int columns)
{
    const char *line = *safe, *end = line + start_within(line, columns), *word = end;
    while (word > line && word[-1] != ' ')
        word--;
    if (*end && *end != ' ' && word > line &&
        strcspn(word, " ") <= (size_t)start_within(word, columns))
        end = word;
    *safe = end + strspn(end, " ");
    while (end > line && end[-1] == ' ')
        end--;
    return (int)(end - line);
}
