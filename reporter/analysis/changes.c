#include "reporter/analysis/changes.h"

#include "reporter/analysis/visit.h"
#include "reporter/analysis/wait_kinds.h"
#include "reporter/util/text.h"

#include <stdlib.h>
#include <string.h>

/* What one name, or all of them, cost on each side.  */
struct sum {
    struct change change;
    struct cost self[AGES], total[AGES], in_calls[AGES];
};

struct matcher {
    bool by_program;
    struct string_set names; /* of functions and of programs */
    struct map index;        /* by those two */
    struct sum *sums;
    size_t count;
    struct cost selected[AGES];
};

static struct sum *sum_for(struct matcher *matcher, const struct profile *profile,
                           uint32_t function)
{
    const char *name = profile->functions[function].name;
    const struct object *object =
        matcher->by_program ? profile_program_of(profile, function) : NULL;
    /* An old build may have been put aside under another name since it ran.  */
    const char *program =
        object ? text_base_name(object->ran_as ? object->ran_as : object->path) : "";
    uint32_t first = string_set_add(&matcher->names, name);
    uint32_t *number = map_at(&matcher->index, first, string_set_add(&matcher->names, program));
    if (!*number) {
        APPEND(matcher->sums, matcher->count)->change =
            (struct change){.name = name, .program = program};
        *number = (uint32_t)matcher->count;
    }
    return &matcher->sums[*number - 1];
}

/* The rows' totals would count twice a function that is inlined into itself.  */
static void add_totals(struct matcher *matcher, const struct side *side, enum age age,
                       const struct tree *tree)
{
    struct map seen = {0};
    for (struct visit visit = visit_start(tree); visit_next(&visit);) {
        if (!side->selected[visit.node->function])
            continue;
        struct sum *sum = sum_for(matcher, side->profile, visit.node->function);
        if (visit_is_outermost(&visit, &seen, (uint64_t)(sum - matcher->sums)))
            cost_add(&sum->total[age], visit.node->total);
    }
    map_fini(&seen);
}

/* Give each frame's running time to the innermost function on its stack whose calls are counted. */
static void add_costs_of_calls(struct matcher *matcher, const struct side *side, enum age age,
                               const struct tally *tally)
{
    const struct tree *tree = &tally->tree;
    struct activity *activities = wait_kinds_classify(side->profile, tree);
    uint32_t *counted = xcalloc(tree->count, sizeof *counted);
    for (size_t i = 1; i < tree->count; i++) {
        const struct node *node = &tree->nodes[i];
        const struct row *row = tally_row(tally, node->function);
        counted[i] = row && row->calls ? node->function : counted[node->parent];
        if (!side->selected[counted[i]] || node->function < FUNCTION_FIRST_REAL ||
            node->self.running <= 0)
            continue;
        /* To spin at a barrier is to be idle, but a lock is part of what a call costs.  */
        if (activities[i].spins && activities[i].wait != WAIT_LOCK)
            continue;
        double share = node->self.running / cost_seconds(node->self);
        struct cost running = {.running = node->self.running,
                               .samples =
                                   (uint64_t)(share * (double)node->self.samples * 2 + 1) / 2};
        cost_add(&sum_for(matcher, side->profile, counted[i])->in_calls[age], running);
    }
    free(counted);
    free(activities);
}

static void add_side(struct matcher *matcher, const struct side *side, enum age age)
{
    struct tally tally;
    tally_init(&tally, side->profile, side->part, TALLY_WHOLE);
    for (size_t i = 0; i < tally.row_count; i++) {
        const struct row *row = &tally.rows[i];
        if (!side->selected[row->function])
            continue;
        struct sum *sum = sum_for(matcher, side->profile, row->function);
        sum->change.present[age] = true;
        sum->change.calls[age] += row->calls;
        cost_add(&sum->self[age], row->self);
        cost_add(&matcher->selected[age], row->self);
        if (!side->profile->has_stacks)
            cost_add(&sum->total[age], row->total);
    }
    if (side->profile->has_stacks)
        add_totals(matcher, side, age, &tally.tree);
    add_costs_of_calls(matcher, side, age, &tally);
    tally_fini(&tally);
}

static struct measure measure_of(const struct side sides[AGES], const struct cost costs[AGES])
{
    struct measure measure = {0};
    double variance = 0;
    for (enum age age = OLD; age < AGES; age++) {
        const struct side *side = &sides[age];
        if (!side->part)
            continue;
        measure.seconds[age] = cost_seconds(costs[age]);
        variance += profile_variance(side->profile, side->part, costs[age]);
    }
    measure.error = square_root(variance);
    return measure;
}

