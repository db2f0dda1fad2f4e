#include "reporter/analysis/lanes.h"

#include "reporter/analysis/blame.h"
#include "reporter/model/record.h"

#include <stdlib.h>
#include <string.h>

/* A thread that works for less than this share of its time is no worker.  */
#define WORKER_SHARE 0.05

uint32_t lanes_location(const struct lanes *lanes, uint32_t number)
{
    return number ? lanes->record.frames[number - 1].location : FUNCTION_ROOT;
}

static void add_part(struct lanes *lanes, const struct part *part)
{
    const struct record *record = &part->record;
    struct lane *lane = APPEND(lanes->items, lanes->count);
    *lane = (struct lane){part, part->timeline,
                          .frames = xcalloc(record->frame_count + 1, sizeof *lane->frames)};
    for (size_t i = 0; i < record->frame_count; i++) {
        const struct record_frame *frame = &record->frames[i];
        uint32_t stack =
            record_frame(&lanes->record, lane->frames[frame->parent].stack, frame->location);
        lane->frames[i + 1].stack = stack;
        record_charge(&lanes->record, stack, frame->self);
    }
}

/* How well a frame serves as the place to blame; 0 if not at all.  */
static int rank_as_culprit(const struct lanes *lanes, uint32_t number)
{
    const struct profile *profile = lanes->profile;
    const struct activity *activity = &lanes->activities[number];
    uint32_t function = lanes_function(lanes, number);
    if (!number || activity->user != function)
        return activity->is_template;
    if (blame_may_be_own(profile, &profile->locations[lanes_location(lanes, number)]))
        return 4;
    return profile->functions[function].is_unnamed ? 2 : 3;
}

static void describe_stacks(struct lanes *lanes)
{
    size_t count = lanes->record.frame_count + 1;
    struct map known = {0};
    lanes->activities = wait_kinds_classify_record(lanes->profile, &lanes->record, &known);
    lanes->stacks = xcalloc(count, sizeof *lanes->stacks);
    uint8_t *ranks = xcalloc(count, sizeof *ranks);
    for (uint32_t i = 1; i < count; i++) {
        const struct activity *activity = &lanes->activities[i];
        uint32_t parent = lanes->record.frames[i - 1].parent;
        struct stack *stack = &lanes->stacks[i];
        *stack = lanes->stacks[parent];
        if (activity->region == i && ranks[parent])
            stack->opener = stack->blamed;
        if (wait_kind_is_pool(activity->wait))
            stack->pool = activity->wait;
        int rank = rank_as_culprit(lanes, i);
        ranks[i] = rank >= ranks[parent] ? (uint8_t)rank : ranks[parent];
        if (rank >= ranks[parent])
            stack->blamed = i;
    }
    free(ranks);
    map_fini(&known);
}

static double seconds_on_pipes(const struct lane *lane)
{
    double seconds = 0;
    for (size_t i = 0; i < lane->timeline.entry_count; i++)
        seconds +=
            lane->timeline.entries[i].is_on_pipe ? lane->timeline.entries[i].cost.waiting : 0;
    return seconds;
}

/* Each process has a pool of its own, but other teams span the processes of a program.  One program
   may be several stages of a pipeline, so main threads that mostly wait on pipes go apart.  */
static uint32_t find_crew(struct lanes *lanes, struct map *index, const struct lane *lane,
                          uint32_t team, bool is_pool)
{
    const struct part *part = lane->part;
    bool is_apart = team == part->role.team && part->tid == part->pid &&
                    2 * seconds_on_pipes(lane) > cost_seconds(part->cost);
    uint32_t *number = map_at(index, map_pair(team, part->program),
                              is_pool ? 2 + (uint64_t)part->process : is_apart);
    if (!*number) {
        APPEND(lanes->crews, lanes->crew_count)->is_pool = is_pool;
        *number = (uint32_t)lanes->crew_count;
    }
    lanes->crews[*number - 1].size += part->thread_count;
    return *number - 1;
}

static void join_crews(struct lanes *lanes, struct map *index, struct lane *lane)
{
    const struct part *part = lane->part;
    const struct role *role = &part->role;
    lane->crew = find_crew(lanes, index, lane, role->team, role->is_pool);
    struct crew *crew = &lanes->crews[lane->crew];
    crew->name = role->name && *role->name ? role->name : NULL;
    crew->is_openmp =
        role->is_pool && crew->name && strcmp(crew->name, wait_kind_name(WAIT_OPENMP)) == 0;
    if (crew->name && lanes->profile->program_count > 1 && part->tid == part->pid)
        crew->name = lanes->profile->objects[part->program].name;
    if (role->helps) {
        lane->helped = 1 + find_crew(lanes, index, lane, role->helps, !role->help_function);
        lanes->crews[lane->helped - 1].helpers++;
    }
    lane->frames[0].crew = lane->crew;
    for (size_t i = 0; i < part->record.frame_count; i++) {
        struct lane_frame *frame = &lane->frames[i + 1];
        bool helps = role->help_function
                         ? lanes_function(lanes, frame->stack) == role->help_function
                         : lanes->activities[frame->stack].region != 0;
        frame->crew = helps && lane->helped ? lane->helped - 1
                                            : lane->frames[part->record.frames[i].parent].crew;
    }
}

