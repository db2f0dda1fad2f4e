/* The header's lines about the idle threads that the text report leaves out.  */
#include "reporter/analysis/wait_kinds.h"
#include "reporter/view/view.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MOST_SITES = 8
};

struct site {
    uint32_t user, call;
    double seconds;
};

static int by_seconds(const void *left, const void *right)
{
    const struct site *a = left, *b = right;
    int order = COMPARE(b->seconds, a->seconds);
    return order ? order : COMPARE(map_pair(a->user, a->call), map_pair(b->user, b->call));
}

/* Where the idle threads waited, by seconds; to be freed.  */
static struct site *find_sites(const struct profile *profile, size_t *count)
{
    struct tally tally;
    tally_init(&tally, profile, &profile->idle, TALLY_WHOLE);
    struct activity *activities = wait_kinds_classify(profile, &tally.tree);
    struct site *sites = xcalloc(tally.tree.count, sizeof *sites);
    struct map index = {0};
    for (size_t i = 1; i < tally.tree.count; i++) {
        if (cost_seconds(tally.tree.nodes[i].self) <= 0)
            continue;
        uint32_t *number = map_at(&index, activities[i].user, activities[i].call);
        if (!*number) {
            sites[(*count)++] = (struct site){activities[i].user, activities[i].call, 0};
            *number = (uint32_t)*count;
        }
        sites[*number - 1].seconds += cost_seconds(tally.tree.nodes[i].self);
    }
    array_sort(sites, *count, sizeof *sites, by_seconds);
    map_fini(&index);
    free(activities);
    tally_fini(&tally);
    return sites;
}

static void put_site(const struct report *report, const struct site *site)
{
    char *call = view_name(report, site->call), *user = view_name(report, site->user);
    bool has_caller = site->user != FUNCTION_ROOT && site->user != site->call;
    fprintf(report->out, "%18.2f s in %s%s%s\n", site->seconds, call, has_caller ? " from " : "",
            has_caller ? user : "");
    free(call);
    free(user);
}

void view_idle(const struct report *report)
{
    const struct part *idle = &report->profile->idle;
    if (!idle->thread_count)
        return;
    fprintf(report->out,
            "Idle:      %" PRIu64 " threads did little but wait.  Those %.2f s are left out here; "
            "--idle keeps them\n",
            idle->thread_count, cost_seconds(idle->cost));
    size_t count = 0;
    struct site *sites = find_sites(report->profile, &count);
    double rest = 0;
    for (size_t i = 0; i < count; i++) {
        if (i < MOST_SITES && sites[i].seconds >= cost_seconds(idle->cost) / 100)
            put_site(report, &sites[i]);
        else
            rest += sites[i].seconds;
    }
    if (rest >= 0.005)
        fprintf(report->out, "%18.2f s elsewhere\n", rest);
    free(sites);
}
