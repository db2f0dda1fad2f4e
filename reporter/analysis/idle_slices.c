#include "reporter/analysis/idle_slices.h"

#include <stdlib.h>

enum {
    MOST_SLICES = 200000,
    MOST_PIECES = 20000000 /* slices times the entries that lie across each */
};

/* Of the stages of a pipeline that run at one moment, the one that is never out of work holds up
   the rest.  So a team's claim to the blame falls steeply with its spare time.  */
static void find_claims(struct account *account)
{
    const double least = 1e-6;
    for (size_t i = 0; i < account->traces->team_count; i++) {
        double claim = team_load(&account->traces->teams[i]);
        for (int squarings = 0; squarings < 3; squarings++)
            claim *= claim;
        account->claims[i] = least + claim;
    }
}

double account_claim(const struct account *account, enum state state,
                     const struct trace_frame *frame)
{
    const struct trace *trace = account->trace;
    if (is_busy(state))
        return account->claims[frame->team];
    /* A worker that is idle in its pool has no code of the user's to blame.  */
    if (state == STATE_PEERS)
        return account->traces->activities[frame->stack].user != FUNCTION_ROOT;
    /* Of several sleepers, one that feeds the others uses more CPU time than one that idles.  */
    if (state == STATE_DORMANT || state == STATE_IDLE)
        return trace->part->cpu_seconds * trace->part->cpu_seconds + NEGLIGIBLE_SECONDS;
    return 1;
}

static void count_worker(struct slice *slice, const struct trace *trace, double seconds,
                         double width)
{
    const double least_share = 0.1;
    double before = slice->latest == trace ? slice->latest_seconds : 0;
    double most = (double)trace->part->thread_count;
    slice->latest = trace;
    slice->latest_seconds = before + seconds;
    slice->workers += (uint32_t)(lesser(ceiling((before + seconds) / width - least_share), most) -
                                 lesser(ceiling(before / width - least_share), most));
}

/* Find the team that waits most, by a running vote.  */
static void vote(struct slice *slice, uint32_t team, double seconds)
{
    slice->held_up_lead += team == slice->held_up ? seconds : -seconds;
    if (slice->held_up_lead < 0) {
        slice->held_up_lead = -slice->held_up_lead;
        slice->held_up = team;
    }
}

static void add_up(void *data, size_t index, const struct timeline_entry *entry, struct cost cost)
{
    struct account *account = data;
    const struct trace *trace = account->trace;
    const struct trace_frame *frame = &trace->frames[entry->frame];
    const struct trace_entry *facts = entry_facts(trace, entry);
    struct slice *slice = &account->items[index];
    enum state state = facts->state;
    double seconds = cost_seconds(cost), width = account->slices.width;
    slice->states[state] += seconds;
    slice->ready_peers += state == STATE_PEERS ? cost.ready : 0;
    slice->unseen -= state == STATE_UNKNOWN ? 0 : seconds;
    slice->weights[state] += seconds * account_claim(account, state, frame);
    bool has_work = state <= STATE_BLOCKED || (state == STATE_IDLE && entry->is_on_pipe) ||
                    (state == STATE_PEERS && !trace->part->role.is_pool);
    if (trace->is_service ? state == STATE_LOCK || state == STATE_MPI : has_work)
        count_worker(slice, trace, seconds, width);

    enum wait_kind wait = account->traces->activities[frame->stack].wait;
    bool is_unfed = state == STATE_IDLE && wait != WAIT_JOIN;
    if (state == STATE_PEERS || (is_unfed && !trace->is_service)) {
        slice->waits += seconds;
        slice->brief_waits += facts->is_brief ? seconds : 0;
    }
    if (is_unfed && !trace->is_service)
        vote(slice, trace->team, seconds);
    if (!is_busy(state))
        return;
    uint32_t *number = map_at(&account->busy_index, index, frame->team);
    if (!*number) {
        APPEND(account->busy, account->busy_count);
        *number = (uint32_t)account->busy_count;
    }
    double threads = (account->busy[*number - 1] += seconds) / width;
    if (threads > account->peaks[frame->team])
        account->peaks[frame->team] = threads;
}

void account_cut_traces(struct account *account, slice_taker *take)
{
    const struct traces *traces = account->traces;
    for (account->trace = traces->items; account->trace < traces->items + traces->count;
         account->trace++)
        slices_cut(&account->slices, &account->trace->timeline, take, account);
}

static void add_life(void *data, size_t index, const struct timeline_entry *entry, struct cost cost)
{
    (void)entry;
    ((struct account *)data)->items[index].unseen += cost.running;
}

