/* There are two passes over the timelines.  The first, in idle_slices.c, adds up what the threads
   did in each slice.  Each slice's spare CPU time is then dealt out among the threads' states, and
   the second pass charges each stack its share of that.  */
#include "reporter/analysis/idle_time.h"

#include "reporter/analysis/idle_slices.h"
#include "reporter/analysis/loss_times.h"
#include "reporter/model/record.h"
#include "reporter/options/options.h"
#include "reporter/util/arithmetic.h"

#include <stdlib.h>

/* Samples are placed only roughly, and a quota is spent in bursts, so a slice may hold more work
   than fits.  Move that to the nearest slices with room, later ones first.  Returns what is left.
 */
static double level(struct account *account)
{
    const double quota_period = 0.1;
    const struct profile *profile = account->traces->profile;
    size_t count = account->slices.count;
    double reach = 4 * account->slices.width, excess = 0;
    if (!profile->options->cpus && reach < quota_period)
        reach = quota_period;
    for (int pass = 0; pass < 2; pass++) {
        double carried = 0;
        for (size_t i = 0; i < count; i++) {
            struct slice *slice = &account->items[pass ? count - 1 - i : i];
            double all = slice->used + carried, room = account->cpus * slice->recorded;
            carried = i + 1 < count ? lesser(at_least_0(all - room), account->cpus * reach) : 0;
            slice->used = pass ? lesser(all, room) : all - carried;
            excess += all - carried - slice->used;
        }
    }
    return excess;
}

static struct charge *find_like(struct account *account, struct charge key)
{
    struct idle_time *idle = account->idle;
    uint32_t trace = key.trace ? (uint32_t)(key.trace - account->traces->items) + 1 : 0;
    uint32_t *number =
        map_at(&account->charge_index, map_pair(trace, key.stack), map_pair(key.kind, key.lock));
    if (!*number) {
        *APPEND(idle->charges, idle->charge_count) = key;
        *number = (uint32_t)idle->charge_count;
    }
    return &idle->charges[*number - 1];
}

static struct charge *find_charge(struct account *account, enum scaling_kind kind, uint32_t stack)
{
    return find_like(account, (struct charge){kind, .stack = stack});
}

static void lose(struct account *account, size_t slice, struct charge *charge, double seconds)
{
    charge->seconds += seconds;
    loss_times_add_piece(account->times, &account->slices, slice,
                         (size_t)(charge - account->idle->charges), seconds);
}

/* Share SECONDS among the states from FIRST to LAST, if any thread is in them.  */
static bool share_out(struct slice *slice, enum state first, enum state last, double seconds)
{
    double all = 0;
    for (enum state state = first; state <= last; state++)
        all += slice->weights[state];
    for (enum state state = first; all > 0 && state <= last; state++)
        slice->losses[state] += seconds * slice->weights[state] / all;
    return all > 0;
}

/* Deal out a slice's spare CPU time.  */
static void deal(struct account *account, struct slice *slice)
{
    double covered = slice->covered;
    size_t index = (size_t)(slice - account->items);
    double spare = at_least_0(account->cpus * slice->recorded - slice->used), waited = 0;
    /* A thread that is kept from its work explains one idle CPU.  */
    for (enum state state = STATE_READY; state <= STATE_BLOCKED; state++) {
        double loss = lesser(spare, slice->states[state]);
        spare -= loss;
        waited += state == STATE_READY ? 0 : loss;
        if (state == STATE_READY)
            slice->starved = loss;
        else
            slice->losses[state] = loss;
    }
    /* The rest goes to the busy threads, or while there are none to whatever kept them all.  */
    double stalled =
        lesser(spare, at_least_0(account->cpus * (slice->recorded - covered) - waited));
    /* If nobody works while a peer has no CPU, the others spin until that one gets its turn.  */
    double kept =
        slice->states[STATE_LOCK] + slice->states[STATE_MPI] + slice->states[STATE_BLOCKED];
    if (slice->ready_peers > 0 && stalled > 0 && kept <= 0) {
        double starved = stalled * lesser(1, slice->ready_peers / (slice->recorded - covered));
        lose(account, index, find_charge(account, SCALING_STARVED, 0), starved);
        stalled -= starved;
        spare -= starved;
    }
    bool is_busy_too = covered > 0.1 * slice->recorded;
    bool sees_waits = account->traces->profile->clock == COMPANION_CLOCK_WALL;
    if (share_out(slice, STATE_WAKING, STATE_BLOCKED, stalled) ||
        share_out(slice, STATE_PEERS, STATE_PEERS, stalled) ||
        (slice->is_stalled && (share_out(slice, STATE_DORMANT, STATE_DORMANT, stalled) ||
                               share_out(slice, STATE_IDLE, STATE_IDLE, stalled))))
        spare -= stalled;
    else if (!sees_waits || !is_busy_too) {
        lose(account, index, find_charge(account, SCALING_BLOCKED, 0), stalled);
        spare -= stalled;
    }
    if (account->cpus < 2 || !share_out(slice, STATE_WORK, STATE_READY, spare))
        lose(account, index, find_charge(account, SCALING_BLOCKED, 0), spare);
}

