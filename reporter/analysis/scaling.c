#include "reporter/analysis/scaling.h"

#include "reporter/analysis/idle_time.h"
#include "reporter/analysis/locks.h"
#include "reporter/analysis/loss_times.h"
#include "reporter/analysis/tree.h"
#include "reporter/analysis/visit.h"
#include "reporter/model/record.h"
#include "reporter/options/options.h"

#include <stdlib.h>
#include <string.h>

/* What one line lost in one way.  */
struct scaling_line {
    struct scaling_loss loss; /* the seconds, the place, and what the advice needs to know of it */
    double heaviest_part;
};

/* A loss in the making.  */
struct sum {
    struct scaling_loss loss;
    double brief_seconds, unsure_seconds, stage_seconds, waiter_seconds;
    uint32_t location; /* its costliest line */
    double heaviest_line, heaviest_stage;
    const struct trace *trace; /* of the latest delay; charges come in the order of the traces */
    double trace_delay, longest_delay;
};

struct sums {
    struct scaling *scaling;
    const struct traces *traces;
    const struct charge *charges;
    struct sum *items;
    size_t count;
    struct map index; /* (kind, function) */
};

const char *scaling_obstacle(const struct profile *profile)
{
    if (!profile->has_stacks)
        return "a gmon.out without its mtgmon.out has neither threads nor times; link with "
               "-lmcountmt, and keep the two together";
    if (!profile->has_timeline)
        return "this profile does not say when its samples fell; link with this release of "
               "-lmcountmt, and run the program again";
    if (profile->run_count > 1)
        return "these profiles are from several runs, which did not share their time; name those "
               "of one run";
    if (profile->options->threads.count)
        return "--thread leaves out threads that use the CPUs too; leave that option out";
    const struct timeline *span = &profile->whole.timeline;
    if (span->end - span->start < RESOLVED_STEPS * profile->period_seconds)
        return "this run or stretch is shorter than sampling resolves; take a longer one, or raise "
               "MCOUNTMT_RATE";
    return NULL;
}

/* For each function, the sum of BY_FRAME over the stacks that hold it; to be freed.  */
static double *function_totals(const struct traces *traces, const double *by_frame)
{
    size_t count = traces->record.frame_count;
    struct record record = {xcalloc(count, sizeof *record.frames), .frame_count = count};
    for (size_t i = 0; i < count; i++) {
        record.frames[i] = traces->record.frames[i];
        record.frames[i].self = (struct cost){.running = by_frame[i + 1]};
    }
    struct tree tree;
    tree_init(&tree, &record);
    double *totals = xcalloc(traces->profile->function_count, sizeof *totals);
    struct map seen = {0};
    for (struct visit visit = visit_start(&tree); visit_next(&visit);) {
        uint32_t function = traces->profile->locations[visit.node->location].function;
        if (visit_is_outermost(&visit, &seen, function))
            totals[function] += visit.node->total.running;
    }
    map_fini(&seen);
    tree_fini(&tree);
    record_fini(&record);
    return totals;
}

/* For each merged frame, the one that answers for its losses of KIND; to be freed.  A phase that
   runs many small functions would be lost among them, so their caller stands for them.  */
static uint32_t *find_culprits(const struct traces *traces, const struct idle_time *idle,
                               enum scaling_kind kind)
{
    const double least_share = kind <= SCALING_IMBALANCE ? 0.05 : 0;
    size_t count = traces->record.frame_count + 1;
    double *seconds = xcalloc(count, sizeof *seconds), all = 0;
    for (const struct charge *it = idle->charges; it < idle->charges + idle->charge_count; it++) {
        seconds[it->stack] += it->kind == kind ? it->seconds : 0;
        all += it->kind == kind ? it->seconds : 0;
    }
    double *totals = function_totals(traces, seconds);
    uint32_t *culprits = xcalloc(count, sizeof *culprits);
    for (uint32_t i = 1; i < count; i++) {
        uint32_t outer = culprits[traces->record.frames[i - 1].parent];
        bool is_small = totals[traces_function(traces, i)] < least_share * all &&
                        traces->activities[outer].is_user;
        culprits[i] = traces->stacks[i].place == i && !is_small ? i : outer;
    }
    free(totals);
    free(seconds);
    return culprits;
}