/* The time that a crew spends in one function for one caller.  */
struct job {
    double seconds;
    const struct lane *latest;
    double latest_seconds, greatest_seconds; /* of one thread */
};

static uint32_t *job_number(const struct lanes *lanes, struct map *index, const struct lane *lane,
                            const struct lane_frame *frame)
{
    uint32_t blamed = lanes->stacks[frame->stack].blamed;
    uint32_t function = lanes_function(lanes, blamed);
    uint32_t caller = lanes->activities[lanes->record.frames[blamed - 1].parent].user;
    /* A helper comes to the function that it helps with by a way of its own.  */
    bool is_entry = lane->part->role.help_function == function;
    return map_at(index, frame->crew, map_pair(is_entry ? FUNCTION_ROOT : caller, function));
}

static void find_shared_work(struct lanes *lanes)
{
    const double least_share = 0.02;
    struct map index = {0};
    size_t count = 0, most = 0;
    for (size_t i = 0; i < lanes->count; i++)
        most += lanes->items[i].part->record.frame_count;
    struct job *jobs = xcalloc(most, sizeof *jobs);
    for (const struct lane *lane = lanes->items; lane < lanes->items + lanes->count; lane++) {
        const struct part *part = lane->part;
        for (size_t i = 0; i < part->record.frame_count; i++) {
            uint32_t *number = job_number(lanes, &index, lane, &lane->frames[i + 1]);
            if (!*number)
                *number = (uint32_t)++count;
            struct job *job = &jobs[*number - 1];
            double seconds = part->record.frames[i].self.running;
            job->seconds += seconds;
            /* Ended threads that were folded into one count as two.  */
            job->latest_seconds = (job->latest == lane ? job->latest_seconds : 0) +
                                  seconds / (part->role.team && !part->tid ? 2 : 1);
            job->latest = lane;
            if (job->latest_seconds > job->greatest_seconds)
                job->greatest_seconds = job->latest_seconds;
        }
    }
    for (struct lane *lane = lanes->items; lane < lanes->items + lanes->count; lane++) {
        for (size_t i = 1; i <= lane->part->record.frame_count; i++) {
            struct lane_frame *frame = &lane->frames[i];
            const struct job *job = &jobs[*job_number(lanes, &index, lane, frame) - 1];
            uint32_t function = lanes_function(lanes, lanes->stacks[frame->stack].blamed);
            frame->is_shared = lanes->activities[frame->stack].region ||
                               function == lane->part->role.help_function ||
                               job->greatest_seconds < (1 - least_share) * job->seconds;
        }
    }
    free(jobs);
    map_fini(&index);
}