static void find_brief_slices(struct account *account)
{
    struct slice *items = account->items;
    for (size_t first = 0, end; first < account->slices.count; first = end + 1) {
        for (end = first; end < account->slices.count; end++)
            if (account->cpus * items[end].recorded - items[end].used < account->slices.width / 2)
                break;
        for (size_t i = first; i <= end && i < account->slices.count; i++)
            items[i].is_brief =
                end - first < RESOLVED_STEPS || 2 * items[i].brief_waits > items[i].waits;
    }
}

/* Find each slice's work, and deal out the rest.  */
static void settle(struct account *account, struct scaling *scaling)
{
    const struct traces *traces = account->traces;
    const struct part *whole = &traces->profile->whole;
    double unseen = whole->cost.running, work = 0;
    for (size_t i = 0; i < traces->count; i++)
        unseen -= traces->items[i].part->cost.running;
    for (size_t i = 0; i < account->slices.count; i++)
        work += account->items[i].states[STATE_WORK];
    /* Overhead, and the time of threads that the runtime never saw, have no place on the axis.  */
    double overhead = whole->overhead.running;
    unseen = at_least_0(unseen);
    for (struct slice *it = account->items; it < account->items + account->slices.count; it++) {
        it->used = it->states[STATE_WORK] * (work > 0 ? 1 + overhead / work : 1);
        if (it->recorded > 0)
            it->used += unseen * it->recorded / scaling->elapsed_seconds;
    }
    scaling->excess_seconds = level(account);
    find_brief_slices(account);

    double ahead = 0; /* busy time that was placed a little early */
    for (struct slice *it = account->items; it < account->items + account->slices.count; it++) {
        double busy = it->used + it->states[STATE_READY];
        double covered = lesser(busy + (busy > 0 ? ahead : 0), it->recorded);
        ahead = it->workers > 1 ? 0 : lesser(at_least_0(busy + ahead - it->recorded), it->recorded);
        it->covered = covered;
        deal(account, it);
        size_t index = (size_t)(it - account->items);
        double own = work > 0 ? it->used * overhead / (work + overhead + unseen) : 0;
        lose(account, index, find_charge(account, SCALING_PROFILER, 0), own);
        scaling->working_seconds += it->used - own;
        loss_times_add_work(account->times, &account->slices, index, it->recorded, it->used - own);
    }
}

static void charge_runner(struct account *account, size_t index, const struct trace_frame *frame,
                          double loss)
{
    const struct slice *slice = &account->items[index];
    const struct team *team = &account->traces->teams[frame->team];
    /* It is imbalance as far as the idle CPUs would be taken up by the runner's own team.  */
    double size = (double)team->size;
    if (!team->is_pool)
        size = lesser(size, ceiling(account->peaks[frame->team] - 0.25));
    if (frame->is_shared && size < 2 && team->size > 1)
        size = 2;
    /* On the CPU clock the runner may itself be off the CPU for part of the slice.  */
    bool sees_waits = account->traces->profile->clock == COMPANION_CLOCK_WALL;
    double absent = size * (sees_waits ? slice->recorded : slice->covered) -
                    team_seconds(account, index, frame->team);
    double all = slice->losses[STATE_WORK] + slice->losses[STATE_READY];
    double uneven = frame->is_shared ? loss * lesser(1, at_least_0(absent) / all) : 0;
    /* On the CPU clock, threads that take turns at a lock or on one CPU look like idle ones.  Only
       a peer that spins is seen to have done its share.  */
    double unsure[] = {[SCALING_SERIAL] = 0, [SCALING_IMBALANCE] = 0};
    if (!sees_waits) {
        double spinning = slice->states[STATE_PEERS];
        unsure[SCALING_SERIAL] = slice->workers >= account->cpus && spinning <= 0;
        unsure[SCALING_IMBALANCE] = absent > 0 ? at_least_0(1 - spinning / lesser(absent, all)) : 0;
    }
    const double shares[] = {[SCALING_SERIAL] = loss - uneven, [SCALING_IMBALANCE] = uneven};
    for (enum scaling_kind kind = SCALING_SERIAL; kind <= SCALING_IMBALANCE; kind++) {
        if (shares[kind] <= 0)
            continue;
        struct charge *charge = find_charge(account, kind, frame->stack);
        lose(account, index, charge, shares[kind]);
        charge->brief_seconds += slice->is_brief ? shares[kind] : 0;
        charge->unsure_seconds += unsure[kind] * shares[kind];
        if (kind == SCALING_SERIAL && slice->held_up_lead > 0 && slice->held_up != frame->team) {
            charge->stage_seconds += shares[kind];
            charge->stage = frame->team;
            charge->held_up = slice->held_up;
        }
    }
}

