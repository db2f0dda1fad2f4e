#include "reporter/analysis/balance.h"

#include "reporter/analysis/visit.h"
#include "reporter/options/options.h"

#include <stdlib.h>

static void add_wait(struct peer *peer, struct map *index, const struct activity *activity,
                     struct cost self)
{
    enum wait_kind kind = activity->wait == WAIT_NONE ? WAIT_BLOCKED : activity->wait;
    if (activity->is_service)
        return;
    double seconds = (activity->spins ? cost_seconds(self) : self.waiting) / (double)peer->weight;
    peer->ready += activity->spins ? 0 : self.ready / (double)peer->weight;
    if (seconds <= 0)
        return;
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

/* A function's work on one peer, in the making.  */
struct work_sum {
    struct work work;
    double heaviest; /* of its frames */
};

/* Whether most of the time of the node at INDEX goes to a function of the user's, through a few
   others at most.  A node's heaviest child comes next after it.  */
static bool leads_to_user(const struct tree *tree, const struct activity *activities,
                          uint32_t index)
{
    const uint32_t reach = 32;
    for (uint32_t i = index + 1; i < tree->count && i < index + reach; i++) {
        if (tree->nodes[i].parent != i - 1 ||
            2 * activities[i].work.running < activities[index].work.running)
            break;
        if (activity_is_users_frame(activities, i))
            return true;
    }
    return false;
}

static void add_work(struct work_sum *sum, const struct visit *visit,
                     const struct activity *activities, bool is_help)
{
    const struct activity *activity = &activities[visit->index];
    cost_add(&sum->work.cost, activity->work_in_region);
    if (is_help)
        cost_add(&sum->work.help, activity->work_in_region);
    if (activity->work_in_region.running <= sum->heaviest)
        return;
    sum->heaviest = activity->work_in_region.running;
    sum->work.caller = activities[visit->node->parent].user;
    sum->work.depth = visit->node->depth;
    sum->work.is_user = activity_is_users_frame(activities, visit->index);
    sum->work.leads_to_user = leads_to_user(visit->tree, activities, visit->index);
}

/* Mark the functions on VISIT's stack, but for the innermost.  */
static void mark_wrappers(struct work_sum *sums, const struct tally *tally,
                          const struct visit *visit)
{
    for (uint32_t depth = 1; depth < visit->node->depth; depth++) {
        const struct row *row = tally_row(tally, tally->tree.nodes[visit->path[depth]].function);
        if (row)
            sums[row - tally->rows].work.is_wrapper = true;
    }
}

/* IS_BODY flags the functions that a pool's workers were seen to begin with.  Under --fold-clones
   nothing else shows where a region begins on the thread that opens it.  */
static void measure(struct peer *peer, const struct profile *profile, const bool *selected,
                    bool *is_body)
{
    const struct role *role = &peer->part->role;
    struct tally tally;
    tally_init(&tally, profile, peer->part, TALLY_WHOLE);
    struct activity *activities = wait_kinds_classify(profile, &tally.tree);
    struct work_sum *sums = xcalloc(tally.row_count, sizeof *sums);
    bool *is_help = xcalloc(tally.tree.count, sizeof *is_help);
    bool *is_inside = xcalloc(tally.tree.count, sizeof *is_inside);
    struct map seen = {0}, sites = {0};
    for (struct visit visit = visit_start(&tally.tree); visit_next(&visit);) {
        const struct activity *activity = &activities[visit.index];
        uint32_t function = visit.node->function;
        const struct row *row = tally_row(&tally, function);
        if (role->is_pool && activity->region == visit.index && profile->options->fold_clones)
            is_body[function] = true;
        is_help[visit.index] = is_help[visit.node->parent] ||
                               (role->help_function ? function == role->help_function
                                                    : activity->region || is_body[function]);
        add_wait(peer, &sites, activity, visit.node->self);
        if (function == role->function && !is_inside[visit.node->parent])
            mark_wrappers(sums, &tally, &visit);
        is_inside[visit.index] = is_inside[visit.node->parent] || function == role->function;
        if (row && !activity->is_launcher && !activity->is_service &&
            visit_is_outermost(&visit, &seen, map_pair(function, activity->region)))
            add_work(&sums[row - tally.rows], &visit, activities,
                     role->helps && is_help[visit.index]);
    }
    array_sort(peer->sites, peer->site_count, sizeof *peer->sites, by_seconds);

    double weight = (double)peer->weight;
    peer->working = activities[0].work.running / weight;
    for (size_t i = 0; i < tally.row_count; i++) {
        struct work work = sums[i].work;
        work.function = tally.rows[i].function;
        work.cost.running /= weight;
        work.help.running /= weight;
        if (work.function >= FUNCTION_FIRST_REAL && selected[work.function] &&
            (work.cost.running > 0 || tally.rows[i].calls))
            *APPEND(peer->works, peer->work_count) = work;
    }
    map_fini(&seen);
    map_fini(&sites);
    free(is_help);
    free(is_inside);
    free(sums);
    free(activities);
    tally_fini(&tally);
}

/* A function's spread over one team, in the making.  */
struct sum {
    struct spread spread;
    uint32_t team;
    uint64_t runners;
    double seconds;
    double variance;         /* of the greatest */
    const struct work *work; /* of the slowest */
    struct sum *caller;      /* the same peer is slowest there, by about as much or more */
    double explained;        /* the saving of the user's functions that it calls */
    bool is_told;            /* it or a caller shows the finding */
};

struct sums {
    struct sum *items;
    size_t count;
    struct map index; /* (function, team) */
    struct map sizes; /* by team */
};

static double saving(const struct sum *sum)
{
    return sum->spread.greatest - sum->spread.mean;
}

/* Add COST, which is all or part of WORK on the peer with INDEX, to the sum of TEAM.  */
static void add_share(struct sums *sums, const struct profile *profile, const struct peer *peers,
                      uint32_t index, uint32_t team, const struct work *work, struct cost cost)
{
    const struct peer *peer = &peers[index];
    double seconds = cost.running, weight = (double)peer->weight;
    if (seconds <= 0 || work->is_wrapper)
        return;
    uint32_t *number = map_at(&sums->index, work->function, team);
    if (!*number) {
        *APPEND(sums->items, sums->count) =
            (struct sum){{.function = work->function, .least = seconds}, .team = team};
        *number = (uint32_t)sums->count;
    }
    struct sum *sum = &sums->items[*number - 1];
    if (seconds < sum->spread.least)
        sum->spread.least = seconds;
    if (seconds > sum->spread.greatest) {
        sum->spread.greatest = seconds;
        sum->spread.slowest = index;
        sum->spread.caller = work->caller;
        sum->work = work;
        cost.running *= weight;
        sum->variance = profile_variance(profile, peer->part, cost) / (weight * weight);
    }
    sum->runners += peer->weight;
    sum->seconds += seconds * weight;
}

static void add_peer(struct sums *sums, const struct profile *profile, const struct peer *peers,
                     uint32_t index)
{
    const double rounding = 1e-9;
    const struct peer *peer = &peers[index];
    const struct role *role = &peer->part->role;
    uint32_t team = role->team ? role->team : peer->part->program;
    *map_at(&sums->sizes, team, 0) += (uint32_t)peer->weight;
    if (role->helps)
        *map_at(&sums->sizes, role->helps, 0) += (uint32_t)peer->weight;
    for (const struct work *work = peer->works; work < peer->works + peer->work_count; work++) {
        struct cost own = cost_less(work->cost, work->help);
        add_share(sums, profile, peers, index, role->helps, work, work->help);
        if (own.running > rounding)
            add_share(sums, profile, peers, index, team, work, own);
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

static int callers_first(const void *left, const void *right)
{
    const struct sum *a = *(struct sum *const *)left, *b = *(struct sum *const *)right;
    int order = COMPARE(a->work->depth, b->work->depth);
    return order ? order : COMPARE(a, b);
}

/* Uneven work shows in every frame of its stack.  Leave it to the innermost function of the user's
   that still has most of it.  */
static void mark_repeats(struct sums *sums)
{
    const double most = 0.8;
    struct sum **order = xcalloc(sums->count, sizeof *order);
    for (size_t i = 0; i < sums->count; i++) {
        struct sum *sum = order[i] = &sums->items[i];
        uint32_t number = map_get(&sums->index, sum->work->caller, sum->team);
        struct sum *caller = number ? &sums->items[number - 1] : NULL;
        if (!caller || caller->spread.slowest != sum->spread.slowest ||
            caller->work->depth >= sum->work->depth || saving(caller) < most * saving(sum))
            continue;
        sum->caller = caller;
        if (sum->work->is_user && saving(sum) > (1 - most) * saving(caller) &&
            !sum->spread.within_error)
            caller->explained += saving(sum);
    }
    array_sort(order, sums->count, sizeof *order, callers_first);
    for (size_t i = 0; i < sums->count; i++) {
        struct sum *sum = order[i];
        bool was_told = sum->caller && sum->caller->is_told;
        /* A library's function that calls the user's, as std::thread's do, only passes it on.  */
        bool passes_on = sum->explained > most * saving(sum) ||
                         (!sum->work->is_user && sum->work->leads_to_user);
        sum->spread.is_repeat = was_told || passes_on;
        sum->is_told = was_told || (!passes_on && !sum->spread.within_error);
    }
    free(order);
}

static void find_spreads(struct balance *balance, const struct profile *profile)
{
    struct sums sums = {0};
    for (uint32_t i = 0; i < balance->peer_count; i++)
        add_peer(&sums, profile, balance->peers, i);
    for (struct sum *sum = sums.items; sum < sums.items + sums.count; sum++) {
        struct spread *spread = &sum->spread;
        spread->peer_count = map_get(&sums.sizes, sum->team, 0);
        spread->mean = sum->seconds / (double)spread->peer_count;
        if (sum->runners < spread->peer_count)
            spread->least = 0;
        spread->within_error = is_within_error(spread, sum->variance);
    }
    mark_repeats(&sums);

    uint32_t *numbers = xcalloc(profile->function_count, sizeof *numbers);
    for (const struct sum *sum = sums.items; sum < sums.items + sums.count; sum++) {
        uint32_t *number = &numbers[sum->spread.function];
        if (!*number) {
            *APPEND(balance->spreads, balance->spread_count) = sum->spread;
            *number = (uint32_t)balance->spread_count;
        } else if (by_saving(&sum->spread, &balance->spreads[*number - 1]) < 0) {
            balance->spreads[*number - 1] = sum->spread;
        }
    }
    array_sort(balance->spreads, balance->spread_count, sizeof *balance->spreads, by_saving);
    free(numbers);
    free(sums.items);
    map_fini(&sums.index);
    map_fini(&sums.sizes);
}

void balance_init(struct balance *balance, const struct profile *profile, const struct part *parts,
                  size_t count, const bool *selected)
{
    *balance = (struct balance){.peers = xcalloc(count, sizeof(struct peer)), .peer_count = count};
    for (size_t i = 0; i < count; i++) {
        balance->peers[i].part = &parts[i];
        balance->peers[i].weight =
            parts == profile->threads && parts[i].thread_count > 1 ? parts[i].thread_count : 1;
    }
    /* Pools come first, to learn where their regions begin.  */
    bool *is_body = xcalloc(profile->function_count, sizeof *is_body);
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < count; i++)
            if (parts[i].role.is_pool == (pass == 0))
                measure(&balance->peers[i], profile, selected, is_body);
    free(is_body);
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
