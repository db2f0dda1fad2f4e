/* The page's tables for the whole run, or for one thread, process or program.  */
#include "reporter/export/html.h"

#include "reporter/analysis/blame.h"
#include "reporter/analysis/visit.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_NODES = 200000, /* even of the whole: a thinner frame is far below a pixel */
    MOST_SPOTS = 3
};

/* Admits the costliest items of a table, in any order.  */
struct quota {
    double least;
    size_t ties; /* how many of just that cost may still come in */
};

static int descending(const void *left, const void *right)
{
    return COMPARE(*(const double *)right, *(const double *)left);
}

/* For MOST of COUNT ITEMS, each SIZE bytes with a cost at OFFSET.  */
static struct quota quota_of(const void *items, size_t count, size_t size, size_t offset,
                             size_t most)
{
    if (count <= most)
        return (struct quota){-1, 0};
    double *seconds = xcalloc(count, sizeof *seconds);
    for (size_t i = 0; i < count; i++)
        seconds[i] = cost_seconds(*(const struct cost *)((const char *)items + i * size + offset));
    array_sort(seconds, count, sizeof *seconds, descending);
    struct quota quota = {seconds[most - 1], 0};
    for (size_t i = 0; i < most; i++)
        quota.ties += seconds[i] == quota.least;
    free(seconds);
    return quota;
}

#define QUOTA_BY_TOTAL(type, items, count, most)                                                   \
    quota_of(items, count, sizeof(type), offsetof(type, total), most)

static bool admits(struct quota *quota, struct cost cost)
{
    if (cost_seconds(cost) != quota->least || !quota->ties)
        return cost_seconds(cost) > quota->least;
    quota->ties--;
    return true;
}

/* Each row's total time less waiting, the parallel regions that it opens included.  To be freed. */
static struct cost *sum_works(const struct tally *tally, const struct activity *activities)
{
    struct cost *works = xcalloc(tally->row_count, sizeof *works);
    struct map seen = {0};
    for (struct visit visit = visit_start(&tally->tree); visit_next(&visit);) {
        const struct row *row = tally_row(tally, visit.node->function);
        if (row && visit_is_outermost(&visit, &seen, row->function))
            cost_add(&works[row - tally->rows], activities[visit.index].work);
    }
    map_fini(&seen);
    return works;
}

static void put_rows(struct page *page, const struct tally *tally,
                     const struct activity *activities, size_t most)
{
    struct quota quota = QUOTA_BY_TOTAL(struct row, tally->rows, tally->row_count, most);
    bool *kept = xcalloc(tally->row_count, sizeof *kept);
    html_member(page, "omitted", tally->row_count > most ? tally->row_count - most : 0);
    html_open(page, "rows", '[');
    for (size_t i = 0; i < tally->row_count; i++) {
        const struct row *row = &tally->rows[i];
        kept[i] = admits(&quota, row->total);
        if (kept[i]) {
            html_function(page, row->function);
            html_calls(page, row->calls);
            html_time(page, row->self);
            html_time(page, row->total);
        }
    }
    html_close(page, ']');
    html_open(page, "recursions", '[');
    for (size_t i = 0; i < tally->row_count; i++) {
        if (kept[i] && tally->rows[i].recursive_calls) {
            html_function(page, tally->rows[i].function);
            html_calls(page, tally->rows[i].recursive_calls);
        }
    }
    html_close(page, ']');
    struct cost *works = sum_works(tally, activities);
    html_open(page, "works", '[');
    for (size_t i = 0; i < tally->row_count; i++) {
        if (kept[i] && works[i].running > 0) {
            html_function(page, tally->rows[i].function);
            html_time(page, works[i]);
        }
    }
    html_close(page, ']');
    free(works);
    free(kept);
}

static void put_arcs(struct page *page, const struct tally *tally, size_t most)
{
    struct quota quota = QUOTA_BY_TOTAL(struct arc, tally->arcs, tally->arc_count, most);
    html_open(page, "arcs", '[');
    for (size_t i = 0; i < tally->arc_count; i++) {
        const struct arc *arc = &tally->arcs[i];
        if (admits(&quota, arc->total)) {
            html_function(page, arc->caller);
            html_function(page, arc->callee);
            html_calls(page, arc->calls);
            html_time(page, arc->total);
        }
    }
    html_close(page, ']');
}