/* Note what is lost for certain while a thread works outside the regions of its OpenMP pool.  */
static void note_serial_due(struct account *account, size_t index, const struct trace_frame *frame,
                            double seconds)
{
    const struct trace *trace = account->trace;
    const struct team *pool = trace->helped ? &account->traces->teams[trace->helped - 1] : NULL;
    if (!pool || !pool->is_openmp || pool->helpers > 1 || frame->team != trace->team)
        return;
    double others = busy_seconds(&account->items[index]) -
                    team_seconds(account, index, trace->helped - 1) -
                    team_seconds(account, index, trace->team);
    double free_cpus = at_least_0(account->cpus - 1 - others / account->slices.width);
    account->serial_due[frame->stack] += seconds * lesser((double)pool->size - 1, free_cpus);
}

/* Charge the LOSS of the trace that is being cut, whose threads were kept from work for SECONDS. */
static void charge_delay(struct account *account, size_t index, struct charge key, double loss,
                         double seconds)
{
    key.trace = account->trace;
    struct charge *charge = find_like(account, key);
    lose(account, index, charge, loss);
    /* The others do not wait for a thread that hardly works.  */
    if (!key.trace->is_service)
        charge->delay_seconds += lesser(loss, seconds) / (double)key.trace->part->thread_count;
}

static void charge(void *data, size_t index, const struct timeline_entry *entry, struct cost cost)
{
    static const enum scaling_kind kinds[STATES] = {
        [STATE_WAKING] = SCALING_STARVED,  [STATE_LOCK] = SCALING_LOCK,
        [STATE_MPI] = SCALING_MPI,         [STATE_BLOCKED] = SCALING_BLOCKED,
        [STATE_PEERS] = SCALING_IMBALANCE, [STATE_DORMANT] = SCALING_BLOCKED,
        [STATE_IDLE] = SCALING_BLOCKED};
    struct account *account = data;
    const struct trace_frame *frame = &account->trace->frames[entry->frame];
    const struct slice *slice = &account->items[index];
    enum state state = entry_facts(account->trace, entry)->state;
    double seconds = cost_seconds(cost), loss = 0;
    if (slice->losses[state] > 0)
        loss = slice->losses[state] * seconds * account_claim(account, state, frame) /
               slice->weights[state];
    if (state == STATE_WORK) {
        double work = slice->states[STATE_WORK], width = account->slices.width;
        double workers = work > width ? work / width : 1;
        account->idle->elapsed[frame->stack] += seconds / workers;
        account->idle->idle[frame->stack] +=
            seconds * at_least_0(account->cpus - workers) / workers;
    }
    if (is_busy(state))
        note_serial_due(account, index, frame, seconds);
    if (state == STATE_READY && slice->starved > 0)
        charge_delay(account, index, (struct charge){.kind = SCALING_STARVED},
                     slice->starved * seconds / slice->states[STATE_READY], seconds);
    if (loss <= 0)
        return;
    if (is_busy(state)) {
        charge_runner(account, index, frame, loss);
        return;
    }
    struct charge key = {kinds[state], state == STATE_WAKING ? 0 : frame->stack,
                         .lock = state == STATE_LOCK ? entry->lock : 0};
    if (key.kind == SCALING_BLOCKED && account->traces->stacks[frame->stack].awaits_events)
        key.kind = SCALING_IDLE;
    if (state != STATE_PEERS && state != STATE_MPI) {
        charge_delay(account, index, key, loss, seconds);
        return;
    }
    /* These wait for work that a cure only shares out.  */
    struct charge *it = find_like(account, key);
    lose(account, index, it, loss);
    it->brief_seconds += state == STATE_PEERS ? loss : 0;
    /* If nobody works, the spinners may be waiting for a peer that has lost its CPU.  */
    if (state == STATE_PEERS && account->traces->profile->clock != COMPANION_CLOCK_WALL &&
        slice->unseen > account->slices.width / 2)
        it->unsure_seconds += loss;
}

/* The CPU seconds that teams must leave idle because some of their threads do more of the shared
   work than others.  No load on the machine changes that.  */
