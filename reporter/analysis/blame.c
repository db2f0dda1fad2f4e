#include "reporter/analysis/blame.h"

#include "reporter/analysis/wait_kinds.h"
#include "reporter/util/system_header.h"

#include <stdlib.h>

/* Whether the lines of the function that answers for a stack are worth showing.  */
static bool is_own(const struct profile *profile, uint32_t function)
{
    enum ownership ownership = profile->functions[function].ownership;
    /* Where the program has lines, code that has none was linked in from elsewhere.  */
    return ownership == OWNERSHIP_USER || (ownership == OWNERSHIP_PROGRAM && !profile->has_lines);
}

bool *blame_own_locations(const struct tally *tally)
{
    const struct profile *profile = tally->profile;
    const struct tree *tree = &tally->line_tree;
    struct activity *activities = wait_kinds_classify(profile, tree);
    bool *own = xcalloc(profile->location_count, sizeof *own);
    /* A nameless region has the lines of the function that answers for it.  */
    for (uint32_t i = 1; i < tree->count; i++)
        if (activity_is_users_frame(activities, i) || activities[i].is_nameless)
            own[tree->nodes[i].location] = is_own(profile, tree->nodes[i].function);
    /* Without their debug info, inlined templates leave lines in the user's function.  */
    for (size_t i = 0; i < profile->location_count; i++)
        if (own[i] && profile->locations[i].file)
            own[i] = !is_system_header(profile->locations[i].file);
    free(activities);
    return own;
}

static int by_seconds(const void *left, const void *right)
{
    const struct blamed *a = left, *b = right;
    int order = COMPARE(b->seconds, a->seconds);
    return order ? order : COMPARE(a->location, b->location);
}

/* The seconds that each pair of an item and a callee has had so far.  */
struct calls {
    struct map index;
    double *seconds;
    size_t count;
};

static void add_call(struct calls *calls, struct blamed *item, uint32_t callee, double seconds)
{
    uint32_t *number = map_at(&calls->index, item->location, callee);
    if (!*number) {
        APPEND(calls->seconds, calls->count);
        *number = (uint32_t)calls->count;
    }
    double sum = calls->seconds[*number - 1] += seconds;
    if (sum > item->callee_seconds) {
        item->callee = callee;
        item->callee_seconds = sum;
    }
}

void blame_init(struct blame *blame, const struct tally *tally, const bool *takes)
{
    const struct profile *profile = tally->profile;
    const struct tree *tree = &tally->line_tree;
    struct activity *activities = wait_kinds_classify(profile, tree);
    /* For each node: the location that takes its time, and what that location called.  */
    struct {
        uint32_t taker, callee;
    } *stacks = xcalloc(tree->count, sizeof *stacks);
    struct blamed *items = xcalloc(profile->location_count, sizeof *items);
    struct calls calls = {0};
    for (size_t i = 1; i < tree->count; i++) {
        const struct node *node = &tree->nodes[i];
        if (takes[node->location]) {
            stacks[i].taker = node->location;
        } else {
            stacks[i] = stacks[node->parent];
            stacks[i].callee = stacks[i].callee ? stacks[i].callee : node->function;
        }
        struct blamed *item = &items[stacks[i].taker];
        item->location = stacks[i].taker;
        item->seconds += cost_seconds(node->self);
        double spinning = activities[i].spins ? node->self.running : 0;
        item->working_seconds += node->self.running - spinning;
        item->waiting_seconds += node->self.waiting + spinning;
        if (stacks[i].callee)
            add_call(&calls, item, stacks[i].callee, cost_seconds(node->self));
    }

    *blame = (struct blame){items, 0};
    for (size_t i = FUNCTION_FIRST_REAL; i < profile->location_count; i++)
        if (items[i].seconds > 0)
            items[blame->count++] = items[i];
    array_sort(items, blame->count, sizeof *items, by_seconds);
    map_fini(&calls.index);
    free(calls.seconds);
    free(stacks);
    free(activities);
}

void blame_fini(struct blame *blame)
{
    free(blame->items);
}

void blame_merge_lines(struct blame *blame, const struct profile *profile)
{
    struct map lines = {0};
    uint32_t count = 0;
    for (size_t i = 0; i < blame->count; i++) {
        struct blamed item = blame->items[i];
        const struct location *location = &profile->locations[item.location];
        if (!location->file || !location->line)
            continue;
        uint32_t *number = map_at(&lines, (uintptr_t)location->file, location->line);
        if (!*number) {
            blame->items[count++] = item;
            *number = count;
            continue;
        }
        struct blamed *line = &blame->items[*number - 1];
        line->seconds += item.seconds;
        line->working_seconds += item.working_seconds;
        line->waiting_seconds += item.waiting_seconds;
        line->callee_seconds += item.callee == line->callee ? item.callee_seconds : 0;
    }
    blame->count = count;
    array_sort(blame->items, blame->count, sizeof *blame->items, by_seconds);
    map_fini(&lines);
}
