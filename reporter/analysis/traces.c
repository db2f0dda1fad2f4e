#include "reporter/analysis/traces.h"

#include "reporter/model/record.h"

#include <stdlib.h>
#include <string.h>

/* A thread that works for less than this share of its time is no worker.  */
#define WORKER_SHARE 0.05

uint32_t traces_location(const struct traces *traces, uint32_t number)
{
    return number ? traces->record.frames[number - 1].location : FUNCTION_ROOT;
}

static void add_part(struct traces *traces, const struct part *part)
{
    const struct record *record = &part->record;
    struct trace *trace = APPEND(traces->items, traces->count);
    *trace = (struct trace){part, part->timeline,
                            .frames = xcalloc(record->frame_count + 1, sizeof *trace->frames)};
    for (size_t i = 0; i < record->frame_count; i++) {
        const struct record_frame *frame = &record->frames[i];
        uint32_t stack =
            record_frame(&traces->record, trace->frames[frame->parent].stack, frame->location);
        trace->frames[i + 1].stack = stack;
        record_charge(&traces->record, stack, frame->self);
    }
}

/* The loader puts the function that holds a region above its body, as if inlined and with no line.
   On the thread that opens the region, that function may be on the stack already, at OUTER.  */
static bool hides_line(const struct traces *traces, uint32_t number, uint32_t outer)
{
    const struct profile *profile = traces->profile;
    return profile->functions[traces_function(traces, number)].is_inline &&
           !profile->locations[traces_location(traces, number)].file &&
           profile->locations[traces_location(traces, outer)].file;
}

static void describe_stacks(struct traces *traces)
{
    size_t count = traces->record.frame_count + 1;
    struct map known = {0};
    traces->activities = wait_kinds_classify_record(traces->profile, &traces->record, &known);
    traces->stacks = xcalloc(count, sizeof *traces->stacks);
    for (uint32_t i = 1; i < count; i++) {
        const struct activity *activity = &traces->activities[i];
        uint32_t parent = traces->record.frames[i - 1].parent;
        struct stack *stack = &traces->stacks[i];
        *stack = traces->stacks[parent];
        const struct activity *outer = &traces->activities[stack->place];
        if (activity->region == i && (outer->is_user || outer->is_template))
            stack->opener = stack->place;
        if (activity->blamed == i && !hides_line(traces, i, stack->place))
            stack->place = i;
        if (wait_kind_is_pool(activity->wait))
            stack->pool = activity->wait;
        stack->awaits_events = activity_awaits_events(traces->profile, activity);
    }
    map_fini(&known);
}

static double seconds_on_pipes(const struct trace *trace)
{
    double seconds = 0;
    for (size_t i = 0; i < trace->timeline.entry_count; i++)
        seconds +=
            trace->timeline.entries[i].is_on_pipe ? trace->timeline.entries[i].cost.waiting : 0;
    return seconds;
}

/* Each process has a pool of its own, but other teams span the processes of a program.  One program
   may be several stages of a pipeline, so main threads that mostly wait on pipes go apart.  */
static uint32_t find_team(struct traces *traces, struct map *index, const struct trace *trace,
                          uint32_t role_team, bool is_pool)
{
    const struct part *part = trace->part;
    bool is_apart = role_team == part->role.team && part->tid == part->pid &&
                    2 * seconds_on_pipes(trace) > cost_seconds(part->cost);
    uint32_t *number = map_at(index, map_pair(role_team, part->program),
                              is_pool ? 2 + (uint64_t)part->process : is_apart);
    if (!*number) {
        APPEND(traces->teams, traces->team_count)->is_pool = is_pool;
        *number = (uint32_t)traces->team_count;
    }
    traces->teams[*number - 1].size += part->thread_count;
    return *number - 1;
}

