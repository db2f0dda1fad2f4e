#include "reporter/summary/sections.h"

#include "reporter/util/cxx_name.h"
#include "reporter/util/shorten.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    FILE_COLUMNS = 24,
    OBJECT_COLUMNS = 20
};

/* NAME with no types, and with as few of its outer scopes as COLUMNS allow; to be freed.  */
static char *innermost_of(const char *name, int columns)
{
    char *bare = cxx_name_bare(name);
    int room = columns_count(bare) > columns ? columns - (int)strlen("...") : columns;
    const char *rest = shorten_scopes(bare, room > 0 ? (unsigned)room : 0);
    char *inner = xformat("%s%s", rest == bare ? "" : "...", rest);
    free(bare);
    return inner;
}

char *summary_first_name(const struct function *function)
{
    const char *name = function->name, *bar = function->is_merged ? strstr(name, " | ") : NULL;
    return bar ? xformat("%.*s", (int)(bar - name), name) : xstrdup(name);
}

char *summary_name(const struct summary *summary, uint32_t function, int columns)
{
    const struct function *it = &summary->profile->functions[function];
    char *shorter = it->is_unnamed ? xstrdup(it->name) : shorten_types(it->name, (unsigned)columns);
    if (!it->is_unnamed && columns_count(shorter) > columns) {
        const char *mark = it->is_merged ? " (merged)" : "";
        char *first = summary_first_name(it);
        char *inner = innermost_of(first, columns - (int)strlen(mark));
        free(shorter);
        shorter = xformat("%s%s", inner, mark);
        free(inner);
        free(first);
    }
    char *name = columns_fit(shorter, columns);
    free(shorter);
    return name;
}

char *summary_label(const struct summary *summary, uint32_t function, int columns)
{
    const struct profile *profile = summary->profile;
    const struct function *it = &profile->functions[function];
    bool names_object = !it->is_unnamed && it->object != OBJECT_NONE &&
                        (it->object != OBJECT_EXECUTABLE || profile->program_count > 1);
    char *object = columns_fit(profile->objects[it->object].name, OBJECT_COLUMNS);
    char *suffix =
        names_object ? xformat(" (%s)", object) : xstrdup(it->is_inline ? " (inline)" : "");
    char *name = summary_name(summary, function, columns - columns_count(suffix));
    char *label = xformat("%s%s", name, suffix);
    free(name);
    free(suffix);
    free(object);
    return label;
}

char *summary_place(const struct summary *summary, struct location location)
{
    if (!location.file || !location.line)
        return xstrdup("");
    char *file = columns_fit(view_file(summary->report, location.file), FILE_COLUMNS);
    char *place = xformat("%s:%" PRIu32, file, location.line);
    free(file);
    return place;
}

double summary_percent(const struct summary *summary, double seconds)
{
    return view_percent(seconds, cost_seconds(summary->tally.cost));
}

bool summary_has_room(const struct summary *summary, size_t shown, size_t most, double seconds)
{
    const double least_percent = 0.5;
    const struct options *options = summary->report->options;
    return shown < (options->top ? SCREEN_ROWS : most) &&
           tally_has_room(&summary->tally, shown, seconds) &&
           (options_choose_rows(options) ||
            100 * seconds >= least_percent * cost_seconds(summary->tally.cost));
}
