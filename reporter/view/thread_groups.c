#include "reporter/view/thread_groups.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_UNGROUPED = 16,
    MOST_GROUPS = 24
};

/* NAME with "*" for each number; to be freed.  */
static char *pattern_of(const char *name)
{
    char *pattern = xstrdup(name), *end = pattern;
    for (; *name; name++)
        if (!isdigit((unsigned char)name[0]) || !isdigit((unsigned char)name[1]))
            *end++ = isdigit((unsigned char)*name) ? '*' : *name;
    *end = '\0';
    return pattern;
}

static bool has_threads(const struct report *report)
{
    return report->parts == report->profile->threads;
}

/* What PART has in common with its like, which also describes their group; to be freed.  */
static char *kind_of(const struct report *report, const struct part *part)
{
    const struct profile *profile = report->profile;
    const char *program = profile->program_count > 1 ? profile->objects[part->program].name : "";
    const char *of = *program ? " of " : "";
    if (!has_threads(report)) {
        const char *host = thread_groups_host(report, part);
        return xformat("processes%s%s%s%s%s", of, program, *host ? " on " : "", host,
                       part->origin.ends_in_exec ? ", until exec" : "");
    }
    char *pattern = pattern_of(part->name);
    const char *start = part->role.name;
    char *text = xformat("threads %s%s%s%s%s", pattern, *start ? " in " : "", start, of, program);
    free(pattern);
    return text;
}

const char *thread_groups_host(const struct report *report, const struct part *process)
{
    return report->profile->host_count == 1 && process->origin.run ? "" : process->host;
}

static void join(struct thread_group *group, const struct part *part)
{
    *APPEND(group->parts, group->count) = part;
    cost_add(&group->cost, part->cost);
}

int thread_groups_compare_parts(const void *left, const void *right)
{
    const struct part *a = *(const struct part *const *)left;
    const struct part *b = *(const struct part *const *)right;
    int order = COMPARE(cost_seconds(b->cost), cost_seconds(a->cost));
    return order ? order : COMPARE(a, b);
}

/* A group while the tree is built.  Branch 0 stands above the roots, and a parent precedes its
   children.  */
struct branch {
    struct thread_group group;
    uint32_t parent;
    double seconds; /* with all below it */
    bool is_cut;
    size_t size; /* the groups in it that are not cut */
    size_t next; /* where its next child goes */
};

struct branches {
    struct branch *items;
    size_t count;
};

static int parents_first(const void *left, const void *right)
{
    const struct part *a = *(const struct part *const *)left;
    const struct part *b = *(const struct part *const *)right;
    int order = COMPARE(a->origin.depth, b->origin.depth);
    order = order ? order : COMPARE(a->rank, b->rank);
    order = order ? order : COMPARE(a->origin.start_ns, b->origin.start_ns);
    return order ? order : COMPARE(a, b);
}

/* A shell leaves one of these for each command that it starts.  */
static bool is_empty_fork(const struct part *part)
{
    return part->origin.ends_in_exec && !part->cost.samples && !part->record.call_count;
}

/* Give each part a branch: one of its own, or if MERGE that of its like below the same parent.  */
static void gather(struct branches *branches, const struct report *report, bool merge)
{
    const struct part **order = xcalloc(report->part_count, sizeof *order);
    for (size_t i = 0; i < report->part_count; i++)
        order[i] = &report->parts[i];
    array_sort(order, report->part_count, sizeof *order, parents_first);

    uint32_t *branch_of = xcalloc(report->part_count + 1, sizeof *branch_of);
    struct string_set kinds = {0};
    struct map index = {0};
    APPEND(branches->items, branches->count);
    for (size_t i = 0; i < report->part_count; i++) {
        const struct part *part = order[i];
        uint32_t parent = branch_of[part->origin.parent];
        char *kind = kind_of(report, part);
        bool joins = merge || part->is_pooled || is_empty_fork(part);
        uint32_t *number =
            map_at(&index, map_pair(parent, joins), joins ? string_set_add(&kinds, kind) : i);
        if (!*number) {
            *number = (uint32_t)branches->count;
            *APPEND(branches->items, branches->count) = (struct branch){
                .group = {.label = xstrdup(kind), .depth = part->origin.depth}, .parent = parent};
        }
        free(kind);
        branch_of[part - report->parts + 1] = *number;
        join(&branches->items[*number].group, part);
    }
    map_fini(&index);
    string_set_fini(&kinds);
    free(branch_of);
    free(order);
}

