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

/* The key by which PART is grouped, which is also the group's description; to be freed.  */
static char *group_key(const struct report *report, const struct part *part)
{
    if (!has_threads(report))
        return xformat("processes%s%s", *part->host ? " on " : "", part->host);
    char *pattern = pattern_of(part->name);
    const char *start = part->tid == part->pid ? "main" : part->start;
    char *text = xformat("threads %s%s%s", pattern, *start ? " in " : "", start);
    free(pattern);
    return text;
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

static int by_cost(const void *left, const void *right)
{
    const struct thread_group *a = left, *b = right;
    int order = COMPARE(cost_seconds(b->cost), cost_seconds(a->cost));
    return order ? order : COMPARE(a->parts[0], b->parts[0]);
}

static int by_first_part(const void *left, const void *right)
{
    const struct thread_group *a = left, *b = right;
    return COMPARE(a->parts[0], b->parts[0]);
}

/* Cut GROUPS down to MOST_GROUPS by merging the cheapest into one, which goes last.  */
static void merge_the_cheapest(struct thread_groups *groups, const struct report *report)
{
    array_sort(groups->items, groups->count, sizeof *groups->items, by_cost);
    struct thread_group *rest = &groups->items[MOST_GROUPS - 1];
    for (struct thread_group *group = rest + 1; group < groups->items + groups->count; group++) {
        for (size_t i = 0; i < group->count; i++)
            join(rest, group->parts[i]);
        free(group->parts);
        free(group->label);
    }
    free(rest->label);
    rest->label = xstrdup(has_threads(report) ? "other threads" : "other processes");
    groups->count = MOST_GROUPS;
    array_sort(groups->items, MOST_GROUPS - 1, sizeof *groups->items, by_first_part);
}

static void gather(struct thread_groups *groups, const struct report *report)
{
    struct string_set kinds = {0};
    for (size_t i = 0; i < report->part_count; i++) {
        char *kind = group_key(report, &report->parts[i]);
        uint32_t number = string_set_add(&kinds, kind);
        if (number == groups->count)
            APPEND(groups->items, groups->count)->label = kind;
        else
            free(kind);
        join(&groups->items[number], &report->parts[i]);
    }
    string_set_fini(&kinds);
    if (groups->count > MOST_GROUPS)
        merge_the_cheapest(groups, report);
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
    if (report->part_count > MOST_UNGROUPED && !report->options->threads.count)
        gather(groups, report);
    else
        for (size_t i = 0; i < report->part_count; i++)
            join(APPEND(groups->items, groups->count), &report->parts[i]);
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
