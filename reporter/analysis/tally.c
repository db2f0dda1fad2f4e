#include "reporter/analysis/tally.h"

#include "reporter/analysis/tally_graph.h"
#include "reporter/analysis/tally_sum.h"
#include "reporter/analysis/tree.h"
#include "reporter/model/record.h"
#include "reporter/options/options.h"

#include <stdlib.h>
#include <string.h>

const struct row *tally_row(const struct tally *tally, uint32_t function)
{
    uint32_t number = map_get(&tally->row_index, function, 0);
    return number ? &tally->rows[number - 1] : NULL;
}

const struct arc *tally_arc(const struct tally *tally, uint32_t caller, uint32_t callee)
{
    uint32_t number = map_get(&tally->arc_index, caller, callee);
    return number ? &tally->arcs[number - 1] : NULL;
}

bool tally_has_room(const struct tally *tally, size_t shown, double seconds)
{
    return options_have_room(tally->profile->options, shown, seconds, cost_seconds(tally->cost));
}

static int costlier_first(struct cost a, struct cost b)
{
    return COMPARE(cost_seconds(b), cost_seconds(a));
}

static int by_self(const void *left, const void *right, void *tally)
{
    const struct row *a = left, *b = right;
    const struct function *functions = ((const struct tally *)tally)->profile->functions;
    int order = costlier_first(a->self, b->self);
    if (!order)
        order = COMPARE(row_is_idle(a), row_is_idle(b));
    if (!order)
        order = costlier_first(a->total, b->total);
    if (!order)
        order = COMPARE(b->calls, a->calls);
    if (!order)
        order = strcmp(functions[a->function].name, functions[b->function].name);
    return order ? order : COMPARE(a->function, b->function);
}

static int by_total(const void *left, const void *right)
{
    const struct row *a = *(struct row *const *)left, *b = *(struct row *const *)right;
    int order = costlier_first(a->total, b->total);
    return order ? order : COMPARE(a, b);
}

static int by_caller(const void *left, const void *right, void *tally)
{
    const struct arc *a = left, *b = right;
    if (a->caller != b->caller)
        return tally_row(tally, a->caller) < tally_row(tally, b->caller) ? -1 : 1;
    int order = costlier_first(a->total, b->total);
    if (!order)
        order = COMPARE(b->calls, a->calls);
    return order ? order : COMPARE(a->callee, b->callee);
}

static int by_line_time(const void *left, const void *right)
{
    const struct line *a = left, *b = right;
    int order = costlier_first(a->self, b->self);
    if (!order)
        order = costlier_first(a->total, b->total);
    return order ? order : COMPARE(a->location, b->location);
}

static int by_site(const void *left, const void *right)
{
    const struct call_site *a = left, *b = right;
    return COMPARE(map_pair(a->location, a->callee), map_pair(b->location, b->callee));
}

static void index_rows(struct tally *tally)
{
    for (uint32_t i = 0; i < tally->row_count; i++)
        *map_at(&tally->row_index, tally->rows[i].function, 0) = i + 1;
}

static void hide_rows(struct tally *tally, enum tally_use use)
{
    const struct options *options = tally->profile->options;
    if ((use == TALLY_GRAPH || use == TALLY_EXPORT) && symspecs_have(options->specs, SYMSPEC_GRAPH))
        tally_graph_select(tally, options->specs);

    struct row **ranked = xcalloc(tally->row_count, sizeof *ranked);
    for (size_t i = 0; i < tally->row_count; i++)
        ranked[i] = &tally->rows[i];
    if (use == TALLY_GRAPH && options->top)
        array_sort(ranked, tally->row_count, sizeof *ranked, by_total);
    for (size_t i = 0, shown = 0; i < tally->row_count; i++) {
        struct row *row = ranked[i];
        struct symspec_marks marks = tally->profile->functions[row->function].marks;
        row->hidden |= use != TALLY_GRAPH && !symspecs_select(options->specs, SYMSPEC_FLAT, marks);
        row->hidden |=
            use != TALLY_UNCUT &&
            !tally_has_room(tally, shown, cost_seconds(use == TALLY_FLAT ? row->self : row->total));
        shown += !row->hidden;
    }
    free(ranked);
}

static bool is_shown(const struct tally *tally, uint32_t function)
{
    const struct row *row = tally_row(tally, function);
    return row && !row->hidden;
}

