/* A thread's trunk is the chain of functions, from the outermost in, that it hardly ever leaves.
   Threads do the same work until their trunks part for functions that the others never run.  */
#include "reporter/analysis/roles.h"

#include "reporter/analysis/wait_kinds.h"
#include "reporter/model/record.h"

#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_TRUNK = 16,
    TELLING_SAMPLES = 10, /* with fewer, a function that a thread runs may easily be missed */
    RUNS = 1,
    RUNS_FROM_MAIN = 2
};

/* What sets a team apart besides its function, if not the enum wait_kind of its pool.  */
enum {
    TAG_MAIN = WAIT_KINDS,
    TAG_BYSTANDER
};

struct member {
    struct part *thread;
    uint32_t trunk[LONGEST_TRUNK + 1]; /* FUNCTION_ROOT from its end on */
    enum wait_kind pool;               /* the library that started it as a worker, or WAIT_NONE */
    enum wait_kind pool_used;          /* one that it was seen in */
    bool is_known;                     /* it has calls, or enough samples */
    bool is_launched;                  /* it was seen to come from start-up code */
    bool works;
    size_t depth; /* of the function in TRUNK that sets it apart */
};

struct survey {
    struct profile *profile;
    struct map traits;
    struct map runs;  /* (thread, function): RUNS, and perhaps RUNS_FROM_MAIN */
    struct map teams; /* (program, function and tag) */
    uint32_t team_count;
    double greatest_work; /* of a thread that has a trunk */
};

struct range {
    struct member *first, *end;
};

static bool is_main(const struct part *thread)
{
    return thread->tid && thread->tid == thread->pid;
}

static uint32_t runs(const struct survey *survey, const struct member *member, uint32_t function)
{
    return map_get(&survey->runs, (uintptr_t)member->thread, function);
}

static void note_run(struct survey *survey, const struct member *member, uint32_t caller,
                     uint32_t function)
{
    bool from_main = strcmp(survey->profile->functions[caller].name, "main") == 0;
    *map_at(&survey->runs, (uintptr_t)member->thread, function) |=
        from_main ? RUNS | RUNS_FROM_MAIN : RUNS;
}

/* Inlined functions are left out, so that a thread has one name with and without line numbers.  */
static bool can_be_trunk(struct survey *survey, uint32_t function)
{
    struct activity it = wait_kinds_classify_function(survey->profile, function, &survey->traits);
    return (it.is_user || it.is_template) && !survey->profile->functions[function].is_inline;
}

/* Whether FUNCTION is a lambda, or a template that only leads to the user's function.  */
static bool is_glue(struct survey *survey, uint32_t function)
{
    const char *name = survey->profile->functions[function].name;
    return wait_kinds_classify_function(survey->profile, function, &survey->traits).is_template ||
           strstr(name, "{lambda") || strstr(name, "::$_") || strstr(name, "{closure");
}

/* TREE has functions for locations.  */
static void follow_samples(struct member *member, struct record *tree)
{
    const double hardly_ever_leaves = 0.98;
    double whole = 0;
    for (size_t i = tree->frame_count; i-- > 0;) {
        if (tree->frames[i].parent)
            record_charge(tree, tree->frames[i].parent, tree->frames[i].self);
        else
            whole += cost_seconds(tree->frames[i].self);
    }
    size_t length = 0;
    for (uint32_t number = 1, tip = 0; number <= tree->frame_count; number++) {
        const struct record_frame *frame = &tree->frames[number - 1];
        if (frame->parent == tip && length < LONGEST_TRUNK &&
            cost_seconds(frame->self) > whole * (tip ? hardly_ever_leaves : 0.5)) {
            member->trunk[length++] = frame->location;
            tip = number;
        }
    }
}