static void join_teams(struct traces *traces, struct map *index, struct trace *trace)
{
    const struct part *part = trace->part;
    const struct role *role = &part->role;
    trace->team = find_team(traces, index, trace, role->team, role->is_pool);
    struct team *team = &traces->teams[trace->team];
    team->name = role->name && *role->name ? role->name : NULL;
    team->is_openmp =
        role->is_pool && team->name && strcmp(team->name, wait_kind_name(WAIT_OPENMP)) == 0;
    if (team->name && traces->profile->program_count > 1 && part->tid == part->pid)
        team->name = traces->profile->objects[part->program].name;
    if (role->helps) {
        trace->helped = 1 + find_team(traces, index, trace, role->helps, !role->help_function);
        traces->teams[trace->helped - 1].helpers++;
    }
    trace->frames[0].team = trace->team;
    for (size_t i = 0; i < part->record.frame_count; i++) {
        struct trace_frame *frame = &trace->frames[i + 1];
        bool helps = role->help_function
                         ? traces_function(traces, frame->stack) == role->help_function
                         : traces->activities[frame->stack].region != 0;
        frame->team = helps && trace->helped ? trace->helped - 1
                                             : trace->frames[part->record.frames[i].parent].team;
    }
}

/* The time that a team spends in one function for one caller.  */
struct job {
    double seconds;
    const struct trace *latest;
    double latest_seconds, greatest_seconds; /* of one thread */
};

static uint32_t *job_number(const struct traces *traces, struct map *index,
                            const struct trace *trace, const struct trace_frame *frame)
{
    uint32_t blamed = traces->stacks[frame->stack].place;
    uint32_t function = traces_function(traces, blamed);
    uint32_t caller = traces->activities[traces->record.frames[blamed - 1].parent].user;
    /* A helper comes to the function that it helps with by a way of its own.  */
    bool is_entry = trace->part->role.help_function == function;
    return map_at(index, frame->team, map_pair(is_entry ? FUNCTION_ROOT : caller, function));
}

static void find_shared_work(struct traces *traces)
{
    const double least_share = 0.02;
    struct map index = {0};
    size_t count = 0, most = 0;
    for (size_t i = 0; i < traces->count; i++)
        most += traces->items[i].part->record.frame_count;
    struct job *jobs = xcalloc(most, sizeof *jobs);
    for (const struct trace *trace = traces->items; trace < traces->items + traces->count;
         trace++) {
        const struct part *part = trace->part;
        for (size_t i = 0; i < part->record.frame_count; i++) {
            uint32_t *number = job_number(traces, &index, trace, &trace->frames[i + 1]);
            if (!*number)
                *number = (uint32_t)++count;
            struct job *job = &jobs[*number - 1];
            double seconds = part->record.frames[i].self.running;
            job->seconds += seconds;
            /* Ended threads that were folded into one count as two.  */
            job->latest_seconds = (job->latest == trace ? job->latest_seconds : 0) +
                                  seconds / (part->role.team && !part->tid ? 2 : 1);
            job->latest = trace;
            if (job->latest_seconds > job->greatest_seconds)
                job->greatest_seconds = job->latest_seconds;
        }
    }
    for (struct trace *trace = traces->items; trace < traces->items + traces->count; trace++) {
        for (size_t i = 1; i <= trace->part->record.frame_count; i++) {
            struct trace_frame *frame = &trace->frames[i];
            const struct job *job = &jobs[*job_number(traces, &index, trace, frame) - 1];
            uint32_t function = traces_function(traces, traces->stacks[frame->stack].place);
            frame->is_shared = traces->activities[frame->stack].region ||
                               function == trace->part->role.help_function ||
                               job->greatest_seconds < (1 - least_share) * job->seconds;
        }
    }
    free(jobs);
    map_fini(&index);
}