static void find_stalls(struct account *account)
{
    const struct traces *traces = account->traces;
    for (const struct trace *it = traces->items; it < traces->items + traces->count; it++)
        slices_spread(&account->slices, it->timeline.start, it->timeline.end,
                      it->timeline.end - it->timeline.start, add_life, account);
    struct slice *items = account->items;
    double width = account->slices.width;
    for (size_t first = 0, end; first < account->slices.count; first = end + 1) {
        for (end = first; end < account->slices.count; end++)
            if (busy_seconds(&items[end]) > width / 2 || items[end].unseen > width / 2)
                break;
        for (size_t i = first; i < end; i++)
            items[i].is_stalled = end - first >= RESOLVED_STEPS;
    }
}

static void add_recording(void *data, size_t index, const struct timeline_entry *entry,
                          struct cost cost)
{
    (void)entry;
    struct account *account = data;
    struct slice *slice = &account->items[index];
    slice->recorded = lesser(slice->recorded + cost.running, account->slices.width);
}

/* Returns the elapsed time, which leaves out the stretches in which recording was stopped.  */
static double find_recorded_time(struct account *account)
{
    const struct profile *profile = account->traces->profile;
    for (size_t i = 0; i < profile->process_count; i++) {
        const struct timeline *timeline = &profile->processes[i].timeline;
        for (size_t k = 0; k < timeline->recording_count; k++) {
            const struct timeline_recording *it = &timeline->recordings[k];
            slices_spread(&account->slices, it->start, it->end, it->seconds, add_recording,
                          account);
        }
    }
    double seconds = 0;
    for (size_t i = 0; i < account->slices.count; i++)
        seconds += account->items[i].recorded;
    return seconds;
}

/* One thread that hands over to another is in the same slice with it, so a count must last.  But
   the threads of a pool were all made to work at once, however briefly.  */
static unsigned count_most_workers(const struct account *account)
{
    size_t count = account->slices.count, window = count < RESOLVED_STEPS ? count : RESOLVED_STEPS;
    uint64_t most = 1, pooled = 0;
    for (size_t i = 0; i + window <= count; i++) {
        uint32_t least = UINT32_MAX;
        for (size_t k = i; k < i + window; k++)
            least = account->items[k].workers < least ? account->items[k].workers : least;
        most = least > most ? least : most;
    }
    const struct traces *traces = account->traces;
    bool are_ranks = traces->profile->processes[0].rank >= 0;
    for (const struct team *it = traces->teams; it < traces->teams + traces->team_count; it++)
        if (it->is_pool)
            pooled = are_ranks ? pooled + it->size : it->size > pooled ? it->size : pooled;
    return (unsigned)(pooled > most ? pooled : most);
}

static struct slices choose_slices(const struct traces *traces)
{
    const struct timeline *span = &traces->profile->whole.timeline;
    double to_cut = 0; /* seconds: each life, or its entries where they overlap */
    for (size_t i = 0; i < traces->count; i++) {
        const struct timeline *timeline = &traces->items[i].timeline;
        double life = timeline->end - timeline->start, entries = 0;
        for (size_t k = 0; k < timeline->entry_count; k++)
            entries += timeline->entries[k].end - timeline->entries[k].start;
        to_cut += entries > life ? entries : life;
    }
    double most = to_cut > 0 ? MOST_PIECES * (span->end - span->start) / to_cut : 1;
    return slices_of(traces->profile, (size_t)lesser(at_least_0(most) + 1, MOST_SLICES));
}

void account_init(struct account *account, const struct traces *traces, struct scaling *scaling)
{
    *account = (struct account){
        traces, choose_slices(traces), .peaks = xcalloc(traces->team_count, sizeof(double)),
        .claims = xcalloc(traces->team_count, sizeof(double)),
        .serial_due = xcalloc(traces->record.frame_count + 1, sizeof(double))};
    account->items = xcalloc(account->slices.count, sizeof *account->items);
    find_claims(account);
    account_cut_traces(account, add_up);
    find_stalls(account);
    scaling->elapsed_seconds = find_recorded_time(account);
    scaling->resolution_seconds = account->slices.width;
    scaling->most_workers = count_most_workers(account);
}

void account_fini(struct account *account)
{
    free(account->items);
    free(account->busy);
    free(account->peaks);
    free(account->claims);
    free(account->serial_due);
    map_fini(&account->busy_index);
    map_fini(&account->charge_index);
}