static void read_stacks(struct survey *survey, struct member *member)
{
    const struct profile *profile = survey->profile;
    const struct record *record = &member->thread->record;
    struct activity *activities = wait_kinds_classify_record(profile, record, &survey->traits);
    struct {
        uint32_t frame;    /* in TREE */
        uint32_t function; /* the innermost that may be in a trunk */
        bool is_cut;
    } *seen = xcalloc(record->frame_count + 1, sizeof *seen);
    struct record tree = {0};
    double work = 0;
    for (uint32_t number = 1; number <= record->frame_count; number++) {
        const struct record_frame *frame = &record->frames[number - 1];
        const struct activity *activity = &activities[number];
        uint32_t function = profile->locations[frame->location].function;
        uint32_t parent = seen[frame->parent].frame;
        seen[number] = seen[frame->parent];
        seen[number].is_cut |= function == FUNCTION_CUT;
        if (wait_kind_is_pool(activity->wait) && activities[frame->parent].is_launcher)
            member->pool = activity->wait;
        member->is_launched |= activity->is_launcher && function >= FUNCTION_FIRST_REAL;
        if (wait_kind_is_pool(activity->wait))
            member->pool_used = activity->wait;
        else if (activity->region && !member->pool_used)
            member->pool_used = WAIT_OPENMP;
        if ((activity->is_user || activity->is_template) &&
            !profile->functions[function].is_inline) {
            note_run(survey, member, seen[number].function, function);
            seen[number].function = function;
            if (!seen[number].is_cut)
                seen[number].frame = record_frame(&tree, parent, function);
        }
        if (seen[number].frame)
            record_charge(&tree, seen[number].frame, frame->self);
        work += activity->spins ? 0 : frame->self.running;
    }
    double telling = TELLING_SAMPLES * profile->period_seconds;
    member->works = work >= telling;
    member->is_known = record->call_count || cost_seconds(member->thread->cost) >= telling;
    follow_samples(member, &tree);
    record_fini(&tree);
    free(seen);
    free(activities);
}

/* The one function that the thread called from CALLER, or FUNCTION_ROOT if there is no such.  A
   CALLER of FUNCTION_ROOT stands for start-up code.  */
static uint32_t only_callee(struct survey *survey, const struct record *record, uint32_t caller)
{
    uint32_t found[] = {FUNCTION_ROOT, FUNCTION_ROOT};
    bool is_unique[] = {true, true};
    for (size_t i = 0; i < record->call_count; i++) {
        const struct record_call *call = &record->calls[i];
        uint32_t from = survey->profile->locations[call->site].function;
        bool is_launch =
            wait_kinds_classify_function(survey->profile, from, &survey->traits).is_launcher;
        /* A std::thread's start-up code also destroys what it has run.  */
        bool destroys = strstr(survey->profile->functions[call->callee].name, "::~");
        /* A lambda is inlined into its wrapper.  */
        bool is_from_caller = from == caller || (survey->profile->functions[from].is_inline &&
                                                 is_glue(survey, caller));
        if (!(caller ? is_from_caller : is_launch) || destroys ||
            !can_be_trunk(survey, call->callee))
            continue;
        bool is_wrapper = is_glue(survey, call->callee);
        is_unique[is_wrapper] &= !found[is_wrapper] || found[is_wrapper] == call->callee;
        found[is_wrapper] = call->callee;
    }
    /* Glue that ends in a jump seems to have been called beside its callee.  */
    bool takes_glue = !found[false];
    return is_unique[takes_glue] ? found[takes_glue] : FUNCTION_ROOT;
}

/* For a thread that has no samples.  */
static void follow_calls(struct survey *survey, struct member *member)
{
    const struct profile *profile = survey->profile;
    const struct record *record = &member->thread->record;
    uint32_t *trunk = member->trunk;
    for (size_t i = 0; i < LONGEST_TRUNK && (i == 0 || trunk[i - 1]); i++)
        trunk[i] = only_callee(survey, record, i ? trunk[i - 1] : FUNCTION_ROOT);
    member->is_launched |= trunk[0] != FUNCTION_ROOT;
    for (size_t i = 0; !trunk[0] && !member->thread->start_function && i < record->call_count;
         i++) {
        uint32_t caller = profile->locations[record->calls[i].site].function;
        enum wait_kind wait = wait_kinds_classify_function(profile, caller, &survey->traits).wait;
        if (wait_kind_is_pool(wait))
            member->pool = wait;
        else if (wait_kinds_classify_function(profile, record->calls[i].callee, &survey->traits)
                     .region)
            member->pool = WAIT_OPENMP;
    }
}

static void read_thread(struct survey *survey, struct member *member)
{
    const struct part *thread = member->thread;
    const struct record *record = &thread->record;
    uint32_t start = thread->start_function, *trunk = member->trunk;
    read_stacks(survey, member);
    for (size_t i = 0; i < record->call_count; i++)
        note_run(survey, member, survey->profile->locations[record->calls[i].site].function,
                 record->calls[i].callee);
    if (is_main(thread)) {
        member->pool = WAIT_NONE;
        return;
    }
    if (!trunk[0] && !member->pool)
        follow_calls(survey, member);
    /* The start routine has no frame if it ended in a jump, or if the thread has no samples.  */
    if (can_be_trunk(survey, start) && trunk[0] != start) {
        memmove(trunk + 1, trunk, (LONGEST_TRUNK - 1) * sizeof *trunk);
        trunk[0] = start;
    }
    enum wait_kind wait =
        wait_kinds_classify_function(survey->profile, start, &survey->traits).wait;
    if (wait_kind_is_pool(wait))
        member->pool = wait;
}

