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
    bool *visited; /* by function */
};

/* A recursion shows only its first round.  */
static void add_step(struct path *path, uint32_t function, double seconds)
{
    if (function >= FUNCTION_FIRST_REAL && !path->visited[function])
        *APPEND(path->steps, path->count) = (struct step){.function = function, .seconds = seconds};
    path->visited[function] = true;
}

/* A path ends where its function keeps more time than it passes to any one callee.  */
static void follow_stacks(struct path *path, const struct tally *tally)
{
    const struct tree *tree = &tally->tree;
    size_t i = 1;
    while (i < tree->count &&
           (tree->nodes[i].depth > 1 || tree->nodes[i].function == FUNCTION_UNSAMPLED))
        i++;
    /* A node's costliest child comes right after it.  */
    for (; i < tree->count; i++) {
        const struct node *node = &tree->nodes[i];
        /* Code without symbols is many functions, so to meet it again is no recursion.  */
        if (tally->profile->functions[node->function].is_unnamed && path->count &&
            path->steps[path->count - 1].function != node->function)
            path->visited[node->function] = false;
        add_step(path, node->function, cost_seconds(node->total));
        if (i + 1 == tree->count || node[1].parent != i ||
            cost_seconds(node[1].total) < cost_seconds(node->self))
            break;
    }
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

/* Find each step's costliest call to the next, and whether it is the user's own.  */
static void describe(struct path *path, const struct summary *summary)
{
    const struct profile *profile = summary->profile;
    const struct tally *tally = &summary->tally;
    size_t *numbers = xcalloc(profile->function_count, sizeof *numbers);
    double *most = xcalloc(path->count, sizeof *most);
    for (size_t i = 0; i < path->count; i++)
        numbers[path->steps[i].function] = i + 1;
    for (size_t i = 0; i < profile->location_count; i++)
        if (summary->own[i] && numbers[profile->locations[i].function])
            path->steps[numbers[profile->locations[i].function] - 1].is_own = true;
    for (const struct call_site *site = tally->sites; site < tally->sites + tally->site_count;
         site++) {
        struct location from = profile->locations[site->location];
        size_t number = numbers[from.function];
        if (number && numbers[site->callee] == number + 1 && summary->own[site->location] &&
            cost_seconds(site->total) > most[number - 1]) {
            most[number - 1] = cost_seconds(site->total);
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
    size_t inner = path->count - 2, kept = 0;
    struct ranked *ranked = xcalloc(inner, sizeof *ranked);
    for (size_t i = 1; i <= inner; i++)
        ranked[i - 1] = (struct ranked){i, interest(&path->steps[i], path->steps->seconds)};
    array_sort(ranked, inner, sizeof *ranked, by_interest);
    for (size_t i = MOST_STEPS - 2; i < inner; i++) {
        path->steps[ranked[i].index].function = FUNCTION_ROOT;
        path->steps[ranked[i].index + 1].follows_gap = true;
    }
    for (size_t i = 0; i < path->count; i++)
        if (path->steps[i].function != FUNCTION_ROOT)
            path->steps[kept++] = path->steps[i];
    path->count = kept;
    free(ranked);
}

static void add_row(struct summary *summary, const struct step *step, int depth)
{
    char *place = summary_place(summary, step->call);
    char *start = xformat("%5.1f%%  %*s%s", summary_percent(summary, step->seconds), depth, "",
                          step->follows_gap ? "... " : "");
    const char *at = *place ? ", at " : "";
    int room = summary->screen.width - (int)(strlen(start) + strlen(at)) - screen_columns(place);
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
    struct path path = {.visited = xcalloc(profile->function_count, sizeof *path.visited)};
    if (profile->has_stacks)
        follow_stacks(&path, &summary->tally);
    else
        follow_arcs(&path, &summary->tally);
    if (path.count) {
        describe(&path, summary);
        if (profile->has_stacks)
            drop_start(&path);
        shorten(&path);
        screen_add_heading(&summary->screen,
                           profile->has_stacks
                               ? " total  Hottest path"
                               : " total  Hottest path, estimated from call counts");
    }
    for (size_t i = 0; i < path.count; i++)
        add_row(summary, &path.steps[i], (int)i);
    free(path.steps);
    free(path.visited);
}