double measure_size(const struct measure *measure)
{
    double change = measure_change(measure);
    return change < 0 ? -change : change;
}

bool measure_is_within_error(const struct measure *measure)
{
    return measure_size(measure) <= SIGNIFICANT_ERRORS * measure->error;
}

static uint64_t calls_size(const struct change *change)
{
    uint64_t old = change->calls[OLD], new = change->calls[NEW];
    return old > new ? old - new : new - old;
}

const char *cause_name(enum cause cause)
{
    static const char *const names[] = {[CAUSE_NONE] = "",
                                        [CAUSE_MORE_CALLS] = "more calls",
                                        [CAUSE_DEARER_CALLS] = "dearer calls",
                                        [CAUSE_BOTH] = "more and dearer calls",
                                        [CAUSE_SPLIT] = "split work"};
    return names[cause];
}

/* ERROR is the standard error of CHANGE's dearer_calls_seconds.  */
static enum cause cause_of(const struct change *change, double error)
{
    /* A part that is less than a quarter of the whole is not worth naming.  */
    const double notable = 0.25;
    double extra = measure_change(&change->in_calls);
    double more = change->more_calls_seconds, dearer = change->dearer_calls_seconds;
    if (extra <= 0 || measure_is_within_error(&change->in_calls))
        return CAUSE_NONE;
    if (change->calls[NEW] <= change->calls[OLD])
        return CAUSE_DEARER_CALLS;
    if (-dearer > SIGNIFICANT_ERRORS * error && -dearer > notable * more)
        return CAUSE_SPLIT;
    if (more < notable * extra && dearer > SIGNIFICANT_ERRORS * error)
        return CAUSE_DEARER_CALLS;
    return dearer > SIGNIFICANT_ERRORS * error && dearer >= notable * extra ? CAUSE_BOTH
                                                                            : CAUSE_MORE_CALLS;
}

static void explain(struct change *change, const struct side sides[AGES],
                    const struct cost in_calls[AGES])
{
    change->in_calls = measure_of(sides, in_calls);
    double extra = measure_change(&change->in_calls), variance = 0;
    if (change->calls[OLD] && change->calls[NEW]) {
        double ratio = (double)change->calls[NEW] / (double)change->calls[OLD];
        change->more_calls_seconds = (ratio - 1) * change->in_calls.seconds[OLD];
        variance =
            profile_variance(sides[NEW].profile, sides[NEW].part, in_calls[NEW]) +
            ratio * ratio * profile_variance(sides[OLD].profile, sides[OLD].part, in_calls[OLD]);
    } else {
        change->more_calls_seconds = extra;
    }
    change->dearer_calls_seconds = extra - change->more_calls_seconds;
    change->cause = cause_of(change, square_root(variance));
}

static int by_size(const void *left, const void *right)
{
    const struct change *a = left, *b = right;
    int order = COMPARE(measure_size(&b->self), measure_size(&a->self));
    order = order ? order : COMPARE(calls_size(b), calls_size(a));
    order = order ? order : COMPARE(measure_size(&b->total), measure_size(&a->total));
    order = order ? order : strcmp(a->name, b->name);
    return order ? order : strcmp(a->program, b->program);
}

void changes_init(struct changes *changes, const struct side sides[AGES])
{
    struct matcher matcher = {.by_program = sides[OLD].profile->program_count > 1 ||
                                            sides[NEW].profile->program_count > 1};
    for (enum age age = OLD; age < AGES; age++)
        if (sides[age].part)
            add_side(&matcher, &sides[age], age);

    *changes = (struct changes){.items = xcalloc(matcher.count, sizeof *changes->items),
                                .count = matcher.count,
                                .sum = measure_of(sides, matcher.selected)};
    for (size_t i = 0; i < matcher.count; i++) {
        struct change *change = &changes->items[i];
        *change = matcher.sums[i].change;
        change->self = measure_of(sides, matcher.sums[i].self);
        change->total = measure_of(sides, matcher.sums[i].total);
        if (sides[OLD].profile->has_calls && sides[NEW].profile->has_calls)
            explain(change, sides, matcher.sums[i].in_calls);
        for (enum age age = OLD; age < AGES; age++)
            changes->calls[age] += change->calls[age];
    }
    array_sort(changes->items, changes->count, sizeof *changes->items, by_size);
    free(matcher.sums);
    map_fini(&matcher.index);
    string_set_fini(&matcher.names);
}

void changes_fini(struct changes *changes)
{
    free(changes->items);
}
