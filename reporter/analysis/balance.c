#include "reporter/analysis/balance.h"

#include "reporter/analysis/visit.h"
#include "reporter/options/options.h"

#include <stdlib.h>

static void add_wait(struct peer *peer, struct map *index, const struct activity *activity,
                     struct cost self)
{
    enum wait_kind kind = activity->wait == WAIT_NONE ? WAIT_BLOCKED : activity->wait;
    double seconds = kind == WAIT_BLOCKED ? self.waiting : cost_seconds(self);
    if (seconds <= 0 || activity->is_service)
        return;
    seconds /= (double)peer->weight;
    uint32_t *number = map_at(index, kind, map_pair(activity->user, activity->call));
    if (!*number) {
        *APPEND(peer->sites, peer->site_count) =
            (struct wait_site){kind, activity->user, activity->call, 0};
        *number = (uint32_t)peer->site_count;
    }
    peer->sites[*number - 1].seconds += seconds;
    peer->waiting += seconds;
}

static int by_seconds(const void *left, const void *right)
{
    const struct wait_site *a = left, *b = right;
    int order = COMPARE(b->seconds, a->seconds);
    return order ? order : COMPARE(map_pair(a->user, a->call), map_pair(b->user, b->call));
}

static void measure(struct peer *peer, const struct profile *profile, const bool *selected)
{
    struct tally tally;
    tally_init(&tally, profile, peer->part, TALLY_WHOLE);
    struct activity *activities = wait_kinds_classify(profile, &tally.tree);
    struct cost *costs = xcalloc(tally.row_count, sizeof *costs);
    struct map seen = {0}, sites = {0};
    for (struct visit visit = visit_start(&tally.tree); visit_next(&visit);) {
        const struct activity *activity = &activities[visit.index];
        const struct row *row = tally_row(&tally, visit.node->function);
        peer->in_openmp |= activity->wait == WAIT_OPENMP;
        add_wait(peer, &sites, activity, visit.node->self);
        if (row && !activity->is_launcher && !activity->is_service &&
            visit_is_outermost(&visit, &seen, map_pair(row->function, activity->region)))
            cost_add(&costs[row - tally.rows], activity->work_in_region);
    }
    array_sort(peer->sites, peer->site_count, sizeof *peer->sites, by_seconds);

    double weight = (double)peer->weight;
    peer->working = activities[0].work.running / weight;
    for (size_t i = 0; i < tally.row_count; i++) {
        uint32_t function = tally.rows[i].function;
        double variance = profile_variance(profile, peer->part, costs[i]) / (weight * weight);
        costs[i].running /= weight;
        if (function >= FUNCTION_FIRST_REAL && selected[function] &&
            (costs[i].running > 0 || tally.rows[i].calls))
            *APPEND(peer->works, peer->work_count) = (struct work){function, costs[i], variance};
    }
    map_fini(&seen);
    map_fini(&sites);
    free(costs);
    free(activities);
    tally_fini(&tally);
}

/* Peers with one program and one start routine form a team.  Processes have no start routine.  */
struct teams {
    struct string_set starts;
    const char *openmp_start; /* that of the OpenMP library's workers, or NULL */
    uint64_t *sizes;
    struct map counted; /* (function, team) */
};

static bool is_main_thread(const struct peer *peer)
{
    return peer->part->tid && peer->part->tid == peer->part->pid;
}

static uint32_t team_of(struct teams *teams, const struct peer *peer)
{
    const char *start = peer->part->start;
    if (is_main_thread(peer))
        start = peer->in_openmp && teams->openmp_start ? teams->openmp_start : "main";
    char *key = xformat("%lu %s", (unsigned long)peer->part->program, start);
    uint32_t team = string_set_add(&teams->starts, key);
    free(key);
    return team;
}

/* A spread in the making.  */
struct sum {
    struct spread spread;
    uint64_t runners;
    double seconds;
    double variance; /* of the greatest */
};