static void drop_hidden(struct tally *tally)
{
    const struct location *locations = tally->profile->locations;
    size_t rows = 0, arcs = 0, lines = 0, sites = 0;
    bool any = false;
    for (size_t i = 0; i < tally->row_count; i++)
        any |= tally->rows[i].hidden;
    if (!any)
        return;
    for (size_t i = 0; i < tally->arc_count; i++)
        if (is_shown(tally, tally->arcs[i].caller) && is_shown(tally, tally->arcs[i].callee))
            tally->arcs[arcs++] = tally->arcs[i];
    for (size_t i = 0; i < tally->line_count; i++)
        if (is_shown(tally, locations[tally->lines[i].location].function))
            tally->lines[lines++] = tally->lines[i];
    for (size_t i = 0; i < tally->site_count; i++)
        if (is_shown(tally, locations[tally->sites[i].location].function) &&
            is_shown(tally, tally->sites[i].callee))
            tally->sites[sites++] = tally->sites[i];
    for (size_t i = 0; i < tally->row_count; i++)
        if (!tally->rows[i].hidden)
            tally->rows[rows++] = tally->rows[i];
    tally->row_count = rows;
    tally->arc_count = arcs;
    tally->line_count = lines;
    tally->site_count = sites;
    map_fini(&tally->row_index);
    map_fini(&tally->arc_index);
    index_rows(tally);
}

static void sort_the_rest(struct tally *tally)
{
    if (tally->arc_count)
        qsort_r(tally->arcs, tally->arc_count, sizeof *tally->arcs, by_caller, tally);
    for (uint32_t i = 0; i < tally->arc_count; i++)
        *map_at(&tally->arc_index, tally->arcs[i].caller, tally->arcs[i].callee) = i + 1;
    array_sort(tally->lines, tally->line_count, sizeof *tally->lines, by_line_time);
    array_sort(tally->sites, tally->site_count, sizeof *tally->sites, by_site);
}

static void grow_tree(struct tree *tree, const struct tally *tally, const struct record *record,
                      bool by_lines)
{
    const struct location *locations = tally->profile->locations;
    struct record shown = {0};
    uint32_t *numbers = xcalloc(record->frame_count + 1, sizeof *numbers);
    for (size_t i = 0; i < record->frame_count; i++) {
        const struct record_frame *frame = &record->frames[i];
        uint32_t function = locations[frame->location].function;
        numbers[i + 1] = numbers[frame->parent];
        if (!is_shown(tally, function))
            continue;
        numbers[i + 1] =
            record_frame(&shown, numbers[i + 1], by_lines ? frame->location : function);
        record_charge(&shown, numbers[i + 1], frame->self);
    }
    free(numbers);
    record_seal(&shown);
    tree_init(tree, &shown);
    record_fini(&shown);
    for (struct node *node = tree->nodes; node < tree->nodes + tree->count; node++) {
        if (by_lines)
            node->function = locations[node->location].function;
        else
            node->location = 0;
    }
}

static void add_unused(struct tally *tally)
{
    const struct profile *profile = tally->profile;
    for (uint32_t i = FUNCTION_FIRST_REAL; i < profile->function_count; i++)
        if (profile->functions[i].object == OBJECT_EXECUTABLE && profile->functions[i].address)
            tally_add_row(tally, i);
}

static struct cost self_of(const struct tally *tally, uint32_t function)
{
    const struct row *row = tally_row(tally, function);
    return row ? row->self : (struct cost){0};
}

static void tally_record(struct tally *tally, const struct record *record, enum tally_use use)
{
    const struct options *options = tally->profile->options;
    bool deletes = use != TALLY_WHOLE && symspecs_have(options->specs, SYMSPEC_ARCS);
    tally_sum(tally, record, deletes ? options->specs : NULL);
    if (options->unused || options->function_ordering || options->file_ordering)
        add_unused(tally);
    if (!tally->profile->has_stacks && !cost_is_zero(tally->cost))
        tally_graph_estimate(tally);
    tally->unsampled = self_of(tally, FUNCTION_UNSAMPLED);

    if (tally->row_count)
        qsort_r(tally->rows, tally->row_count, sizeof *tally->rows, by_self, tally);
    index_rows(tally);
    if (use != TALLY_WHOLE)
        hide_rows(tally, use);
    if (use != TALLY_GRAPH)
        drop_hidden(tally);
    sort_the_rest(tally);
    grow_tree(&tally->tree, tally, record, false);
    grow_tree(&tally->line_tree, tally, tally->profile->by_lines ? record : &(struct record){0},
              true);
}

void tally_init_sum(struct tally *tally, const struct profile *profile,
                    const struct part *const *parts, size_t count, enum tally_use use)
{
    *tally = (struct tally){.profile = profile};
    struct record sum = {0};
    for (size_t i = 0; i < count; i++) {
        cost_add(&tally->cost, parts[i]->cost);
        if (count > 1)
            record_merge(&sum, &parts[i]->record);
    }
    record_seal(&sum);
    tally_record(tally, count == 1 ? &parts[0]->record : &sum, use);
    record_fini(&sum);
}

void tally_init(struct tally *tally, const struct profile *profile, const struct part *part,
                enum tally_use use)
{
    tally_init_sum(tally, profile, &part, 1, use);
}

void tally_fini(struct tally *tally)
{
    free(tally->rows);
    free(tally->arcs);
    free(tally->lines);
    free(tally->sites);
    tree_fini(&tally->tree);
    tree_fini(&tally->line_tree);
    map_fini(&tally->row_index);
    map_fini(&tally->arc_index);
}

bool *tally_selection(const struct profile *profile)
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