static enum state state_of(const struct lanes *lanes, const struct lane *lane,
                           const struct timeline_entry *entry)
{
    static const enum state waits[WAIT_KINDS] = {
        [WAIT_NONE] = STATE_BLOCKED,   [WAIT_OPENMP] = STATE_PEERS,  [WAIT_TBB] = STATE_PEERS,
        [WAIT_LOCK] = STATE_LOCK,      [WAIT_BARRIER] = STATE_PEERS, [WAIT_JOIN] = STATE_IDLE,
        [WAIT_CONDITION] = STATE_IDLE, [WAIT_MPI] = STATE_MPI};
    uint32_t stack = lane->frames[entry->frame].stack;
    const struct activity *activity = &lanes->activities[stack];
    bool is_lock = entry->lock && lanes->profile->locks[entry->lock - 1].kind != LOCK_FUTEX;
    if (activity->is_service)
        return STATE_SERVICE;
    if (entry->cost.waiting > 0) {
        if (lanes_function(lanes, stack) == FUNCTION_UNSAMPLED)
            return STATE_UNKNOWN;
        if (activity->wait == WAIT_NONE && entry->lock)
            return is_lock ? STATE_LOCK : STATE_IDLE;
        return is_lock && activity->wait != WAIT_MPI ? STATE_LOCK : waits[activity->wait];
    }
    bool sleeps_here = lanes->record.frames[stack - 1].self.waiting > 0 &&
                       lanes_function(lanes, stack) != FUNCTION_UNSAMPLED;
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
static void find_dormancy(struct lane *lane, double greatest_work)
{
    const struct timeline *timeline = &lane->timeline;
    size_t count = timeline->entry_count;
    struct {
        double work, ready;
    } *from = xcalloc(count + 1, sizeof *from);
    for (size_t i = count; i-- > 0;) {
        struct cost cost = timeline->entries[i].cost;
        bool is_spread = timeline->entries[i].cost.samples == 0;
        from[i].work = from[i + 1].work +
                       (lane->entries[i].state == STATE_WORK && !is_spread ? cost.running : 0);
        from[i].ready = from[i + 1].ready + cost.ready;
    }
    lane->is_service =
        from[0].work < WORKER_SHARE * greatest_work &&
        from[0].work < WORKER_SHARE * (timeline->end - timeline->start - from[0].ready);
    for (size_t i = 0; i < count; i++) {
        const struct timeline_entry *entry = &timeline->entries[i];
        uint8_t *state = &lane->entries[i].state;
        double start = entry->start - (entry->end - entry->start);
        start = start > timeline->start ? start : timeline->start;
        size_t first = first_after(timeline, start);
        if (*state == STATE_BLOCKED &&
            from[first].work < WORKER_SHARE * (timeline->end - start - from[first].ready))
            *state = STATE_DORMANT;
        if (*state == STATE_WAKING && lane->is_service)
            *state = STATE_SERVICE;
    }
    free(from);
}

static void find_brief_stretches(struct lane *lane, double resolution)
{
    size_t count = lane->timeline.entry_count;
    for (size_t first = 0, end = 0; first < count; first = end) {
        double seconds = 0;
        for (; end < count && lane->entries[end].state == lane->entries[first].state; end++)
            seconds += cost_seconds(lane->timeline.entries[end].cost);
        for (size_t i = first; i < end; i++)
            lane->entries[i].is_brief = seconds < (RESOLVED_STEPS - 0.5) * resolution;
    }
}

static void read_entries(struct lanes *lanes, struct lane *lane, double greatest_work)
{
    const struct timeline *timeline = &lane->timeline;
    struct crew *crew = &lanes->crews[lane->crew];
    lane->entries = xcalloc(timeline->entry_count, sizeof *lane->entries);
    double seconds[STATES] = {0};
    for (size_t i = 0; i < timeline->entry_count; i++) {
        enum state state = state_of(lanes, lane, &timeline->entries[i]);
        lane->entries[i].state = (uint8_t)state;
        seconds[state] += cost_seconds(timeline->entries[i].cost);
    }
    find_dormancy(lane, greatest_work);
    find_brief_stretches(lane, lanes->profile->resolution_seconds);

    double busy = seconds[STATE_WORK] + seconds[STATE_READY];
    double unseen = timeline->end - timeline->start - busy;
    crew->start = crew->end > 0 && crew->start < timeline->start ? crew->start : timeline->start;
    crew->end = crew->end > timeline->end ? crew->end : timeline->end;
    crew->busy_seconds += busy;
    crew->spare_seconds += lanes->profile->clock == COMPANION_CLOCK_WALL
                               ? seconds[STATE_IDLE] + seconds[STATE_PEERS] + seconds[STATE_BLOCKED]
                           : unseen > 0 ? unseen
                                        : 0;
}

/* The other end of a pipe is not known.  While a busier crew is hardly ever out of work, take it to
   be there: LANE is then held up by that stage, and not by I/O.  */
static void find_slower_stages(const struct lanes *lanes, struct lane *lane)
{
    const double least_load = 0.75;
    const struct timeline *timeline = &lane->timeline;
    double own_load = crew_load(&lanes->crews[lane->crew]);
    for (const struct crew *it = lanes->crews; it < lanes->crews + lanes->crew_count; it++) {
        if (crew_load(it) < least_load || crew_load(it) <= own_load)
            continue;
        for (size_t i = first_after(timeline, it->start); i < timeline->entry_count; i++) {
            const struct timeline_entry *entry = &timeline->entries[i];
            if (!entry->is_on_pipe)
                continue;
            double middle = (entry->start + entry->end) / 2;
            if (middle > it->end)
                break;
            /* A starved stage feeds the next so seldom that this one seems dormant.  */
            bool is_blocked = lane->entries[i].state == STATE_BLOCKED ||
                              (lane->entries[i].state == STATE_DORMANT && !lane->is_service);
            if (middle >= it->start && is_blocked)
                lane->entries[i].state = STATE_IDLE;
        }
    }
}

void lanes_init(struct lanes *lanes, const struct profile *profile)
{
    *lanes = (struct lanes){.profile = profile};
    size_t count;
    const struct part *parts = timeline_parts(profile, &count);
    for (size_t i = 0; i < count; i++)
        add_part(lanes, &parts[i]);
    describe_stacks(lanes);
    struct map crews = {0};
    for (size_t i = 0; i < lanes->count; i++)
        join_crews(lanes, &crews, &lanes->items[i]);
    map_fini(&crews);
    find_shared_work(lanes);
    double greatest_work = 0;
    for (size_t i = 0; i < count; i++)
        if (parts[i].cost.running > greatest_work)
            greatest_work = parts[i].cost.running;
    for (size_t i = 0; i < lanes->count; i++)
        read_entries(lanes, &lanes->items[i], greatest_work);
    for (size_t i = 0; i < lanes->count; i++)
        if (seconds_on_pipes(&lanes->items[i]) > 0)
            find_slower_stages(lanes, &lanes->items[i]);
}

void lanes_fini(struct lanes *lanes)
{
    for (size_t i = 0; i < lanes->count; i++) {
        free(lanes->items[i].frames);
        free(lanes->items[i].entries);
    }
    free(lanes->items);
    free(lanes->crews);
    free(lanes->activities);
    free(lanes->stacks);
    record_fini(&lanes->record);
}
