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

/* A part's whole time is known to within a sample, so the error of a share of it is binomial: it
   shrinks as the share nears the whole.  But very short threads are given their time by samples. */
double export_variance(const struct profile *profile, const struct part *part, struct cost cost)
{
    const uint64_t short_part_samples = 10;
    double error = profile_error(profile, cost), period = profile->period_seconds;
    double rest = part->cost.samples < short_part_samples
                      ? 1
                      : 1 - view_percent(cost_seconds(cost), cost_seconds(part->cost)) / 100;
    return (rest > 0 ? error * error * rest : 0) + period * period;
}

static bool is_operator(const char *text)
{
    return strncmp(text, "operator", strlen("operator")) == 0;
}

/* A shortened C++ NAME, less as much of its return type and outer scopes as it takes for what
   stands before the parameters to fit WIDTH.  Operators and lambdas keep their scope.  */
static const char *drop_scopes(const char *name, unsigned width)
{
    const char *rest = name, *end = strrchr(name, '(');
    if (!end)
        end = strchr(name, '\0');
    int depth = 0;
    for (const char *at = name; at < end && end - rest > (ptrdiff_t)width && !is_operator(at);
         at++) {
        depth += (strchr("<({", *at) != NULL) - (strchr(">)}", *at) != NULL);
        const char *next = *at == ' ' ? at + 1 : strncmp(at, "::", 2) == 0 ? at + 2 : NULL;
        if (depth == 0 && next && *next != '{' && !is_operator(next))
            rest = next;
    }
    return rest;
}

char *export_short_label(const struct profile *profile, uint32_t function, unsigned width)
{
    const struct function *named = &profile->functions[function];
    if (profile->options->full_names || named->name[0] == '<' || strlen(named->name) <= width)
        return view_label(profile, function);
    char *name = demangle_shorten(named->name, width);
    char *label = xformat("%s%s", strstr(name, "::") ? drop_scopes(name, width) : name,
                          named->is_inline ? " (inline)" : "");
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

struct visit visit_start(const struct tree *tree)
{
    return (struct visit){.tree = tree, .path = xcalloc(tree->count, sizeof(uint32_t))};
}

bool visit_next(struct visit *visit)
{
    if (++visit->index >= visit->tree->count) {
        free(visit->path);
        return false;
    }
    visit->node = &visit->tree->nodes[visit->index];
    visit->path[visit->node->depth] = visit->index;
    return true;
}

bool visit_is_outermost(const struct visit *visit, struct map *seen, uint64_t key)
{
    uint32_t *last = map_at(seen, key, 0);
    uint32_t depth = visit->tree->nodes[*last].depth;
    if (*last && depth < visit->node->depth && visit->path[depth] == *last)
        return false;
    *last = visit->index;
    return true;
}
