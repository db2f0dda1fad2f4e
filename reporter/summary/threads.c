/* The threads, or the processes if there are several: who has the time, and in which function.  */
#include "reporter/summary/sections.h"

#include "reporter/view/thread_groups.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_ROWS = 4,
    LEAST_PERCENT = 1,
    LABEL_COLUMNS = 48
};

static int by_running(const void *left, const void *right)
{
    const struct thread_group *a = left, *b = right;
    int order = COMPARE(b->cost.running, a->cost.running);
    return order ? order : COMPARE(a->parts[0], b->parts[0]);
}

/* The function in which GROUP ran the most, or FUNCTION_ROOT.  */
static uint32_t costliest_function(const struct profile *profile, const struct thread_group *group)
{
    struct tally tally;
    tally_init_sum(&tally, profile, group->parts, group->count, TALLY_WHOLE);
    uint32_t function = FUNCTION_ROOT;
    double most = 0;
    for (const struct row *row = tally.rows; row < tally.rows + tally.row_count; row++) {
        if (row->function >= FUNCTION_FIRST_REAL && row->self.running > most) {
            function = row->function;
            most = row->self.running;
        }
    }
    tally_fini(&tally);
    return function;
}

/* The least and the most that one of GROUP ran; to be freed.  */
static char *spread_of(const struct thread_group *group)
{
    double least = group->parts[0]->cost.running, most = least;
    for (size_t i = 1; i < group->count; i++) {
        double seconds = group->parts[i]->cost.running;
        least = seconds < least ? seconds : least;
        most = seconds > most ? seconds : most;
    }
    return group->count > 1 ? xformat("each %.2f to %.2f s; ", least, most) : xstrdup("");
}

static char *figures_of(const struct summary *summary, struct cost cost)
{
    double percent = view_percent(cost.running, summary->tally.cost.running);
    return summary->profile->clock == COMPANION_CLOCK_WALL
               ? xformat("%5.1f%% %8.2f %10.2f  ", percent, cost.running, cost.waiting)
               : xformat("%5.1f%% %8.2f  ", percent, cost.running);
}

static void add_group(struct summary *summary, const struct thread_group *group, int columns,
                      size_t spare)
{
    char *figures = figures_of(summary, group->cost);
    char *label = columns_fill(group->label, columns), *spread = spread_of(group);
    char *start = xformat("%s%s  %smost in ", figures, label, spread);
    uint32_t function = costliest_function(summary->profile, group);
    int room = summary->screen.width - columns_count(start);
    if (function && room >= (int)strlen("a_short_name")) {
        char *name = summary_name(summary, function, room);
        screen_add(&summary->screen, STYLE_PLAIN, spare, "%s%s", start, name);
        free(name);
    } else {
        screen_add(&summary->screen, STYLE_PLAIN, spare, "%s%s", figures, label);
    }
    free(start);
    free(spread);
    free(label);
    free(figures);
}

static void add_rest(struct summary *summary, const struct thread_groups *groups, size_t first,
                     bool threads)
{
    uint64_t members = 0;
    struct cost cost = {0};
    for (const struct thread_group *it = groups->items + first; it < groups->items + groups->count;
         it++) {
        cost_add(&cost, it->cost);
        for (size_t i = 0; i < it->count; i++)
            members += threads ? it->parts[i]->thread_count : !it->parts[i]->origin.ends_in_exec;
    }
    char *figures = figures_of(summary, cost);
    if (members)
        screen_add(&summary->screen, STYLE_PLAIN, MOST_ROWS, "%s%" PRIu64 " more", figures,
                   members);
    free(figures);
}

static void add_groups(struct summary *summary, struct thread_groups *groups, bool threads)
{
    array_sort(groups->items, groups->count, sizeof *groups->items, by_running);
    size_t shown = 1;
    while (shown < groups->count && shown < MOST_ROWS &&
           view_percent(groups->items[shown].cost.running, summary->tally.cost.running) >=
               LEAST_PERCENT)
        shown++;
    /* The row for the rest may as well name it, if that is one group.  */
    shown += groups->count - shown == 1;
    int columns = 0;
    for (struct thread_group *group = groups->items; group < groups->items + shown; group++) {
        const char *role = group->parts[0]->role.name;
        if (threads && group->count == 1 && role && *role) {
            char *longer = xformat("%s in %s", group->label, role);
            free(group->label);
            group->label = longer;
        }
        int own = columns_count(group->label);
        columns = own > columns ? own : columns;
    }
    char *heading = xformat(" share    CPU s  %s%s",
                            summary->profile->clock == COMPANION_CLOCK_WALL ? "blocked s  " : "",
                            threads ? "Threads" : "Processes");
    screen_add_heading(&summary->screen, heading);
    free(heading);
    for (size_t i = 0; i < shown; i++)
        add_group(summary, &groups->items[i], columns < LABEL_COLUMNS ? columns : LABEL_COLUMNS,
                  i ? i + 1 : 0);
    add_rest(summary, groups, shown, threads);
}

void summary_add_threads(struct summary *summary)
{
    /* In a copy, all the parts are pooled with their like if there is no row for each.  */
    struct profile profile = *summary->profile;
    bool threads = profile.thread_count > profile.process_count;
    size_t count = threads ? profile.thread_count : profile.process_count;
    if (count < 2)
        return;
    struct part **list = threads ? &profile.threads : &profile.processes;
    struct part *parts = memcpy(xcalloc(count, sizeof *parts), *list, count * sizeof *parts);
    for (size_t i = 0; i < count; i++)
        parts[i].is_pooled = count > MOST_ROWS + 1;
    *list = parts;

    struct report report = {profile.options, &profile, .parts = parts, .part_count = count};
    struct thread_groups groups;
    thread_groups_init(&groups, &report);
    add_groups(summary, &groups, threads);
    thread_groups_fini(&groups);
    free(parts);
}
