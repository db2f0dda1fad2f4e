/* The hottest path: from the outermost caller down, always into the costliest callee.  */
#include "reporter/summary/sections.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_STEPS = 7
};

struct step {
    uint32_t function;
    double seconds;
    struct location call; /* the line from which it makes the next call */
    bool is_own;
    bool follows_gap; /* frames before it are left out */
};

struct path {
    struct step *steps;
    size_t count;
    bool *visited;    /* by function */
    bool *own;        /* by function: some line of it is the user's */
    bool by_cpu_time; /* the wall clock's waits do not count */
};

static double seconds_of(const struct path *path, struct cost cost)
{
    return path->by_cpu_time ? cost.running : cost_seconds(cost);
}

/* A recursion shows only its first round.  */
static void add_step(struct path *path, uint32_t function, double seconds)
{
    if (function >= FUNCTION_FIRST_REAL && !path->visited[function])
        *APPEND(path->steps, path->count) =
            (struct step){.function = function, .seconds = seconds, .is_own = path->own[function]};
    path->visited[function] = true;
}

/* A path ends where its function keeps more time than it passes to any one callee.  */
static void follow_stacks(struct path *path, const struct tally *tally)
{
    const struct tree *tree = &tally->tree;
    uint32_t *costliest = xcalloc(tree->count, sizeof *costliest); /* child, or 0 */
    for (uint32_t i = 1; i < tree->count; i++) {
        const struct node *node = &tree->nodes[i];
        uint32_t *child = &costliest[node->parent];
        if (node->function != FUNCTION_UNSAMPLED &&
            seconds_of(path, node->total) >
                (*child ? seconds_of(path, tree->nodes[*child].total) : 0))
            *child = i;
    }
    for (uint32_t i = *costliest; i; i = costliest[i]) {
        const struct node *node = &tree->nodes[i];
        /* To meet a name for many functions again is no recursion.  */
        if (function_is_many(&tally->profile->functions[node->function]) && path->count &&
            path->steps[path->count - 1].function != node->function)
            path->visited[node->function] = false;
        add_step(path, node->function, seconds_of(path, node->total));
        if (seconds_of(path, tree->nodes[costliest[i]].total) < seconds_of(path, node->self))
            break;
    }
    free(costliest);
}

/* Whether ROW is likelier than OTHER to be the outermost caller.  */
static bool is_further_out(const struct row *row, const struct row *other)
{
    double margin = cost_seconds(row->total) - cost_seconds(other->total);
    const double rounding = 1e-9;
    return margin > rounding || (margin > -rounding && row->calls < other->calls);
}

static void follow_arcs(struct path *path, const struct tally *tally)
{
    if (!tally->row_count)
        return;
    const struct row *row = tally->rows;
    for (size_t i = 0; i < tally->row_count; i++)
        row = is_further_out(&tally->rows[i], row) ? &tally->rows[i] : row;
    /* A caller's arcs stand together, the costliest first.  */
    size_t *first_arc = xcalloc(tally->profile->function_count, sizeof *first_arc);
    for (size_t i = tally->arc_count; i-- > 0;)
        first_arc[tally->arcs[i].caller] = i;
    for (double seconds = cost_seconds(row->total); seconds > 0;) {
        add_step(path, row->function, seconds);
        const struct arc *arc = NULL;
        for (size_t i = first_arc[row->function];
             !arc && i < tally->arc_count && tally->arcs[i].caller == row->function; i++)
            arc = path->visited[tally->arcs[i].callee] ? NULL : &tally->arcs[i];
        if (!arc || cost_seconds(arc->total) < cost_seconds(row->self))
            break;
        seconds *= cost_seconds(arc->total) / cost_seconds(row->total);
        row = tally_row(tally, arc->callee);
    }
    free(first_arc);
}

/* For each function, its step counted from 1, or 0; to be freed.  */
static size_t *number_steps(const struct path *path, const struct profile *profile)
{
    size_t *numbers = xcalloc(profile->function_count, sizeof *numbers);
    for (size_t i = 0; i < path->count; i++)
        numbers[path->steps[i].function] = i + 1;
    return numbers;
}

