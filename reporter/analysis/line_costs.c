#include "reporter/analysis/line_costs.h"

#include "gmonfmt/symbols/fragment.h"
#include "reporter/analysis/visit.h"
#include "reporter/options/options.h"

#include <stdlib.h>
#include <string.h>

struct builder {
    struct line_costs *costs;
    const struct profile *profile;
    const struct options *options;
    struct string_set names; /* numbered as the files are */
    struct map line_index;   /* by file and line number */
    bool *made_calls;        /* by function */
};

static bool is_selected(const struct builder *builder, uint32_t function)
{
    return symspecs_select(builder->options->specs, SYMSPEC_SOURCE,
                           builder->profile->functions[function].marks);
}

/* The figures for PLACE, valid until the next call; NULL if it has no file or is not selected.  */
static struct line_cost *line_at(struct builder *builder, struct location place)
{
    const struct function *function = &builder->profile->functions[place.function];
    if (!place.file || !is_selected(builder, place.function))
        return NULL;
    struct line_costs *costs = builder->costs;
    uint32_t number = string_set_add(&builder->names, place.file);
    if (number == costs->file_count)
        *APPEND(costs->files, costs->file_count) =
            (struct file_cost){.name = place.file, .object = function->object};
    struct file_cost *file = &costs->files[number];
    uint32_t *known = map_at(&builder->line_index, number, place.line);
    if (!*known) {
        APPEND(file->lines, file->line_count)->number = place.line;
        *known = (uint32_t)file->line_count;
    }
    return &file->lines[*known - 1];
}

/* Add ROW's calls to the line at PLACE.  A function that ran but has no calls was not instrumented,
   so it has no count to show.  */
static void add_entries(struct builder *builder, struct location place, const struct row *row)
{
    bool uncounted = !row->calls && (row->total.samples || builder->made_calls[row->function]);
    if (!builder->profile->has_calls ||
        (uncounted && !builder->profile->functions[row->function].is_inline))
        return;
    struct line_cost *line = line_at(builder, place);
    if (line) {
        line->defines |= !uncounted;
        line->uncounted |= uncounted;
        line->entries += row->calls;
    }
}

/* When a function calls the .part fragment that gcc split off it, both are counted on the same
   line.  Take that call off again, so that the line shows one entry.  */
static void discount_continuation(struct builder *builder, const struct arc *arc)
{
    const struct function *caller = &builder->profile->functions[arc->caller];
    const struct function *callee = &builder->profile->functions[arc->callee];
    size_t stem;
    if (!arc->calls || caller->is_inline || caller->file != callee->file ||
        caller->line != callee->line || fragment_classify(callee->symbol, &stem) != FRAGMENT_PART ||
        fragment_classify(caller->symbol, &stem) >= FRAGMENT_PART)
        return;
    if (!is_selected(builder, arc->caller))
        return;
    struct line_cost *line = line_at(builder, profile_definition(builder->profile, arc->callee));
    if (line)
        line->entries -= arc->calls;
}

static void add_line(struct builder *builder, const struct tally *tally, const struct line *from)
{
    struct location place = builder->profile->locations[from->location];
    struct line_cost *line = line_at(builder, place);
    if (!line)
        return;
    line->self += cost_seconds(from->self);
    line->calls += from->calls;
    const struct row *row = tally_row(tally, place.function);
    if (builder->options->all_lines && row && row->calls &&
        place.line != profile_definition(builder->profile, place.function).line)
        add_entries(builder, place, row);
}

/* A node adds to its line's total unless the line is on the stack above it already.  */
static void add_totals(struct builder *builder, const struct tree *tree)
{
    struct map seen = {0};
    for (struct visit visit = visit_start(tree); visit_next(&visit);) {
        struct location place = builder->profile->locations[visit.node->location];
        struct line_cost *line = line_at(builder, place);
        if (!line)
            continue;
        uint32_t file = string_set_add(&builder->names, place.file);
        if (visit_is_outermost(&visit, &seen, map_pair(file, place.line)))
            line->total += cost_seconds(visit.node->total);
    }
    map_fini(&seen);
}

static int by_number(const void *left, const void *right)
{
    const struct line_cost *a = left, *b = right;
    return COMPARE(a->number, b->number);
}

static int by_self(const void *left, const void *right)
{
    const struct file_cost *a = left, *b = right;
    int order = COMPARE(b->self, a->self);
    return order ? order : strcmp(a->name, b->name);
}

void line_costs_init(struct line_costs *costs, const struct tally *tally,
                     const struct options *options)
{
    *costs = (struct line_costs){0};
    struct builder builder = {.costs = costs, .profile = tally->profile, .options = options};
    builder.made_calls = xcalloc(tally->profile->function_count, sizeof *builder.made_calls);
    for (size_t i = 0; i < tally->arc_count; i++)
        builder.made_calls[tally->arcs[i].caller] = true;
    for (size_t i = 0; i < tally->row_count; i++)
        add_entries(&builder, profile_definition(tally->profile, tally->rows[i].function),
                    &tally->rows[i]);
    for (size_t i = 0; i < tally->arc_count; i++)
        discount_continuation(&builder, &tally->arcs[i]);
    for (size_t i = 0; i < tally->line_count; i++)
        add_line(&builder, tally, &tally->lines[i]);
    add_totals(&builder, &tally->line_tree);
    string_set_fini(&builder.names);
    map_fini(&builder.line_index);
    free(builder.made_calls);

    for (size_t i = 0; i < costs->file_count; i++) {
        struct file_cost *file = &costs->files[i];
        array_sort(file->lines, file->line_count, sizeof *file->lines, by_number);
        for (size_t k = 0; k < file->line_count; k++)
            file->self += file->lines[k].self;
    }
    array_sort(costs->files, costs->file_count, sizeof *costs->files, by_self);
}

void line_costs_fini(struct line_costs *costs)
{
    for (size_t i = 0; i < costs->file_count; i++)
        free(costs->files[i].lines);
    free(costs->files);
}
