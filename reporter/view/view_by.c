/* --by: self time by program, object, file, function or line, in the columns of OProfile's
   opreport.  */
#include "reporter/view/view.h"

#include "reporter/analysis/programs.h"
#include "reporter/util/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    WIDEST_COLUMN = 40
};

struct group {
    uint32_t order; /* of arrival, which settles ties */
    uint32_t function;
    struct cost cost;
    char *place, *object; /* safe to print; NULL where the grouping has no such column */
};

struct groups {
    const struct report *report;
    struct group *items;
    size_t count;
    struct map index;
    size_t place_width, object_width;
};

static char *place_text(const struct report *report, struct location place)
{
    if (!place.file)
        return xstrdup("(no line info)");
    char *file = text_safe(view_file(report, place.file));
    if (report->options->by == BY_FILE)
        return file;
    char *text = xformat("%s:%" PRIu32, file, place.line);
    free(file);
    return text;
}

static void widen(size_t *width, const char *text)
{
    if (text && strlen(text) > *width && strlen(text) <= WIDEST_COLUMN)
        *width = strlen(text);
}

/* Add COST to the group of PLACE.  */
static void add(struct groups *groups, struct location place, struct cost cost)
{
    const struct profile *profile = groups->report->profile;
    enum grouping by = groups->report->options->by;
    const struct function *function = &profile->functions[place.function];
    if (cost_is_zero(cost))
        return;
    /* What is no function belongs to no object, and keeps a group of its own.  */
    uint64_t key = map_pair(place.function, place.line);
    if (by <= BY_FILE && function->object)
        key = by == BY_FILE && place.file ? 0 : function->object;
    uint32_t *number = map_at(&groups->index, key, by == BY_OBJECT ? 0 : (uintptr_t)place.file);
    if (!*number) {
        struct group *group = APPEND(groups->items, groups->count);
        group->order = *number = (uint32_t)groups->count;
        group->function = place.function;
        group->place = by == BY_OBJECT ? NULL : place_text(groups->report, place);
        group->object =
            text_safe(function->object ? profile->objects[function->object].name : function->name);
        widen(&groups->place_width, group->place);
        widen(&groups->object_width, group->object);
    }
    cost_add(&groups->items[*number - 1].cost, cost);
}

static int by_cost(const void *left, const void *right)
{
    const struct group *a = left, *b = right;
    int order = COMPARE(cost_seconds(b->cost), cost_seconds(a->cost));
    return order ? order : COMPARE(a->order, b->order);
}

/* SYMBOL is NULL for a grouping that has no such column.  */
static void put_names(const struct groups *groups, const char *place, const char *object,
                      const char *symbol)
{
    FILE *out = groups->report->out;
    if (place)
        fprintf(out, "  %-*s", (int)groups->place_width, place);
    if (symbol)
        fprintf(out, "  %-*s  %s\n", (int)groups->object_width, object, symbol);
    else
        fprintf(out, "  %s\n", object);
}

/* The object has a column of its own here, so the name goes without it.  */
static char *symbol_text(const struct report *report, uint32_t function)
{
    char *label = view_short_label(report, function);
    char *text = text_safe(label);
    free(label);
    return text;
}

static void put_groups(const struct groups *groups, const struct tally *tally)
{
    static const char *const titles[] = {[BY_PROGRAM] = "Samples by program:",
                                         [BY_OBJECT] = "Samples by object:",
                                         [BY_FILE] = "Samples by file:",
                                         [BY_FUNCTION] = "Samples by function:",
                                         [BY_LINE] = "Samples by line:"};
    const struct report *report = groups->report;
    enum grouping by = report->options->by;
    view_heading(report, titles[by]);
    fputs("  samples  cum. samples       %  cum. %   seconds", report->out);
    put_names(groups, by <= BY_OBJECT ? NULL : "line info", by == BY_PROGRAM ? "program" : "object",
              by >= BY_FUNCTION ? "symbol" : NULL);

    struct cost sum = {0};
    double whole = cost_seconds(tally->cost);
    for (size_t i = 0; i < groups->count; i++) {
        const struct group *group = &groups->items[i];
        double seconds = cost_seconds(group->cost);
        if (!tally_has_room(tally, i, seconds))
            break;
        cost_add(&sum, group->cost);
        fprintf(report->out, "%9" PRIu64 " %13" PRIu64 " %7.2f %7.2f %9.2f", group->cost.samples,
                sum.samples, view_percent(seconds, whole), view_percent(cost_seconds(sum), whole),
                seconds);
        char *symbol = by >= BY_FUNCTION ? symbol_text(report, group->function) : NULL;
        put_names(groups, group->place, group->object, symbol);
        free(symbol);
    }
}

static void put_and_free(struct groups *groups, const struct tally *tally)
{
    array_sort(groups->items, groups->count, sizeof *groups->items, by_cost);
    put_groups(groups, tally);
    view_explain(groups->report,
                 "Percentages are of seconds.  A sample weighs the time since its thread's\n"
                 "last one, so they can differ a little from shares of the samples.");

    for (size_t i = 0; i < groups->count; i++) {
        free(groups->items[i].place);
        free(groups->items[i].object);
    }
    free(groups->items);
    map_fini(&groups->index);
}

void view_by(const struct report *report, const struct tally *tally)
{
    const struct profile *profile = report->profile;
    struct groups groups = {
        .report = report, .place_width = strlen("line info"), .object_width = strlen("object")};
    if (report->options->by == BY_FILE || report->options->by == BY_LINE) {
        for (size_t i = 0; i < tally->line_count; i++)
            add(&groups, profile->locations[tally->lines[i].location], tally->lines[i].self);
    } else {
        for (size_t i = 0; i < tally->row_count; i++) {
            const struct row *row = &tally->rows[i];
            add(&groups, profile_definition(profile, row->function), row->self);
        }
    }
    put_and_free(&groups, tally);
}

void view_by_program(const struct report *report, const struct tally *tally,
                     const struct part *const *parts, size_t count)
{
    struct groups groups = {.report = report};
    struct programs programs;
    programs_init(&programs, report->profile, parts, count);
    for (uint32_t i = 0; i < programs.count; i++) {
        struct tally own;
        struct cost cost = {0};
        tally_init(&own, report->profile, &programs.parts[i], TALLY_UNCUT);
        for (size_t k = 0; k < own.row_count; k++)
            cost_add(&cost, own.rows[k].self);
        tally_fini(&own);
        if (!cost_is_zero(cost))
            *APPEND(groups.items, groups.count) = (struct group){
                .order = i, .cost = cost, .object = text_safe(programs.parts[i].label)};
    }
    programs_fini(&programs);
    put_and_free(&groups, tally);
}
