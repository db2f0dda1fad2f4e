/* --timeline for threads or processes: a lane for each, in which a letter names the function that
   leads a slice.  */
#include "reporter/util/text.h"
#include "reporter/view/thread_groups.h"
#include "reporter/view/view_timeline.h"

#include <stdlib.h>

enum {
    MOST_COLUMNS = 60,
    LEAST_PERIODS = 2,
    COLUMNS_PER_MARK = 10,
    LETTERS = 26
};

/* The shares of their time for which a lane's threads must run, to count as busy or as active.  */
#define BUSY_SHARE 0.5
#define ACTIVE_SHARE 0.02

struct legend {
    uint32_t functions[LETTERS];
    size_t count;
};

struct lane {
    const struct thread_group *group;
    struct phases phases;
    double *lives; /* by phase: the seconds for which its threads or processes lived, summed */
};

static void add_life(void *lane, size_t slice, const struct timeline_entry *entry, struct cost cost)
{
    (void)entry;
    ((struct lane *)lane)->lives[slice] += cost.running;
}

static void lane_init(struct lane *lane, const struct profile *profile, struct slices slices,
                      const bool *selected)
{
    const struct thread_group *group = lane->group;
    phases_init(&lane->phases, profile, slices, group->parts, group->count, selected);
    lane->lives = xcalloc(slices.count, sizeof *lane->lives);
    for (size_t i = 0; i < group->count; i++) {
        const struct timeline *life = &group->parts[i]->timeline;
        slices_spread(&slices, life->start, life->end, life->end - life->start, add_life, lane);
    }
}

/* The function that leads LANE's phase at INDEX, or NULL if too little ran.  */
static const struct phase_function *leader_of(const struct lane *lane, size_t index)
{
    const struct phase *phase = &lane->phases.items[index];
    double width = phase->end - phase->start;
    double room = lane->lives[index] < width ? lane->lives[index] : width;
    bool is_active = phase->function_count && phase->functions->self.running > room * ACTIVE_SHARE;
    return is_active ? phase->functions : NULL;
}

/* Give letters to the functions that lead for longest.  */
static struct legend make_legend(const struct profile *profile, const struct lane *lanes,
                                 size_t count)
{
    struct legend legend = {0};
    double *seconds = xcalloc(profile->function_count, sizeof *seconds);
    for (const struct lane *lane = lanes; lane < lanes + count; lane++)
        for (size_t i = 0; i < lane->phases.count; i++)
            if (leader_of(lane, i))
                seconds[leader_of(lane, i)->function] += leader_of(lane, i)->self.running;
    for (; legend.count < LETTERS; legend.count++) {
        uint32_t most = FUNCTION_ROOT;
        for (uint32_t function = 0; function < profile->function_count; function++)
            most = seconds[function] > seconds[most] ? function : most;
        if (!(seconds[most] > 0))
            break;
        legend.functions[legend.count] = most;
        seconds[most] = 0;
    }
    free(seconds);
    return legend;
}

static int mark_of(const struct lane *lane, size_t index, const struct legend *legend)
{
    const struct phase_function *leader = leader_of(lane, index);
    if (!leader)
        return lane->lives[index] > 0 ? '.' : ' ';
    bool is_busy = lane->phases.items[index].cost.running >= lane->lives[index] * BUSY_SHARE;
    for (size_t i = 0; i < legend->count; i++)
        if (legend->functions[i] == leader->function)
            return (is_busy ? 'A' : 'a') + (int)i;
    return is_busy ? '#' : '+';
}

static void put_ruler(FILE *out, struct slices slices)
{
    fputs("  ", out);
    for (size_t i = 0; i < slices.count; i += COLUMNS_PER_MARK)
        fprintf(out, "%-*.*f", i + COLUMNS_PER_MARK < slices.count ? COLUMNS_PER_MARK : 0,
                view_timeline_digits(slices.width * COLUMNS_PER_MARK), slices_start(&slices, i));
    putc('\n', out);
}

static void put_lane(FILE *out, const struct lane *lane, const struct legend *legend)
{
    fputs(" |", out);
    for (size_t i = 0; i < lane->phases.count; i++)
        putc(mark_of(lane, i, legend), out);
    fputs("|  ", out);
    text_put(out, lane->group->label);
    putc('\n', out);
}

static void put_legend(const struct report *report, const struct legend *legend)
{
    for (size_t i = 0; i < legend->count; i++) {
        char *name = view_name(report, legend->functions[i]);
        fprintf(report->out, "%s  %c  %s\n", i ? "" : "\n", 'A' + (int)i, name);
        free(name);
    }
    view_explain(report,
                 "A letter names the function that ran most in a slice: a capital if the lane was\n"
                 "busy for half of that time or more.  # and + stand for any other function, and\n"
                 "a dot for a lane that was alive but idle.");
}

void view_lanes(const struct report *report, const bool *selected)
{
    const struct profile *profile = report->profile;
    struct slices slices = phases_slices(profile, MOST_COLUMNS, LEAST_PERIODS);
    struct thread_groups groups;
    thread_groups_init(&groups, report);
    struct lane *lanes = xcalloc(groups.count, sizeof *lanes);
    for (size_t i = 0; i < groups.count; i++) {
        lanes[i].group = &groups.items[i];
        lane_init(&lanes[i], profile, slices, selected);
    }
    struct legend legend = make_legend(profile, lanes, groups.count);

    char *heading = xformat(
        "%s, in slices of %g s:", report->parts == profile->threads ? "Threads" : "Processes",
        slices.width);
    putc('\n', report->out);
    view_heading(report, heading);
    free(heading);
    put_ruler(report->out, slices);
    for (size_t i = 0; i < groups.count; i++) {
        put_lane(report->out, &lanes[i], &legend);
        phases_fini(&lanes[i].phases);
        free(lanes[i].lives);
    }
    put_legend(report, &legend);
    free(lanes);
    thread_groups_fini(&groups);
}
