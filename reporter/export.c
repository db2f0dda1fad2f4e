#include "reporter/export.h"

#include "reporter/demangle.h"
#include "reporter/text.h"

#include <stdlib.h>
#include <string.h>

bool export_is_split(const struct report *report)
{
    return report->parts != &report->profile->whole;
}

const char *export_clock(const struct profile *profile)
{
    return profile->clock == COMPANION_CLOCK_WALL ? "wall-clock time" : "CPU time";
}

uint64_t export_microseconds(struct cost cost)
{
    return ((uint64_t)(cost_seconds(cost) * 2e6) + 1) / 2;
}

char *export_short_label(const struct profile *profile, uint32_t function, unsigned width)
{
    const struct function *named = &profile->functions[function];
    if (profile->options->full_names || strlen(named->name) <= width)
        return view_label(profile, function);
    char *name = demangle_shorten(named->name, width);
    char *label = xformat("%s%s", name, named->is_inline ? " (inline)" : "");
    free(name);
    return label;
}

bool *export_selection(const struct profile *profile)
{
    struct options options = *profile->options;
    options.top = 0;
    options.threshold = -1;
    struct profile unlimited = *profile;
    unlimited.options = &options;

    bool *selected = xcalloc(profile->function_count, sizeof *selected);
    struct tally tally;
    tally_init(&tally, &unlimited, &unlimited.whole, TALLY_EXPORT);
    for (size_t i = 0; i < tally.row_count; i++)
        selected[tally.rows[i].function] = true;
    tally_fini(&tally);
    return selected;
}

void export_put(FILE *out, const char *text, const char *specials, const char *const *replacements)
{
    char *safe = text_safe(text);
    for (const char *at = safe; *at;) {
        size_t plain = strcspn(at, specials);
        fwrite(at, 1, plain, out);
        at += plain;
        if (*at)
            fputs(replacements[strchr(specials, *at++) - specials], out);
    }
    free(safe);
}

void export_put_markup(FILE *out, const char *text)
{
    /* U+FFFE and U+FFFF are valid UTF-8 but not valid XML: they become U+FFFD.  */
    char *copy = xstrdup(text);
    for (char *at = copy; (at = strstr(at, "\xef\xbf")); at += 2)
        if (at[2] == '\xbe' || at[2] == '\xbf')
            at[2] = '\xbd';
    export_put(out, copy, "&<>", (const char *const[]){"&amp;", "&lt;", "&gt;"});
    free(copy);
}

struct walk walk_start(const struct tree *tree)
{
    return (struct walk){.tree = tree, .path = xcalloc(tree->count, sizeof(uint32_t))};
}

bool walk_next(struct walk *walk)
{
    if (++walk->index >= walk->tree->count) {
        free(walk->path);
        return false;
    }
    walk->node = &walk->tree->nodes[walk->index];
    walk->path[walk->node->depth] = walk->index;
    return true;
}

bool walk_is_outermost(const struct walk *walk, struct map *seen, uint64_t key)
{
    uint32_t *last = map_at(seen, key, 0);
    uint32_t depth = walk->tree->nodes[*last].depth;
    if (*last && depth < walk->node->depth && walk->path[depth] == *last)
        return false;
    *last = walk->index;
    return true;
}
