#include "reporter/view/crews.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_ALONE = 16,
    MOST_CREWS = 24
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

/* What PART has in common with its like, in words; to be freed.  */
static char *likeness(const struct report *report, const struct part *part)
{
    if (!has_threads(report))
        return xformat("processes%s%s", *part->host ? " on " : "", part->host);
    char *pattern = pattern_of(part->name);
    const char *start = part->tid == part->pid ? "main" : part->start;
    char *text = xformat("threads %s%s%s", pattern, *start ? " in " : "", start);
    free(pattern);
    return text;
}

static void join(struct crew *crew, const struct part *part)
{
    *APPEND(crew->parts, crew->count) = part;
    cost_add(&crew->cost, part->cost);
}

int crews_compare_parts(const void *left, const void *right)
{
    const struct part *a = *(const struct part *const *)left;
    const struct part *b = *(const struct part *const *)right;
    int order = COMPARE(cost_seconds(b->cost), cost_seconds(a->cost));
    return order ? order : COMPARE(a, b);
}

static int by_cost(const void *left, const void *right)
{
    const struct crew *a = left, *b = right;
    int order = COMPARE(cost_seconds(b->cost), cost_seconds(a->cost));
    return order ? order : COMPARE(a->parts[0], b->parts[0]);
}

static int by_first_part(const void *left, const void *right)
{
    const struct crew *a = left, *b = right;
    return COMPARE(a->parts[0], b->parts[0]);
}

/* Where even the kinds are too many, the cheapest become one crew, at the end.  */
static void merge_the_cheapest(struct crews *crews, const struct report *report)
{
    array_sort(crews->items, crews->count, sizeof *crews->items, by_cost);
    struct crew *rest = &crews->items[MOST_CREWS - 1];
    for (struct crew *crew = rest + 1; crew < crews->items + crews->count; crew++) {
        for (size_t i = 0; i < crew->count; i++)
            join(rest, crew->parts[i]);
        free(crew->parts);
        free(crew->label);
    }
    free(rest->label);
    rest->label = xstrdup(has_threads(report) ? "other threads" : "other processes");
    crews->count = MOST_CREWS;
    array_sort(crews->items, MOST_CREWS - 1, sizeof *crews->items, by_first_part);
}

static void gather(struct crews *crews, const struct report *report)
{
    struct string_set kinds = {0};
    for (size_t i = 0; i < report->part_count; i++) {
        char *kind = likeness(report, &report->parts[i]);
        uint32_t number = string_set_add(&kinds, kind);
        if (number == crews->count)
            APPEND(crews->items, crews->count)->label = kind;
        else
            free(kind);
        join(&crews->items[number], &report->parts[i]);
    }
    string_set_fini(&kinds);
    if (crews->count > MOST_CREWS)
        merge_the_cheapest(crews, report);
}

static void name_crew(struct crew *crew, const struct report *report)
{
    uint64_t members = 0;
    for (size_t i = 0; i < crew->count; i++)
        members += has_threads(report) ? crew->parts[i]->thread_count : 1;
    char *kind = crew->label;
    crew->label = crew->count == 1 ? xstrdup(crew->parts[0]->label)
                                   : xformat("%" PRIu64 " %s", members, kind);
    free(kind);
}

void crews_init(struct crews *crews, const struct report *report)
{
    *crews = (struct crews){0};
    if (report->part_count > MOST_ALONE && !report->options->threads.count)
        gather(crews, report);
    else
        for (size_t i = 0; i < report->part_count; i++)
            join(APPEND(crews->items, crews->count), &report->parts[i]);
    for (size_t i = 0; i < crews->count; i++) {
        struct crew *crew = &crews->items[i];
        array_sort(crew->parts, crew->count, sizeof *crew->parts, crews_compare_parts);
        name_crew(crew, report);
        crews->merged |= crew->count > 1;
    }
}

void crews_fini(struct crews *crews)
{
    for (size_t i = 0; i < crews->count; i++) {
        free(crews->items[i].parts);
        free(crews->items[i].label);
    }
    free(crews->items);
}