static double unequal_seconds(const struct traces *traces)
{
    double *greatest = xcalloc(traces->team_count, sizeof *greatest), seconds = 0;
    for (const struct trace *it = traces->items; it < traces->items + traces->count; it++) {
        double own = 0, help = 0, threads = (double)it->part->thread_count;
        for (size_t i = 0; i < it->part->record.frame_count; i++) {
            const struct trace_frame *frame = &it->frames[i + 1];
            if (frame->is_shared && !traces->activities[frame->stack].spins)
                *(frame->team == it->team ? &own : &help) +=
                    it->part->record.frames[i].self.running;
        }
        greatest[it->team] = greater(greatest[it->team], own / threads);
        if (it->helped)
            greatest[it->helped - 1] = greater(greatest[it->helped - 1], help / threads);
        seconds -= own + help;
    }
    for (size_t i = 0; i < traces->team_count; i++)
        seconds += greatest[i] * (double)traces->teams[i].size;
    free(greatest);
    return seconds;
}

/* Imbalance that no spinning shows is sure all the same, as far as unequal work bears it out.  */
static void confirm_imbalance(struct idle_time *idle, const struct traces *traces)
{
    struct charge *end = idle->charges + idle->charge_count;
    double all = 0, unsure = 0;
    for (const struct charge *it = idle->charges; it < end; it++) {
        all += it->kind == SCALING_IMBALANCE ? it->seconds : 0;
        unsure += it->kind == SCALING_IMBALANCE ? it->unsure_seconds : 0;
    }
    if (unsure <= 0)
        return;
    double left = clamp((all - unequal_seconds(traces)) / unsure, 0, 1);
    for (struct charge *it = idle->charges; it < end; it++)
        if (it->kind == SCALING_IMBALANCE)
            it->unsure_seconds *= left;
}

/* Threads are sampled at different moments.  Where OpenMP regions are short, a worker's idleness
   therefore meets its master's sample in a region as often as outside.  But the workers are idle
   whenever the master is outside, so what that lacks has been taken for imbalance.  */
static void mend_short_regions(struct account *account)
{
    const struct traces *traces = account->traces;
    struct idle_time *idle = account->idle;
    double uneven = 0, lacking = 0;
    for (const struct charge *it = idle->charges; it < idle->charges + idle->charge_count; it++) {
        if (it->kind == SCALING_SERIAL)
            account->serial_due[it->stack] -= it->seconds;
        if (it->kind == SCALING_IMBALANCE && traces->stacks[it->stack].pool == WAIT_OPENMP)
            uneven += it->brief_seconds;
    }
    for (size_t i = 1; i <= traces->record.frame_count; i++)
        lacking += at_least_0(account->serial_due[i]);
    double moved = lesser(uneven, lacking);
    if (moved <= NEGLIGIBLE_SECONDS)
        return;
    for (struct charge *it = idle->charges; it < idle->charges + idle->charge_count; it++) {
        if (it->kind == SCALING_IMBALANCE && traces->stacks[it->stack].pool == WAIT_OPENMP) {
            double seconds = it->brief_seconds * moved / uneven;
            it->seconds -= seconds;
            it->brief_seconds -= seconds;
            it->unsure_seconds = lesser(it->unsure_seconds, it->seconds);
        }
    }
    for (uint32_t i = 1; i <= traces->record.frame_count; i++) {
        if (account->serial_due[i] > 0) {
            struct charge *it = find_charge(account, SCALING_SERIAL, i);
            it->seconds += account->serial_due[i] * moved / lacking;
            it->brief_seconds += account->serial_due[i] * moved / lacking;
        }
    }
}

void idle_time_init(struct idle_time *idle, const struct traces *traces, struct scaling *scaling)
{
    size_t frames = traces->record.frame_count + 1;
    *idle = (struct idle_time){.elapsed = xcalloc(frames, sizeof(double)),
                               .idle = xcalloc(frames, sizeof(double))};
    struct account account;
    account_init(&account, traces, scaling);
    account.idle = idle;
    account.times = scaling->times;
    if (!scaling->cpus)
        scaling->cpus = scaling->allowed_cpus && scaling->allowed_cpus < scaling->most_workers
                            ? scaling->allowed_cpus
                            : scaling->most_workers;
    account.cpus = scaling->cpus;
    settle(&account, scaling);
    account_cut_traces(&account, charge);
    mend_short_regions(&account);
    confirm_imbalance(idle, traces);
    account_fini(&account);
}

void idle_time_fini(struct idle_time *idle)
{
    free(idle->charges);
    free(idle->elapsed);
    free(idle->idle);
}
