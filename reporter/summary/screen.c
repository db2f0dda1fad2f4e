#include "reporter/summary/screen.h"

#include "reporter/util/text.h"

#include <stdlib.h>
#include <string.h>

struct screen_line {
    char *text;
    enum style style;
    size_t spare;
};

void screen_add(struct screen *screen, enum style style, size_t spare, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = xvformat(format, arguments);
    va_end(arguments);

    char *safe = text_safe(text);
    for (size_t length = strlen(safe); length && safe[length - 1] == ' '; length--)
        safe[length - 1] = '\0';
    columns_clip(safe, screen->width);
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
    for (; most > 1 && columns_count(rest) > room; most--, label = "") {
        const char *line = rest;
        int length = columns_take_line(&rest, room);
        screen_add(screen, style, spare, "%-*s%.*s", indent, label, length, line);
    }
    char *last = columns_fit(rest, room);
    screen_add(screen, style, spare, "%-*s%s", indent, label, last);
    bool whole = columns_count(rest) <= room;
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