static void put_lines(struct page *page, const struct tally *tally, size_t most)
{
    struct quota quota = QUOTA_BY_TOTAL(struct line, tally->lines, tally->line_count, most);
    html_open(page, "lines", '[');
    for (size_t i = 0; i < tally->line_count; i++) {
        const struct line *line = &tally->lines[i];
        const struct location *location = &page->profile->locations[line->location];
        if (location->file && location->line && admits(&quota, line->total)) {
            html_place(page, *location);
            html_calls(page, line->calls);
            html_time(page, line->self);
            html_time(page, line->total);
        }
    }
    html_close(page, ']');
}

/* A flag for each node, to be freed: whether it only starts a process or thread, or runs a pool, on
   the way to the user's outermost function.  */
static bool *find_start_up(const struct profile *profile, const struct tree *tree,
                           const struct activity *activities)
{
    bool *outside = xcalloc(tree->count, sizeof *outside);
    bool *starts_up = xcalloc(tree->count, sizeof *starts_up);
    outside[0] = true;
    for (size_t i = 1; i < tree->count; i++) {
        const struct node *node = &tree->nodes[i];
        /* In a stripped program, _start looks like any of the user's code.  */
        bool is_entry = !node->parent && profile->functions[node->function].is_unnamed;
        outside[i] = outside[node->parent] && (is_entry || !activities[i].is_user) &&
                     node->function >= FUNCTION_FIRST_REAL;
    }
    for (size_t i = tree->count - 1; i > 0; i--) {
        uint32_t parent = tree->nodes[i].parent;
        starts_up[parent] |= parent && outside[parent] && (starts_up[i] || activities[i].is_user);
    }
    free(outside);
    return starts_up;
}

void html_colours(struct page *page, const struct tree *tree, const struct activity *activities,
                  const bool *kept)
{
    bool *starts_up = find_start_up(page->profile, tree, activities);
    char *letters = xcalloc(tree->count + 1, 1), *end = letters;
    for (size_t i = 0; i < tree->count; i++)
        if (kept[i])
            *end++ = *(starts_up[i] ? "start-up" : activities[i].colour);
    html_key(page, "colours");
    html_own_text(page, letters);
    free(starts_up);
}

static void put_stacks(struct page *page, const struct tree *tree,
                       const struct activity *activities, size_t most)
{
    struct quota quota = QUOTA_BY_TOTAL(struct node, tree->nodes + 1, tree->count - 1,
                                        most < MOST_NODES ? most : MOST_NODES);
    uint32_t *numbers = xcalloc(tree->count, sizeof *numbers), count = 0;
    bool *kept = xcalloc(tree->count, sizeof *kept);
    kept[0] = true;
    html_open(page, "nodes", '[');
    for (size_t i = 1; i < tree->count; i++) {
        const struct node *node = &tree->nodes[i];
        kept[i] = kept[node->parent] && admits(&quota, node->total);
        if (kept[i]) {
            numbers[i] = ++count;
            html_number(page, numbers[node->parent]);
            html_function(page, node->function);
            html_time(page, node->self);
            html_time(page, node->total);
        }
    }
    html_close(page, ']');
    html_colours(page, tree, activities, kept);
    free(kept);
    free(numbers);
}

static int by_work(const void *left, const void *right)
{
    const struct blamed *a = left, *b = right;
    int order = COMPARE(b->working_seconds, a->working_seconds);
    return order ? order : COMPARE(a->location, b->location);
}

static void put_spots(struct page *page, const struct tally *tally)
{
    struct blame blame;
    blame_init(&blame, tally, page->own);
    array_sort(blame.items, blame.count, sizeof *blame.items, by_work);
    html_open(page, "spots", '[');
    for (size_t i = 0; i < blame.count && i < MOST_SPOTS && blame.items[i].working_seconds > 0;
         i++) {
        html_place(page, page->profile->locations[blame.items[i].location]);
        html_seconds(page, blame.items[i].working_seconds);
    }
    html_close(page, ']');
    blame_fini(&blame);
}

void html_scope(struct page *page, const struct part *part, size_t most)
{
    struct tally tally;
    tally_init(&tally, page->profile, part, TALLY_EXPORT);
    struct activity *activities = wait_kinds_classify(page->profile, &tally.tree);
    html_key(page, "name");
    html_text(page, part->label);
    html_member(page, "time", cost_microseconds(tally.cost));
    html_member(page, "work", cost_microseconds(activities[0].work));
    html_member(page, "partial",
                tally.row_count > most || tally.arc_count > most || tally.line_count > most ||
                    tally.tree.count - 1 > most);
    put_rows(page, &tally, activities, most);
    put_arcs(page, &tally, most);
    put_lines(page, &tally, most);
    put_stacks(page, &tally.tree, activities, most);
    put_spots(page, &tally);
    free(activities);
    tally_fini(&tally);
}