static bool has_trunk(const struct member *member)
{
    return !is_main(member->thread) && !member->pool && member->trunk[0];
}

static int by_trunk(const void *left, const void *right)
{
    const struct member *a = left, *b = right;
    int order = COMPARE(has_trunk(b), has_trunk(a));
    order = order ? order : COMPARE(a->thread->program, b->thread->program);
    for (size_t i = 0; !order && i < LONGEST_TRUNK; i++)
        order = COMPARE(a->trunk[i], b->trunk[i]);
    return order ? order : COMPARE(a->thread, b->thread);
}

/* Those from FIRST on, before END, that have its program and its function at DEPTH.  */
static struct range branch_at(struct member *first, const struct member *end, size_t depth)
{
    struct range branch = {first, first};
    while (branch.end < end && branch.end->thread->program == first->thread->program &&
           branch.end->trunk[depth] == first->trunk[depth])
        branch.end++;
    return branch;
}

/* Whether BRANCH has a function at DEPTH that no other thread of TEAM runs.  Ended threads that
   were folded into one may be of any kind, so they do not count.  */
static bool is_apart(const struct survey *survey, struct range team, struct range branch,
                     size_t depth)
{
    uint32_t function = branch.first->trunk[depth];
    for (const struct member *it = team.first; function && it < team.end; it++)
        if ((it < branch.first || it >= branch.end) && it->thread->tid &&
            runs(survey, it, function))
            return false;
    return function != FUNCTION_ROOT;
}

/* Whether the threads of GROUP go different ways at DEPTH.  One branch beside threads that do
   nothing is only a pool with idle workers.  */
static bool parts_ways(const struct survey *survey, struct range team, struct range group,
                       size_t depth)
{
    size_t ways = 0;
    bool is_known = false, rest_works = false;
    for (struct range branch = {.end = group.first}; branch.end < group.end;) {
        branch = branch_at(branch.end, group.end, depth);
        bool apart = is_apart(survey, team, branch, depth);
        ways += apart;
        for (const struct member *it = branch.first; it < branch.end; it++) {
            is_known |= apart && it->is_known;
            rest_works |= !apart && it->works;
        }
    }
    return is_known && ways + rest_works > 1;
}

/* Set apart the threads of GROUP, whose trunks agree above DEPTH, from the rest of TEAM.  Recurses
   at most LONGEST_TRUNK deep.  */
static void split(const struct survey *survey, struct range team, struct range group, size_t depth)
{
    bool parts = depth == 0 || parts_ways(survey, team, group, depth);
    for (struct range branch = {.end = group.first}; branch.end < group.end;) {
        branch = branch_at(branch.end, group.end, depth);
        if (!branch.first->trunk[depth])
            continue;
        bool apart = depth == 0 || (parts && is_apart(survey, team, branch, depth));
        for (struct member *it = branch.first; apart && it < branch.end; it++)
            it->depth = depth;
        split(survey, apart ? branch : team, branch, depth + 1);
    }
}

/* Where all the threads that one lambda sets apart go on into one named function, that stands for
   them.  So two lambdas that call one function make one team.  */
static void pass_glue(struct survey *survey, struct range all)
{
    for (struct member *it = all.first, *end; it < all.end; it = end) {
        size_t depth = it->depth, common = LONGEST_TRUNK;
        for (end = it;
             end < all.end && end->depth == depth && end->thread->program == it->thread->program &&
             !memcmp(end->trunk, it->trunk, (depth + 1) * sizeof *it->trunk);
             end++)
            for (size_t i = depth; i < common; i++)
                common = end->trunk[i] && end->trunk[i] == it->trunk[i] ? common : i;
        while (depth < common && is_glue(survey, it->trunk[depth]))
            depth++;
        for (; depth < common && it < end; it++)
            it->depth = depth;
    }
}

/* FUNCTION's name as one would type it: a lambda's without std::thread's wrapping, and any other
   without its parameters.  */