static enum state state_of(const struct traces *traces, const struct trace *trace,
                           const struct timeline_entry *entry)
{
    static const enum state waits[WAIT_KINDS] = {
        [WAIT_NONE] = STATE_BLOCKED,   [WAIT_OPENMP] = STATE_PEERS,  [WAIT_TBB] = STATE_PEERS,
        [WAIT_LOCK] = STATE_LOCK,      [WAIT_BARRIER] = STATE_PEERS, [WAIT_JOIN] = STATE_IDLE,
        [WAIT_CONDITION] = STATE_IDLE, [WAIT_MPI] = STATE_MPI};
    uint32_t stack = trace->frames[entry->frame].stack;
    const struct activity *activity = &traces->activities[stack];
    bool is_lock = entry->lock && traces->profile->locks[entry->lock - 1].kind != LOCK_FUTEX;
    if (activity->is_service)
        return STATE_SERVICE;
    if (entry->cost.waiting > 0) {
        if (traces_function(traces, stack) == FUNCTION_UNSAMPLED)
            return STATE_UNKNOWN;
        if (activity->wait == WAIT_NONE && entry->lock)
            return is_lock ? STATE_LOCK : STATE_IDLE;
        return is_lock && activity->wait != WAIT_MPI ? STATE_LOCK : waits[activity->wait];
    }
    bool sleeps_here = traces->record.frames[stack - 1].self.waiting > 0 &&
                       traces_function(traces, stack) != FUNCTION_UNSAMPLED;
    /* A waiter has not got its lock until it has run.  */
    if (entry->cost.ready > 0 && sleeps_here)
        return is_lock || activity->wait == WAIT_LOCK ? STATE_LOCK : STATE_WAKING;
    if (activity->spins)
        return waits[activity->wait];
    return entry->cost.ready > 0 ? STATE_READY : STATE_WORK;
}