static struct scaling_line *line_at(struct scaling *scaling, enum scaling_kind kind,
                                    uint32_t location)
{
    uint32_t *number = map_at(&scaling->line_index, kind, location);
    if (!*number) {
        APPEND(scaling->lines, scaling->line_count)->loss.where =
            scaling->profile->locations[location];
        *number = (uint32_t)scaling->line_count;
    }
    return &scaling->lines[*number - 1];
}

struct scaling_loss scaling_loss_at(const struct scaling *scaling, struct scaling_loss loss,
                                    uint32_t location)
{
    const struct scaling_loss *line =
        &scaling->lines[map_get(&scaling->line_index, loss.kind, location) - 1].loss;
    loss.where = line->where;
    loss.region = line->region;
    loss.starts_mpi = line->starts_mpi;
    loss.in_join = line->in_join;
    loss.in_tbb = line->in_tbb;
    loss.lock = line->lock;
    return loss;
}

/* Add SECONDS of CHARGE at LOCATION.  Sets *IS_HEAVIEST if they are the most that the line has had
   at once.  */
static struct sum *add(struct sums *sums, const struct charge *charge, uint32_t location,
                       double seconds, bool *is_heaviest)
{
    enum scaling_kind kind = charge->kind;
    loss_times_blame(sums->scaling->times, (size_t)(charge - sums->charges), kind, location,
                     seconds);
    struct scaling_line *line = line_at(sums->scaling, kind, location);
    line->loss.seconds += seconds;
    *is_heaviest = seconds > line->heaviest_part;
    line->heaviest_part = greater(seconds, line->heaviest_part);
    uint32_t *number = map_at(&sums->index, kind, line->loss.where.function);
    if (!*number) {
        *APPEND(sums->items, sums->count) =
            (struct sum){{kind, .place_count = 1}, .location = location};
        *number = (uint32_t)sums->count;
    }
    struct sum *sum = &sums->items[*number - 1];
    sum->loss.seconds += seconds;
    if (line->loss.seconds > sum->heaviest_line && line->loss.where.line) {
        sum->heaviest_line = line->loss.seconds;
        sum->location = location;
    }
    return sum;
}

/* Note that SUM has SHARE of CHARGE's delay.  */
static void add_delay(struct sum *sum, const struct charge *charge, double share)
{
    if (!charge->trace)
        return;
    sum->trace_delay =
        (sum->trace == charge->trace ? sum->trace_delay : 0) + share * charge->delay_seconds;
    sum->trace = charge->trace;
    if (sum->trace_delay > sum->longest_delay)
        sum->longest_delay = sum->trace_delay;
}

/* gcc may give the call that opens a region the line of an earlier statement, but the region's
   body begins on the pragma's.  */
static struct location region_start(const struct traces *traces, uint32_t stack)
{
    const struct profile *profile = traces->profile;
    uint32_t body = traces_function(traces, traces->activities[stack].region);
    if (profile->functions[body].file && strstr(profile->functions[body].name, "._omp_fn."))
        return profile_definition(profile, body);
    return profile->locations[traces_location(traces, traces->stacks[stack].opener)];
}

