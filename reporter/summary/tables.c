/* The costliest functions, and the costliest lines with their source.  */
#include "reporter/summary/sections.h"

#include "reporter/view/source.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_FUNCTIONS = 8,
    MOST_LINES = 7,
    NEEDED_ROWS = 3 /* of each table, however crowded the screen */
};

static size_t spare_of(size_t row)
{
    return row < NEEDED_ROWS ? 0 : row;
}

static bool is_listed(const struct summary *summary, size_t index)
{
    if (index == summary->tally.row_count)
        return false;
    const struct row *row = &summary->tally.rows[index];
    /* With no time at all, rows come in order of calls.  */
    return (cost_is_zero(summary->tally.cost) ? row->calls > 0 : cost_seconds(row->self) > 0) &&
           summary_has_room(summary, index, MOST_FUNCTIONS, cost_seconds(row->self));
}

static void add_function(struct summary *summary, size_t index)
{
    const struct row *row = &summary->tally.rows[index];
    char *calls = row->calls ? xformat("%" PRIu64, row->calls) : xstrdup("");
    char *figures =
        xformat("%5.1f%% %5.1f%%%*s  ", summary_percent(summary, cost_seconds(row->self)),
                summary_percent(summary, cost_seconds(row->total)),
                summary->profile->has_calls ? 12 : 0, calls);
    const char *state = row->self.waiting > cost_seconds(row->self) / 2 ? ", mostly blocked" : "";
    char *label = summary_label(summary, row->function,
                                summary->screen.width - (int)(strlen(figures) + strlen(state)));
    screen_add(&summary->screen, STYLE_PLAIN, spare_of(index), "%s%s%s", figures, label, state);
    free(label);
    free(figures);
    free(calls);
}

void summary_add_functions(struct summary *summary)
{
    if (is_listed(summary, 0))
        screen_add_heading(&summary->screen, summary->profile->has_calls
                                                 ? "  self  total       calls  Costliest functions"
                                                 : "  self  total  Costliest functions");
    for (size_t i = 0; is_listed(summary, i); i++)
        add_function(summary, i);
}

/* The source at LOCATION with single blanks between its words, or "" if it cannot be read or may
   have moved; to be freed.  */
static char *code_at(struct summary *summary, struct location location)
{
    const struct profile *profile = summary->profile;
    const struct object *object = &profile->objects[profile->functions[location.function].object];
    struct source source;
    bool found = !source_init(&source, location.file, summary->report->options);
    summary->has_source |= found;
    found = found && location.line <= source.line_count && !source_is_newer(&source, object->path);
    char *code = xstrdup(found ? source.lines[location.line - 1] : ""), *end = code;
    for (const char *at = code; *at; at++)
        if (*at != ' ' && *at != '\t')
            *end++ = *at;
        else if (end > code && end[-1] != ' ')
            *end++ = ' ';
    *end = '\0';
    source_fini(&source);
    return code;
}

struct line_row {
    char *place, *name, *code;
};

static int wider(int columns, const char *text)
{
    return columns_count(text) > columns ? columns_count(text) : columns;
}

static void add_line_rows(struct summary *summary, const struct blamed *lines, size_t count)
{
    const struct location *locations = summary->profile->locations;
    struct line_row *rows = xcalloc(count, sizeof *rows);
    int places = 0, names = 0, codes = 0;
    for (size_t i = 0; i < count; i++) {
        rows[i].place = summary_place(summary, locations[lines[i].location]);
        rows[i].code = code_at(summary, locations[lines[i].location]);
        places = wider(places, rows[i].place);
        codes = wider(codes, rows[i].code);
    }
    /* Names get two fifths of the room, and whatever the code leaves.  */
    int room = summary->screen.width - places - (int)strlen("100.0%      ");
    int most = room - codes > room * 2 / 5 ? room - codes : room * 2 / 5;
    for (size_t i = 0; i < count; i++) {
        rows[i].name = summary_name(summary, locations[lines[i].location].function, most);
        names = wider(names, rows[i].name);
    }
    for (size_t i = 0; i < count; i++) {
        char *place = columns_fill(rows[i].place, places),
             *name = columns_fill(rows[i].name, names);
        screen_add(&summary->screen, STYLE_PLAIN, spare_of(i), "%5.1f%%  %s  %s  %s",
                   summary_percent(summary, lines[i].seconds), place, name, rows[i].code);
        free(place);
        free(name);
        free(rows[i].place);
        free(rows[i].name);
        free(rows[i].code);
    }
    free(rows);
}

void summary_add_lines(struct summary *summary)
{
    struct blame blame;
    blame_init(&blame, &summary->tally, summary->own);
    blame_merge_lines(&blame, summary->profile);
    size_t count = 0;
    while (count < blame.count &&
           summary_has_room(summary, count, MOST_LINES, blame.items[count].seconds))
        count++;
    if (count) {
        screen_add_heading(&summary->screen,
                           summary->profile->has_stacks
                               ? " share  Costliest lines, with their calls to libraries"
                               : "  self  Costliest lines");
        add_line_rows(summary, blame.items, count);
    }
    blame_fini(&blame);
}