/* The index of the first of TIMELINE's entries that ends after TIME.  */
static size_t first_after(const struct timeline *timeline, double time)
{
    size_t low = 0, high = timeline->entry_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (timeline->entries[middle].end > time)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* A sleep holds work up only if the thread has some to do: just before, or at any time after.  */
static void find_dormancy(const struct traces *traces, struct trace *trace, double greatest_work)
{
    const struct timeline *timeline = &trace->timeline;
    size_t count = timeline->entry_count;
    struct {
        double work, ready;
    } *from = xcalloc(count + 1, sizeof *from);
    for (size_t i = count; i-- > 0;) {
        struct cost cost = timeline->entries[i].cost;
        bool is_spread = timeline->entries[i].cost.samples == 0;
        from[i].work = from[i + 1].work +
                       (trace->entries[i].state == STATE_WORK && !is_spread ? cost.running : 0);
        from[i].ready = from[i + 1].ready + cost.ready;
    }
    trace->is_service =
        from[0].work < WORKER_SHARE * greatest_work &&
        from[0].work < WORKER_SHARE * (timeline->end - timeline->start - from[0].ready);
    for (size_t i = 0; i < count; i++) {
        const struct timeline_entry *entry = &timeline->entries[i];
        uint8_t *state = &trace->entries[i].state;
        double start = entry->start - (entry->end - entry->start);
        start = start > timeline->start ? start : timeline->start;
        size_t first = first_after(timeline, start);
        /* However little a server's workers do, it is their wait that leaves the CPUs idle.  */
        bool serves =
            !trace->is_service && traces->stacks[trace->frames[entry->frame].stack].awaits_events;
        if (*state == STATE_BLOCKED && !serves &&
            from[first].work < WORKER_SHARE * (timeline->end - start - from[first].ready))
            *state = STATE_DORMANT;
        if (*state == STATE_WAKING && trace->is_service)
            *state = STATE_SERVICE;
    }
    free(from);
}

static void find_brief_stretches(struct trace *trace, double resolution)
{
    size_t count = trace->timeline.entry_count;
    for (size_t first = 0, end = 0; first < count; first = end) {
        double seconds = 0;
        for (; end < count && trace->entries[end].state == trace->entries[first].state; end++)
            seconds += cost_seconds(trace->timeline.entries[end].cost);
        for (size_t i = first; i < end; i++)
            trace->entries[i].is_brief = seconds < (RESOLVED_STEPS - 0.5) * resolution;
    }
}

static void read_entries(struct traces *traces, struct trace *trace, double greatest_work)
{
    const struct timeline *timeline = &trace->timeline;
    struct team *team = &traces->teams[trace->team];
    trace->entries = xcalloc(timeline->entry_count, sizeof *trace->entries);
    double seconds[STATES] = {0};
    for (size_t i = 0; i < timeline->entry_count; i++) {
        enum state state = state_of(traces, trace, &timeline->entries[i]);
        trace->entries[i].state = (uint8_t)state;
        seconds[state] += cost_seconds(timeline->entries[i].cost);
    }
    find_dormancy(traces, trace, greatest_work);
    find_brief_stretches(trace, traces->profile->resolution_seconds);

    double busy = seconds[STATE_WORK] + seconds[STATE_READY];
    double unseen = timeline->end - timeline->start - busy;
    team->start = team->end > 0 && team->start < timeline->start ? team->start : timeline->start;
    team->end = team->end > timeline->end ? team->end : timeline->end;
    team->busy_seconds += busy;
    team->spare_seconds += traces->profile->clock == COMPANION_CLOCK_WALL
                               ? seconds[STATE_IDLE] + seconds[STATE_PEERS] + seconds[STATE_BLOCKED]
                           : unseen > 0 ? unseen
                                        : 0;
}

/* The other end of a pipe is not known.  While a busier team is hardly ever out of work, take it to
   be there: TRACE is then held up by that stage, and not by I/O.  */
static void find_slower_stages(const struct traces *traces, struct trace *trace)
{
    const double least_load = 0.75;
    const struct timeline *timeline = &trace->timeline;
    double own_load = team_load(&traces->teams[trace->team]);
    for (const struct team *it = traces->teams; it < traces->teams + traces->team_count; it++) {
        if (team_load(it) < least_load || team_load(it) <= own_load)
            continue;
        for (size_t i = first_after(timeline, it->start); i < timeline->entry_count; i++) {
            const struct timeline_entry *entry = &timeline->entries[i];
            if (!entry->is_on_pipe)
                continue;
            double middle = (entry->start + entry->end) / 2;
            if (middle > it->end)
                break;
            /* A starved stage feeds the next so seldom that this one seems dormant.  */
            bool is_blocked = trace->entries[i].state == STATE_BLOCKED ||
                              (trace->entries[i].state == STATE_DORMANT && !trace->is_service);
            if (middle >= it->start && is_blocked)
                trace->entries[i].state = STATE_IDLE;
        }
    }
}

void traces_init(struct traces *traces, const struct profile *profile)
{
    *traces = (struct traces){.profile = profile};
    size_t count;
    const struct part *parts = timeline_parts(profile, &count);
    for (size_t i = 0; i < count; i++)
        add_part(traces, &parts[i]);
    describe_stacks(traces);
    struct map teams = {0};
    for (size_t i = 0; i < traces->count; i++)
        join_teams(traces, &teams, &traces->items[i]);
    map_fini(&teams);
    find_shared_work(traces);
    double greatest_work = 0;
    for (size_t i = 0; i < count; i++)
        if (parts[i].cost.running > greatest_work)
            greatest_work = parts[i].cost.running;
    for (size_t i = 0; i < traces->count; i++)
        read_entries(traces, &traces->items[i], greatest_work);
    for (size_t i = 0; i < traces->count; i++)
        if (seconds_on_pipes(&traces->items[i]) > 0)
            find_slower_stages(traces, &traces->items[i]);
}

void traces_fini(struct traces *traces)
{
    for (size_t i = 0; i < traces->count; i++) {
        free(traces->items[i].frames);
        free(traces->items[i].entries);
    }
    free(traces->items);
    free(traces->teams);
    free(traces->activities);
    free(traces->stacks);
    record_fini(&traces->record);
}
