#include "reporter/summary/screen.h"

#include "reporter/util/text.h"

#include <stdlib.h>
#include <string.h>

struct screen_line {
    char *text;
    enum style style;
    size_t spare;
};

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

/* The functions from here to screen_columns take text that is safe.  */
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

int screen_columns(const char *text)
{
    char *safe = text_safe(text);
    int columns = columns_of(safe);
    free(safe);
    return columns;
}

/* The end of a name or a path says more than its start, so it keeps more.  */
char *screen_fit(const char *text, int columns)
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

char *screen_fill(const char *text, int columns)
{
    char *fitted = screen_fit(text, columns);
    char *filled = xformat("%s%*s", fitted, columns - columns_of(fitted), "");
    free(fitted);
    return filled;
}

void screen_add(struct screen *screen, enum style style, size_t spare, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = xvformat(format, arguments);
    va_end(arguments);

    char *safe = text_safe(text);
    for (size_t length = strlen(safe); length && safe[length - 1] == ' '; length--)
        safe[length - 1] = '\0';
    if (columns_of(safe) > screen->width)
        memcpy(safe + start_within(safe, screen->width - DOTS), dots, sizeof dots);
    *APPEND(screen->lines, screen->count) = (struct screen_line){safe, style, spare};
    free(text);
}

void screen_add_heading(struct screen *screen, const char *heading)
{
    screen_add(screen, STYLE_PLAIN, 0, "%s", "");
    screen_add(screen, STYLE_HEADING, 0, "%s", heading);
}

bool screen_add_folded(struct screen *screen, enum style style, size_t spare, const char *label,
                       const char *text, size_t most)
{
    char *safe = text_safe(text);
    const char *rest = safe;
    int indent = (int)strlen(label), room = screen->width - indent;
    for (; most > 1 && columns_of(rest) > room; most--, label = "") {
        int length = start_within(rest, room), blank = length;
        while (blank > length / 2 && rest[blank] != ' ')
            blank--;
        length = rest[blank] == ' ' ? blank : length;
        screen_add(screen, style, spare, "%-*s%.*s", indent, label, length, rest);
        rest += length + (rest[length] == ' ');
    }
    char *last = screen_fit(rest, room);
    screen_add(screen, style, spare, "%-*s%s", indent, label, last);
    bool whole = columns_of(rest) <= room;
    free(last);
    free(safe);
    return whole;
}

/* Of equally spare lines, the last goes first.  */
static void drop_sparest(struct screen *screen)
{
    struct screen_line *sparest = screen->lines, *end = screen->lines + screen->count;
    for (struct screen_line *line = screen->lines; line < end; line++)
        sparest = line->spare >= sparest->spare ? line : sparest;
    free(sparest->text);
    memmove(sparest, sparest + 1, (size_t)(end - sparest - 1) * sizeof *sparest);
    screen->count--;
}

void screen_print(struct screen *screen, const struct report *report, size_t rows)
{
    while (screen->count > rows)
        drop_sparest(screen);
    for (const struct screen_line *line = screen->lines; line < screen->lines + screen->count;
         line++) {
        if (line->style == STYLE_PLAIN)
            fprintf(report->out, "%s\n", line->text);
        else
            fprintf(report->out, "%s%s%s\n", view_style(report, line->style), line->text,
                    view_style(report, STYLE_PLAIN));
    }
}

void screen_fini(struct screen *screen)
{
    for (size_t i = 0; i < screen->count; i++)
        free(screen->lines[i].text);
    free(screen->lines);
}