static void add_charge(struct sums *sums, const struct charge *charge, uint32_t culprit)
{
    const struct traces *traces = sums->traces;
    const struct stack *stack = &traces->stacks[charge->stack];
    bool is_heaviest;
    uint32_t location = traces_location(traces, culprit);
    struct sum *sum = add(sums, charge, location, charge->seconds, &is_heaviest);
    struct scaling_loss *line = &line_at(sums->scaling, charge->kind, location)->loss;
    add_delay(sum, charge, 1);
    sum->brief_seconds += charge->brief_seconds;
    sum->unsure_seconds += charge->unsure_seconds;
    sum->stage_seconds += charge->stage_seconds;
    if (is_heaviest) {
        const char *call = traces->profile->functions[traces->activities[charge->stack].call].name;
        line->starts_mpi = strcasestr(call, "MPI_Init") || strcasestr(call, "MPI_Finalize");
        line->in_join = traces->activities[charge->stack].wait == WAIT_JOIN;
        line->in_tbb = stack->pool == WAIT_TBB;
    }
    if (stack->opener && stack->pool == WAIT_OPENMP && (is_heaviest || !line->region.file)) {
        line->region = region_start(traces, charge->stack);
        if (culprit == stack->opener && line->region.file) {
            line->where.file = line->region.file;
            line->where.line = line->region.line;
        }
    }
    if (charge->stage_seconds > sum->heaviest_stage) {
        sum->heaviest_stage = charge->stage_seconds;
        sum->loss.stage = traces->teams[charge->stage].name;
        sum->loss.held_up = traces->teams[charge->held_up].name;
    }
}

static void add_lock_share(struct sums *sums, const struct charge *charge,
                           const struct contended_lock *lock, uint32_t location, double seconds,
                           uint32_t waiter, bool is_waiter)
{
    bool is_heaviest;
    struct sum *sum = add(sums, charge, location, seconds, &is_heaviest);
    struct scaling_loss *line = &line_at(sums->scaling, charge->kind, location)->loss;
    add_delay(sum, charge, seconds / charge->seconds);
    sum->waiter_seconds += is_waiter ? seconds : 0;
    if (lock && (is_heaviest || !line->lock)) {
        line->lock = string_set_keep(&sums->scaling->strings, lock->name);
        line->region = sums->traces->profile->locations[traces_location(sums->traces, waiter)];
    }
}

/* A lock's losses go to its holders as its waiting does.  A thread on its way into a wait has no
   lock's number, and takes that of the waits at the same line.  */
static void add_locks(struct sums *sums, const struct idle_time *idle, const uint32_t *culprits)
{
    const struct traces *traces = sums->traces;
    const struct charge *end = idle->charges + idle->charge_count;
    struct locks locks;
    locks_init(&locks, traces->profile, &traces->profile->whole);
    uint32_t *usual = xcalloc(traces->record.frame_count + 1, sizeof *usual);
    for (const struct charge *it = idle->charges; it < end; it++)
        if (it->lock)
            usual[culprits[it->stack]] = it->lock;
    for (const struct charge *it = idle->charges; it < end; it++) {
        if (it->kind != SCALING_LOCK)
            continue;
        uint32_t waiter = culprits[it->stack];
        const struct contended_lock *lock = locks_find(&locks, it->lock ? it->lock : usual[waiter]);
        double all = lock ? lock->unknown_seconds : 0, left = it->seconds;
        for (size_t i = 0; lock && i < lock->holder_count; i++)
            all += lock->holders[i].seconds;
        for (size_t i = 0; lock && all > 0 && i < lock->holder_count; i++) {
            double seconds = it->seconds * lock->holders[i].seconds / all;
            add_lock_share(sums, it, lock, lock->holders[i].location, seconds, waiter, false);
            left -= seconds;
        }
        add_lock_share(sums, it, lock, traces_location(traces, waiter), left, waiter, true);
    }
    free(usual);
    locks_fini(&locks);
}

static int by_seconds(const void *left, const void *right)
{
    const struct scaling_loss *a = left, *b = right;
    int order = COMPARE(b->seconds, a->seconds);
    return order ? order
                 : COMPARE(map_pair(a->kind, a->where.function),
                           map_pair(b->kind, b->where.function));
}

/* No cure saves more than if every CPU worked all the time that the run could have it.  */
static double within_reach(const struct scaling *scaling, enum scaling_kind kind, double saving)
{
    double taken = kind == SCALING_STARVED ? 0 : scaling->kind_seconds[SCALING_STARVED];
    double most = scaling->elapsed_seconds - (scaling->working_seconds + taken) / scaling->cpus;
    return saving < most ? saving : most;
}

