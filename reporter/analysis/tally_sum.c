#include "reporter/analysis/tally_sum.h"

#include "reporter/analysis/tree.h"
#include "reporter/model/record.h"

#include <stdlib.h>

#define NO_ITEM UINT32_MAX

struct summing {
    struct tally *tally;
    const struct symspecs *specs;
    struct map line_index, site_index;
};

/* The kinds of thing that have a total time.  */
enum kind {
    ROW,
    ARC,
    LINE,
    SITE,
    KINDS
};

/* A frame of the stack that the walk is on.  */
struct level {
    uint32_t opened[KINDS];  /* the items that are on no frame above this one, else NO_ITEM */
    struct cost callee_self; /* with an opened arc: its callee's self time until then */
};

struct walk {
    struct level *levels;
    uint32_t depth;
    bool *on_stack[KINDS];
};

uint32_t tally_add_row(struct tally *tally, uint32_t function)
{
    uint32_t *number = map_at(&tally->row_index, function, 0);
    if (!*number) {
        APPEND(tally->rows, tally->row_count)->function = function;
        *number = (uint32_t)tally->row_count;
    }
    return *number - 1;
}

static uint32_t add_arc(struct tally *tally, uint32_t caller, uint32_t callee)
{
    uint32_t *number = map_at(&tally->arc_index, caller, callee);
    if (!*number) {
        *APPEND(tally->arcs, tally->arc_count) = (struct arc){.caller = caller, .callee = callee};
        *number = (uint32_t)tally->arc_count;
    }
    return *number - 1;
}

static uint32_t add_line(struct summing *summing, uint32_t location)
{
    struct tally *tally = summing->tally;
    uint32_t *number = map_at(&summing->line_index, location, 0);
    if (!*number) {
        APPEND(tally->lines, tally->line_count)->location = location;
        *number = (uint32_t)tally->line_count;
    }
    return *number - 1;
}

static uint32_t add_site(struct summing *summing, uint32_t location, uint32_t callee)
{
    struct tally *tally = summing->tally;
    uint32_t *number = map_at(&summing->site_index, location, callee);
    if (!*number) {
        *APPEND(tally->sites, tally->site_count) =
            (struct call_site){.location = location, .callee = callee};
        *number = (uint32_t)tally->site_count;
    }
    return *number - 1;
}

static uint32_t function_at(const struct summing *summing, uint32_t location)
{
    return summing->tally->profile->locations[location].function;
}

static bool keeps_arc(const struct summing *summing, uint32_t caller, uint32_t callee)
{
    if (!summing->specs)
        return true;
    struct symspec_subject from = profile_subject(summing->tally->profile, caller);
    struct symspec_subject to = profile_subject(summing->tally->profile, callee);
    return symspecs_select_arc(summing->specs, &from, &to);
}

/* Add NODE's total to TOTAL, unless the item has had it from a frame above.  */
static void open_item(struct walk *walk, enum kind kind, uint32_t item, struct cost *total,
                      const struct node *node)
{
    if (walk->on_stack[kind][item])
        return;
    walk->on_stack[kind][item] = true;
    walk->levels[walk->depth].opened[kind] = item;
    cost_add(total, node->total);
}

static void enter(struct summing *summing, struct walk *walk, const struct node *node,
                  uint32_t site)
{
    struct tally *tally = summing->tally;
    uint32_t function = function_at(summing, node->location), caller = function_at(summing, site);
    uint32_t row = tally_add_row(tally, function);
    walk->levels[++walk->depth] =
        (struct level){{NO_ITEM, NO_ITEM, NO_ITEM, NO_ITEM}, tally->rows[row].self};
    open_item(walk, ROW, row, &tally->rows[row].total, node);
    cost_add(&tally->rows[row].self, node->self);

    bool has_arc = caller != FUNCTION_ROOT && keeps_arc(summing, caller, function);
    if (has_arc) {
        uint32_t arc = add_arc(tally, caller, function);
        open_item(walk, ARC, arc, &tally->arcs[arc].total, node);
    }
    if (!tally->profile->by_lines)
        return;
    uint32_t line = add_line(summing, node->location);
    open_item(walk, LINE, line, &tally->lines[line].total, node);
    cost_add(&tally->lines[line].self, node->self);
    if (has_arc) {
        uint32_t item = add_site(summing, site, function);
        open_item(walk, SITE, item, &tally->sites[item].total, node);
    }
}

/* An arc's self time is what its callee gained while the arc was on the stack.  */
static void leave(struct tally *tally, struct walk *walk)
{
    const struct level *level = &walk->levels[walk->depth--];
    for (enum kind kind = ROW; kind < KINDS; kind++)
        if (level->opened[kind] != NO_ITEM)
            walk->on_stack[kind][level->opened[kind]] = false;
    if (level->opened[ARC] == NO_ITEM)
        return;
    struct arc *arc = &tally->arcs[level->opened[ARC]];
    struct cost now = tally_row(tally, arc->callee)->self, then = level->callee_self;
    cost_add(&arc->self, cost_less(now, then));
}

static void sum_stacks(struct summing *summing, const struct record *record)
{
    struct tree tree;
    tree_init(&tree, record);
    struct walk walk = {.levels = xcalloc(tree.count, sizeof *walk.levels)};
    for (enum kind kind = ROW; kind < KINDS; kind++)
        walk.on_stack[kind] = xcalloc(tree.count, sizeof(bool));
    for (size_t i = 1; i < tree.count; i++) {
        const struct node *node = &tree.nodes[i];
        while (walk.depth >= node->depth)
            leave(summing->tally, &walk);
        enter(summing, &walk, node, tree.nodes[node->parent].location);
    }
    while (walk.depth)
        leave(summing->tally, &walk);
    for (enum kind kind = ROW; kind < KINDS; kind++)
        free(walk.on_stack[kind]);
    free(walk.levels);
    tree_fini(&tree);
}

static void sum_call(struct summing *summing, const struct record_call *call)
{
    struct tally *tally = summing->tally;
    uint32_t caller = function_at(summing, call->site);
    if (!keeps_arc(summing, caller, call->callee))
        return;
    uint32_t item = tally_add_row(tally, call->callee);
    tally->rows[item].calls += call->count;
    if (caller == call->callee)
        tally->rows[item].recursive_calls += call->count;
    if (caller == FUNCTION_ROOT)
        return;
    tally_add_row(tally, caller);
    item = add_arc(tally, caller, call->callee);
    tally->arcs[item].calls += call->count;
    tally->arcs[item].ambiguous |= call->ambiguous;
    if (!tally->profile->by_lines)
        return;
    item = add_line(summing, call->site);
    tally->lines[item].calls += call->count;
    item = add_site(summing, call->site, call->callee);
    tally->sites[item].calls += call->count;
}

void tally_sum(struct tally *tally, const struct record *record, const struct symspecs *specs)
{
    struct summing summing = {.tally = tally, .specs = specs};
    sum_stacks(&summing, record);
    for (size_t i = 0; i < record->call_count; i++)
        sum_call(&summing, &record->calls[i]);
    map_fini(&summing.line_index);
    map_fini(&summing.site_index);
}