static void add_peer(struct sum *sums, struct teams *teams, const struct peer *peer, uint32_t index)
{
    uint32_t team = team_of(teams, peer);
    for (size_t i = 0; i < peer->work_count; i++) {
        const struct work *work = &peer->works[i];
        struct sum *sum = &sums[work->function];
        double seconds = work->cost.running;
        uint32_t *counted = map_at(&teams->counted, work->function, team);
        if (!*counted)
            sum->spread.peer_count += teams->sizes[team];
        *counted = 1;
        if (sum->runners == 0 || seconds < sum->spread.least)
            sum->spread.least = seconds;
        if (seconds > sum->spread.greatest) {
            sum->spread.greatest = seconds;
            sum->spread.slowest = index;
            sum->variance = work->variance;
        }
        sum->runners += peer->weight;
        sum->seconds += seconds * (double)peer->weight;
    }
}

/* The more peers there are, the further chance alone puts the greatest above their mean.  To allow
   for that, add 2 ln N, or about 1.4 for each doubling, to the square of the standard errors.  */
static bool is_within_error(const struct spread *spread, double variance)
{
    double squared_errors = SIGNIFICANT_ERRORS * SIGNIFICANT_ERRORS;
    for (uint64_t count = spread->peer_count; count > 1; count /= 2)
        squared_errors += 1.4;
    double excess = spread->greatest - spread->mean;
    return excess * excess <= squared_errors * variance;
}

static int by_saving(const void *left, const void *right)
{
    const struct spread *a = left, *b = right;
    int order = COMPARE(b->greatest - b->mean, a->greatest - a->mean);
    order = order ? order : COMPARE(b->greatest, a->greatest);
    return order ? order : COMPARE(a->function, b->function);
}

static void find_spreads(struct balance *balance, const struct profile *profile)
{
    struct teams teams = {.sizes = xcalloc(balance->peer_count, sizeof *teams.sizes)};
    const struct peer *peers = balance->peers;
    /* --fold-clones hides where a region begins on the main thread, whose outer functions would
       then seem to have work that the workers lack.  */
    for (size_t i = 0; i < balance->peer_count && !profile->options->fold_clones; i++)
        if (peers[i].in_openmp && !is_main_thread(&peers[i]))
            teams.openmp_start = peers[i].part->start;
    for (size_t i = 0; i < balance->peer_count; i++)
        teams.sizes[team_of(&teams, &peers[i])] += peers[i].weight;
    struct sum *sums = xcalloc(profile->function_count, sizeof *sums);
    for (uint32_t i = 0; i < balance->peer_count; i++)
        add_peer(sums, &teams, &balance->peers[i], i);

    for (uint32_t function = 0; function < profile->function_count; function++) {
        const struct sum *sum = &sums[function];
        if (sum->seconds <= 0)
            continue;
        struct spread *spread = APPEND(balance->spreads, balance->spread_count);
        *spread = sum->spread;
        spread->function = function;
        spread->mean = sum->seconds / (double)spread->peer_count;
        if (sum->runners < spread->peer_count)
            spread->least = 0;
        spread->within_error = is_within_error(spread, sum->variance);
    }
    array_sort(balance->spreads, balance->spread_count, sizeof *balance->spreads, by_saving);
    free(sums);
    free(teams.sizes);
    string_set_fini(&teams.starts);
    map_fini(&teams.counted);
}

void balance_init(struct balance *balance, const struct profile *profile, const struct part *parts,
                  size_t count, const bool *selected)
{
    *balance = (struct balance){.peers = xcalloc(count, sizeof(struct peer)), .peer_count = count};
    for (size_t i = 0; i < count; i++) {
        balance->peers[i].part = &parts[i];
        balance->peers[i].weight =
            parts == profile->threads && parts[i].thread_count > 1 ? parts[i].thread_count : 1;
        measure(&balance->peers[i], profile, selected);
    }
    find_spreads(balance, profile);
}

void balance_fini(struct balance *balance)
{
    for (size_t i = 0; i < balance->peer_count; i++) {
        free(balance->peers[i].works);
        free(balance->peers[i].sites);
    }
    free(balance->peers);
    free(balance->spreads);
}