static int by_seconds(const void *left, const void *right)
{
    const struct branch *a = *(struct branch *const *)left, *b = *(struct branch *const *)right;
    int order = COMPARE(b->seconds, a->seconds);
    return order ? order : COMPARE(a, b);
}

/* Move the parts of the cheapest branches to REST, which leaves MOST_GROUPS with it.  A branch
   costs at least as much as those within it, so every branch that stays has its parent.  */
static void cut_the_cheapest(struct branches *branches, struct thread_group *rest)
{
    size_t count = branches->count - 1;
    struct branch **ranked = xcalloc(count, sizeof *ranked);
    for (size_t i = count; i > 0; i--) {
        struct branch *branch = ranked[i - 1] = &branches->items[i];
        branch->seconds += cost_seconds(branch->group.cost);
        branches->items[branch->parent].seconds += branch->seconds;
    }
    array_sort(ranked, count, sizeof *ranked, by_seconds);
    for (size_t i = MOST_GROUPS - 1; i < count; i++) {
        struct thread_group *group = &ranked[i]->group;
        for (size_t k = 0; k < group->count; k++)
            join(rest, group->parts[k]);
        free(group->parts);
        free(group->label);
        ranked[i]->is_cut = true;
    }
    free(ranked);
}

/* Give GROUPS those of the branches that are not cut, depth first, and room for one more.  */
static void lay_out(struct thread_groups *groups, struct branches *branches)
{
    struct branch *items = branches->items;
    for (size_t i = branches->count - 1; i > 0; i--)
        if (!items[i].is_cut)
            items[items[i].parent].size += ++items[i].size;
    groups->count = items[0].size;
    groups->items = xcalloc(groups->count + 1, sizeof *groups->items);
    for (size_t i = 1; i < branches->count; i++) {
        if (items[i].is_cut)
            continue;
        size_t *place = &items[items[i].parent].next;
        groups->items[*place] = items[i].group;
        items[i].next = *place + 1;
        *place += items[i].size;
    }
}

static void name_group(struct thread_group *group, const struct report *report)
{
    uint64_t members = 0;
    for (size_t i = 0; i < group->count; i++)
        members += has_threads(report) ? group->parts[i]->thread_count : 1;
    char *kind = group->label;
    group->label = group->count == 1 ? xstrdup(group->parts[0]->label)
                                     : xformat("%" PRIu64 " %s", members, kind);
    free(kind);
}

void thread_groups_init(struct thread_groups *groups, const struct report *report)
{
    *groups = (struct thread_groups){0};
    struct branches branches = {0};
    struct thread_group rest = {0};
    bool merge = report->part_count > MOST_UNGROUPED && !report->options->threads.count;
    gather(&branches, report, merge);
    if (merge && branches.count - 1 > MOST_GROUPS)
        cut_the_cheapest(&branches, &rest);
    lay_out(groups, &branches);
    free(branches.items);
    if (rest.count) {
        rest.label = xstrdup(has_threads(report) ? "other threads" : "other processes");
        groups->items[groups->count++] = rest;
    }
    for (size_t i = 0; i < groups->count; i++) {
        struct thread_group *group = &groups->items[i];
        array_sort(group->parts, group->count, sizeof *group->parts, thread_groups_compare_parts);
        name_group(group, report);
        groups->merged |= group->count > 1;
    }
}

void thread_groups_fini(struct thread_groups *groups)
{
    for (size_t i = 0; i < groups->count; i++) {
        free(groups->items[i].parts);
        free(groups->items[i].label);
    }
    free(groups->items);
}