/* The time that the runtime took from the thread that it took most from.  */
static double greatest_overhead(const struct traces *traces)
{
    double greatest = 0;
    for (const struct trace *it = traces->items; it < traces->items + traces->count; it++) {
        double seconds = it->part->overhead.running / (double)it->part->thread_count;
        greatest = seconds > greatest ? seconds : greatest;
    }
    return greatest;
}

static bool is_unsure(const struct sum *sum)
{
    return 2 * sum->unsure_seconds > sum->loss.seconds;
}

/* A cure lets all the CPUs share the time that was lost.  But if one thread bore most of it, the
   others may have been waiting for that thread later, and the run gains all that the thread does.
 */
static double saving_of(const struct sums *sums, const struct sum *sum)
{
    if (sum->loss.kind == SCALING_IDLE || is_unsure(sum))
        return 0;
    double lost = sum->loss.seconds - sum->unsure_seconds, shared = lost / sums->scaling->cpus;
    double delay =
        sum->loss.kind == SCALING_PROFILER ? greatest_overhead(sums->traces) : sum->longest_delay;
    delay = within_reach(sums->scaling, sum->loss.kind, delay < lost ? delay : lost);
    return delay > shared ? delay : shared;
}

static void find_losses(struct scaling *scaling, const struct traces *traces,
                        const struct idle_time *idle)
{
    const double rounding = 1e-7;
    struct sums sums = {scaling, .traces = traces, .charges = idle->charges};
    for (enum scaling_kind kind = 0; kind < SCALING_KINDS; kind++) {
        uint32_t *culprits = find_culprits(traces, idle, kind);
        if (kind == SCALING_LOCK)
            add_locks(&sums, idle, culprits);
        for (size_t i = 0; kind != SCALING_LOCK && i < idle->charge_count; i++)
            if (idle->charges[i].kind == kind)
                add_charge(&sums, &idle->charges[i], culprits[idle->charges[i].stack]);
        free(culprits);
    }
    for (const struct sum *it = sums.items; it < sums.items + sums.count; it++)
        scaling->kind_seconds[it->loss.kind] += it->loss.seconds < rounding ? 0 : it->loss.seconds;
    for (size_t i = 0; i < sums.count; i++) {
        const struct sum *sum = &sums.items[i];
        struct scaling_loss loss = scaling_loss_at(scaling, sum->loss, sum->location);
        if (loss.seconds < rounding)
            continue;
        loss.saving_seconds = saving_of(&sums, sum);
        loss.is_brief = 2 * sum->brief_seconds > loss.seconds;
        loss.is_unsure = is_unsure(sum);
        loss.blames_waiter = 2 * sum->waiter_seconds > loss.seconds;
        if (2 * sum->stage_seconds < loss.seconds || !loss.stage || !loss.held_up)
            loss.stage = loss.held_up = NULL;
        *APPEND(scaling->losses, scaling->loss_count) = loss;
    }
    array_sort(scaling->losses, scaling->loss_count, sizeof *scaling->losses, by_seconds);
    free(sums.items);
    map_fini(&sums.index);
}

static bool is_notable(const struct scaling *scaling, double seconds)
{
    /* A sample or two may fall on the wrong side of any boundary.  */
    const double least_share = 0.02, least_samples = 2;
    return seconds >= least_share * scaling->cpus * scaling->elapsed_seconds &&
           seconds >= least_samples * scaling->profile->period_seconds;
}

bool scaling_loss_matters(const struct scaling *scaling, const struct scaling_loss *loss)
{
    /* Chance alone leaves a little in many places, so their sum must be greater.  */
    return is_notable(scaling, loss->place_count > 1 ? loss->seconds / 2 : loss->seconds);
}

/* The sum of the losses of KIND that are too small to matter alone, as those of a program of many
   short regions are.  */