/* Find each step's costliest call to the next.  */
static void describe(struct path *path, const struct summary *summary)
{
    const struct profile *profile = summary->profile;
    const struct tally *tally = &summary->tally;
    size_t *numbers = number_steps(path, profile);
    double *most = xcalloc(path->count, sizeof *most);
    for (const struct call_site *site = tally->sites; site < tally->sites + tally->site_count;
         site++) {
        struct location from = profile->locations[site->location];
        size_t number = numbers[from.function];
        if (number && numbers[site->callee] == number + 1 && summary->own[site->location] &&
            seconds_of(path, site->total) > most[number - 1]) {
            most[number - 1] = seconds_of(path, site->total);
            path->steps[number - 1].call = from;
        }
    }
    free(most);
    free(numbers);
}

/* Leave out the code that starts a process or a thread, if the user's own follows it.  */
static void drop_start(struct path *path)
{
    size_t first = 0;
    while (first < path->count && !path->steps[first].is_own)
        first++;
    if (first < path->count) {
        path->count -= first;
        memmove(path->steps, path->steps + first, path->count * sizeof *path->steps);
    }
}

/* How far a stack has come along the path.  */
struct progress {
    size_t step;  /* the last one reached, counted from 1; 0 before the path */
    bool strayed; /* it has been in a function of the user's that is not on the path */
};

/* Whether a stack that has made PROGRESS, and is in CALLER, goes on along the path if it enters
   step NUMBER.  OWN_BEFORE is the number of the last of the user's steps before that.  */
static bool goes_on(const struct path *path, struct progress progress, uint32_t caller,
                    size_t number, size_t own_before)
{
    bool is_own = path->steps[number - 1].is_own;
    if (!progress.step)
        return is_own && (number == 1 || !progress.strayed);
    if (progress.strayed || progress.step >= number)
        return false;
    if (is_own)
        return progress.step >= own_before;
    return progress.step == number - 1 && caller == path->steps[number - 2].function;
}

/* Threads reach the same code by different ways: main enters an OpenMP region through
   GOMP_parallel, and a worker begins there.  So give each step the time of all the stacks that join
   the path, at its first step or where their thread begins, whichever libraries they pass through.
 */
static void add_other_stacks(struct path *path, const struct tally *tally)
{
    const struct tree *tree = &tally->tree;
    size_t *numbers = number_steps(path, tally->profile);
    struct progress *progress = xcalloc(tree->count, sizeof *progress);
    struct {
        size_t own_before;
        double seconds;
    } *sums = xcalloc(path->count, sizeof *sums);
    for (size_t i = 1; i < path->count; i++)
        sums[i].own_before = path->steps[i - 1].is_own ? i : sums[i - 1].own_before;
    for (size_t i = 1; i < tree->count; i++) {
        const struct node *node = &tree->nodes[i];
        size_t number = numbers[node->function];
        progress[i] = progress[node->parent];
        if (number && goes_on(path, progress[i], tree->nodes[node->parent].function, number,
                              sums[number - 1].own_before)) {
            progress[i] = (struct progress){.step = number};
            sums[number - 1].seconds += seconds_of(path, node->total);
        } else {
            progress[i].strayed |= path->own[node->function];
        }
    }
    /* The path's own stack seems to stray where a recursion was left out of it.  */
    for (size_t i = 0; i < path->count; i++)
        if (sums[i].seconds > path->steps[i].seconds)
            path->steps[i].seconds = sums[i].seconds;
    free(sums);
    free(progress);
    free(numbers);
}

/* Leave out the steps whose function has been set to FUNCTION_ROOT.  */
static void close_gaps(struct path *path)
{
    size_t kept = 0;
    for (size_t i = 0; i < path->count; i++) {
        if (path->steps[i].function != FUNCTION_ROOT)
            path->steps[kept++] = path->steps[i];
        else if (i + 1 < path->count)
            path->steps[i + 1].follows_gap = true;
    }
    path->count = kept;
}