static const char *role_name(struct profile *profile, uint32_t function)
{
    static const char wrapping[] = "std::tuple<";
    const char *name = profile->functions[function].name;
    const char *wrapped = strstr(name, wrapping), *brace = wrapped ? strchr(wrapped, '}') : NULL;
    const char *end = name + strlen(name), *close = strrchr(name, ')');
    if (brace) {
        name = wrapped + strlen(wrapping);
        end = brace + 1;
    } else if (close && (!close[1] || strcmp(close, ") const") == 0)) {
        for (int level = 0; close > name && (level += (*close == ')') - (*close == '(')) > 0;)
            close--;
        end = close > name ? close : end;
    }
    return string_set_take(&profile->strings, xformat("%.*s", (int)(end - name), name));
}

/* The team of THREAD's program that FUNCTION and TAG stand for.  */
static uint32_t team_of(struct survey *survey, const struct part *thread, uint32_t function,
                        uint32_t tag)
{
    uint32_t *team = map_at(&survey->teams, thread->program, map_pair(function, tag));
    if (!*team)
        *team = ++survey->team_count;
    return *team;
}

/* In a stripped program every thread seems to run one function, and only the amount of work tells
   the workers from the rest.  */
static bool is_bystander(const struct survey *survey, const struct part *thread, uint32_t function)
{
    const double least_share = 0.05;
    return survey->profile->functions[function].is_unnamed &&
           profile_program_of(survey->profile, function) &&
           thread->cost.running < least_share * survey->greatest_work;
}

static void assign(struct survey *survey, const struct member *member)
{
    struct part *thread = member->thread;
    struct role *role = &thread->role;
    uint32_t function = has_trunk(member) ? member->trunk[member->depth] : thread->start_function;
    if (is_main(thread))
        *role = (struct role){"main", team_of(survey, thread, FUNCTION_ROOT, TAG_MAIN),
                              .function = FUNCTION_ROOT};
    else if (member->pool)
        *role =
            (struct role){wait_kind_name(member->pool),
                          team_of(survey, thread, FUNCTION_ROOT, member->pool), .is_pool = true};
    else
        *role = (struct role){
            function ? role_name(survey->profile, function) : "",
            team_of(survey, thread, function,
                    is_bystander(survey, thread, function) ? TAG_BYSTANDER : WAIT_NONE),
            .function = function,
            .hides_behind_start = (thread->start_function || member->is_launched) &&
                                  function != thread->start_function};
}

/* A thread helps the pool whose regions it opens.  A main thread may also take a share of its
   workers' work, by calling their function itself.  */
static void find_help(struct survey *survey, const struct member *member, struct range with_trunks)
{
    struct role *role = &member->thread->role;
    if (member->pool_used && !member->pool)
        role->helps = map_get(&survey->teams, member->thread->program,
                              map_pair(FUNCTION_ROOT, member->pool_used));
    if (!is_main(member->thread))
        return;
    for (const struct member *it = with_trunks.first; !role->helps && it < with_trunks.end; it++) {
        if (it->thread->process != member->thread->process)
            continue;
        for (size_t i = it->depth; !role->helps && it->trunk[i]; i++) {
            if (runs(survey, member, it->trunk[i]) & (i == it->depth ? RUNS : RUNS_FROM_MAIN) &&
                !survey->profile->functions[it->trunk[i]].is_unnamed) {
                role->helps = it->thread->role.team;
                role->help_function = it->trunk[i];
            }
        }
    }
}

void roles_assign(struct profile *profile)
{
    struct survey survey = {.profile = profile};
    size_t count = profile->thread_count;
    struct member *members = xcalloc(count, sizeof *members);
    struct range with_trunks = {members, members};
    for (size_t i = 0; i < count; i++) {
        members[i].thread = &profile->threads[i];
        read_thread(&survey, &members[i]);
        with_trunks.end += has_trunk(&members[i]);
        if (has_trunk(&members[i]) && members[i].thread->cost.running > survey.greatest_work)
            survey.greatest_work = members[i].thread->cost.running;
    }
    array_sort(members, count, sizeof *members, by_trunk);
    split(&survey, with_trunks, with_trunks, 0);
    pass_glue(&survey, with_trunks);
    for (size_t i = 0; i < count; i++)
        assign(&survey, &members[i]);
    for (size_t i = 0; i < count; i++)
        find_help(&survey, &members[i], with_trunks);
    free(members);
    map_fini(&survey.traits);
    map_fini(&survey.runs);
    map_fini(&survey.teams);
}