static struct scaling_loss gather_small(const struct scaling *scaling, enum scaling_kind kind)
{
    struct scaling_loss all = {0};
    double brief_seconds = 0, unsure_seconds = 0;
    for (size_t i = 0; i < scaling->loss_count; i++) {
        const struct scaling_loss *loss = &scaling->losses[i];
        if (loss->kind != kind || loss->where.function == FUNCTION_ROOT ||
            scaling_loss_matters(scaling, loss))
            continue;
        brief_seconds += loss->is_brief ? loss->seconds : 0;
        unsure_seconds += loss->is_unsure ? loss->seconds : 0;
        if (!all.place_count) {
            all = *loss;
            continue;
        }
        all.place_count++;
        all.seconds += loss->seconds;
        all.saving_seconds = within_reach(scaling, kind, all.saving_seconds + loss->saving_seconds);
    }
    all.is_brief = 2 * brief_seconds > all.seconds;
    all.is_unsure = 2 * unsure_seconds > all.seconds;
    all.saving_seconds = all.is_unsure ? 0 : all.saving_seconds;
    return all;
}

static void choose_findings(struct scaling *scaling)
{
    for (size_t i = 0; i < scaling->loss_count; i++)
        if (scaling_loss_matters(scaling, &scaling->losses[i]))
            *APPEND(scaling->findings, scaling->finding_count) = scaling->losses[i];
    for (enum scaling_kind kind = 0; kind < SCALING_KINDS; kind++) {
        struct scaling_loss small = gather_small(scaling, kind);
        if (small.place_count && scaling_loss_matters(scaling, &small))
            *APPEND(scaling->findings, scaling->finding_count) = small;
    }
    array_sort(scaling->findings, scaling->finding_count, sizeof *scaling->findings, by_seconds);
}

static int by_elapsed(const void *left, const void *right)
{
    const struct scaling_function *a = left, *b = right;
    int order = COMPARE(b->elapsed_seconds, a->elapsed_seconds);
    order = order ? order : COMPARE(b->total_elapsed_seconds, a->total_elapsed_seconds);
    return order ? order : COMPARE(a->function, b->function);
}

static void find_functions(struct scaling *scaling, const struct traces *traces,
                           const struct idle_time *idle)
{
    size_t count = scaling->profile->function_count;
    double *elapsed = function_totals(traces, idle->elapsed);
    double *unused = function_totals(traces, idle->idle);
    struct scaling_function *all = scaling->functions = xcalloc(count, sizeof *all);
    for (uint32_t i = 1; i <= traces->record.frame_count; i++) {
        all[traces_function(traces, i)].elapsed_seconds += idle->elapsed[i];
        all[traces_function(traces, i)].idle_seconds += idle->idle[i];
    }
    for (uint32_t i = 0; i < count; i++)
        if (elapsed[i] > 0)
            all[scaling->function_count++] = (struct scaling_function){
                i, all[i].elapsed_seconds, all[i].idle_seconds, elapsed[i], unused[i]};
    array_sort(all, scaling->function_count, sizeof *all, by_elapsed);
    free(elapsed);
    free(unused);
}

void scaling_init(struct scaling *scaling, const struct profile *profile)
{
    scaling_init_timed(scaling, profile, NULL);
}

void scaling_init_timed(struct scaling *scaling, const struct profile *profile,
                        struct loss_times *times)
{
    /* A quota of 1.5 CPUs keeps two at work, and starves them for the rest of the time.  */
    *scaling = (struct scaling){.profile = profile,
                                .times = times,
                                .cpus = (unsigned)profile->options->cpus,
                                .allowed_cpus = (unsigned)(profile->whole.cpus_allowed + 0.999)};
    struct traces traces;
    struct idle_time idle;
    traces_init(&traces, profile);
    idle_time_init(&idle, &traces, scaling);
    if (scaling->elapsed_seconds > 0)
        scaling->busy_cpus = scaling->working_seconds / scaling->elapsed_seconds;
    scaling->efficiency = scaling->busy_cpus / scaling->cpus;
    find_losses(scaling, &traces, &idle);
    choose_findings(scaling);
    find_functions(scaling, &traces, &idle);
    idle_time_fini(&idle);
    traces_fini(&traces);
}

void scaling_fini(struct scaling *scaling)
{
    free(scaling->losses);
    free(scaling->findings);
    free(scaling->functions);
    free(scaling->lines);
    map_fini(&scaling->line_index);
    string_set_fini(&scaling->strings);
}