/* Leave out a library's step if more time reaches the user's next one than passes through it.  */
static void drop_bypassed(struct path *path)
{
    const double rounding = 1e-9;
    double below = 0;
    for (size_t i = path->count; i-- > 0;) {
        struct step *step = &path->steps[i];
        if (step->is_own)
            below = step->seconds;
        else if (step->seconds < below - rounding)
            step->function = FUNCTION_ROOT;
    }
    close_gaps(path);
}

/* How much STEP, which has a step on either side, tells.  The user's functions come before those of
   libraries, and then those at which the most time leaves the path.  */
static double interest(const struct step *step, double all)
{
    bool borders_library = step->is_own ? !step[1].is_own : step[-1].is_own;
    return (step->is_own + 2 * borders_library) * all + step->seconds - step[1].seconds;
}

struct ranked {
    size_t index;
    double interest;
};

static int by_interest(const void *left, const void *right)
{
    const struct ranked *a = left, *b = right;
    int order = COMPARE(b->interest, a->interest);
    return order ? order : COMPARE(b->index, a->index);
}

/* Keep the two ends, and the steps between them that tell the most.  */
static void shorten(struct path *path)
{
    if (path->count <= MOST_STEPS)
        return;
    size_t inner = path->count - 2;
    struct ranked *ranked = xcalloc(inner, sizeof *ranked);
    for (size_t i = 1; i <= inner; i++)
        ranked[i - 1] = (struct ranked){i, interest(&path->steps[i], path->steps->seconds)};
    array_sort(ranked, inner, sizeof *ranked, by_interest);
    for (size_t i = MOST_STEPS - 2; i < inner; i++)
        path->steps[ranked[i].index].function = FUNCTION_ROOT;
    close_gaps(path);
    free(ranked);
}

static void add_row(struct summary *summary, const struct path *path, size_t depth)
{
    const struct step *step = &path->steps[depth];
    double percent = view_percent(step->seconds, seconds_of(path, summary->tally.cost));
    char *place = summary_place(summary, step->call);
    char *start =
        xformat("%5.1f%%  %*s%s", percent, (int)depth, "", step->follows_gap ? "... " : "");
    const char *at = *place ? ", at " : "";
    int room = summary->screen.width - (int)(strlen(start) + strlen(at)) - columns_count(place);
    char *label = *place ? summary_name(summary, step->function, room)
                         : summary_label(summary, step->function, room);
    screen_add(&summary->screen, STYLE_PLAIN, 0, "%s%s%s%s", start, label, at, place);
    free(label);
    free(start);
    free(place);
}

void summary_add_hot_path(struct summary *summary)
{
    const struct profile *profile = summary->profile;
    struct path path = {.visited = xcalloc(profile->function_count, sizeof *path.visited),
                        .own = xcalloc(profile->function_count, sizeof *path.own),
                        .by_cpu_time = profile->clock == COMPANION_CLOCK_WALL &&
                                       profile->has_stacks && summary->leads_with_work};
    for (size_t i = 0; i < profile->location_count; i++)
        path.own[profile->locations[i].function] |= summary->own[i];
    if (profile->has_stacks)
        follow_stacks(&path, &summary->tally);
    else
        follow_arcs(&path, &summary->tally);
    if (path.count) {
        describe(&path, summary);
        if (profile->has_stacks) {
            drop_start(&path);
            add_other_stacks(&path, &summary->tally);
            drop_bypassed(&path);
        }
        shorten(&path);
        screen_add_heading(&summary->screen,
                           path.by_cpu_time ? "   CPU  Hottest path, waits aside"
                           : profile->has_stacks
                               ? " total  Hottest path"
                               : " total  Hottest path, estimated from call counts");
    }
    for (size_t i = 0; i < path.count; i++)
        add_row(summary, &path, i);
    free(path.steps);
    free(path.own);
    free(path.visited);
}
