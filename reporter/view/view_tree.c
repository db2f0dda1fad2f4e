/* --tree and --callers: stacks from the top down, and from one function up.  */
#include "reporter/view/view.h"

#include "reporter/analysis/tree.h"
#include "reporter/model/near_names.h"
#include "reporter/model/record.h"
#include "reporter/util/diag.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    DEEPEST_INDENT = 40, /* past this a number gives the depth, so that lines stay short */
    CALLER_LEVELS = 16,
    HOT_PERCENT = 10
};

/* Without --threshold, what is below this share of the time is left out of a tree.  */
#define DEFAULT_THRESHOLD 0.1

struct printer {
    const struct report *report;
    const struct tally *tally;
    bool upwards; /* a node's children are its callers */
};

struct tree_line {
    uint32_t function, depth;
    struct cost self, total;
    uint64_t calls;
};

static void put_columns(const struct printer *printer)
{
    fprintf(printer->report->out, "%% total    total     self%s        calls  name\n",
            printer->tally->cost.waiting > 0 ? "  waiting" : "");
}

static void put_line(const struct printer *printer, struct tree_line line)
{
    const struct report *report = printer->report;
    FILE *out = report->out;
    double whole = cost_seconds(printer->tally->cost), self = cost_seconds(line.self);
    fprintf(out, "%7.2f %8.2f", view_percent(cost_seconds(line.total), whole),
            cost_seconds(line.total));
    fprintf(out, self > 0 ? " %8.2f" : "         ", self);
    if (printer->tally->cost.waiting > 0)
        fprintf(out, line.total.waiting > 0 ? " %8.2f" : "         ", line.total.waiting);
    fprintf(out, line.calls ? " %12" PRIu64 : "             ", line.calls);

    uint32_t indent = line.depth < DEEPEST_INDENT ? line.depth : DEEPEST_INDENT;
    fprintf(out, "%*s", (int)(2 * indent), "");
    if (line.depth > DEEPEST_INDENT)
        fprintf(out, "[%" PRIu32 "] ", line.depth);
    bool hot = view_percent(self, whole) >= HOT_PERCENT;
    char *name = view_name(report, line.function);
    fprintf(out, "%s%s%s%s\n", printer->upwards && line.depth > 1 ? "<- " : "",
            hot ? view_style(report, STYLE_HOT) : "", name,
            hot ? view_style(report, STYLE_PLAIN) : "");
    free(name);
}

static uint64_t calls_at(const struct printer *printer, const struct tree *tree,
                         const struct node *node)
{
    if (!node->parent)
        return tally_row(printer->tally, node->function)->calls;
    uint32_t other = tree->nodes[node->parent].function;
    const struct arc *arc = printer->upwards ? tally_arc(printer->tally, node->function, other)
                                             : tally_arc(printer->tally, other, node->function);
    return arc ? arc->calls : 0;
}

/* Print the nodes of TREE from LEAST_DEPTH on, and return how many were too small to show.  */
static size_t put_tree(const struct printer *printer, const struct tree *tree, uint32_t least_depth)
{
    const struct options *options = printer->report->options;
    double least =
        cost_seconds(printer->tally->cost) / 100 *
        (options->threshold < 0 && !printer->upwards ? DEFAULT_THRESHOLD : options->threshold);
    uint32_t *shown_children = xcalloc(tree->count, sizeof *shown_children);
    uint32_t cut_depth = UINT32_MAX;
    size_t omitted = 0;
    for (const struct node *node = tree->nodes + 1; node < tree->nodes + tree->count; node++) {
        if (node->depth <= cut_depth) {
            bool cut = cost_seconds(node->total) < least ||
                       (options->top && shown_children[node->parent]++ >= options->top);
            cut_depth = cut ? node->depth : UINT32_MAX;
        }
        if (node->depth >= cut_depth)
            omitted++;
        else if (node->depth >= least_depth)
            put_line(printer, (struct tree_line){node->function, node->depth,
                                                 printer->upwards ? (struct cost){0} : node->self,
                                                 node->total, calls_at(printer, tree, node)});
    }
    free(shown_children);
    return omitted;
}

void view_tree(const struct report *report, const struct tally *tally)
{
    struct printer printer = {report, tally, false};
    view_heading(report, "Call tree:");
    put_columns(&printer);
    size_t omitted = put_tree(&printer, &tally->tree, 1);
    if (omitted)
        fprintf(report->out, "Smaller branches left out: %zu; --threshold and --top say which.\n",
                omitted);
    view_explain(report,
                 "Seconds are those of the samples with that very stack.  Calls are exact,\n"
                 "and count all from the function above to this one, on whatever stack.");
}

/* The stacks that lead to the outermost frames of FUNCTION, turned upside down.  */
static void invert(struct tree *inverted, const struct tree *tree, uint32_t function)
{
    struct record record = {0};
    uint32_t found_depth = UINT32_MAX;
    for (const struct node *node = tree->nodes + 1; node < tree->nodes + tree->count; node++) {
        if (node->depth > found_depth)
            continue;
        found_depth = node->function == function ? node->depth : UINT32_MAX;
        if (node->function != function)
            continue;
        uint32_t frame = 0;
        const struct node *at = node;
        for (int level = 0; at->depth && level <= CALLER_LEVELS; level++) {
            frame = record_frame(&record, frame, at->function);
            at = &tree->nodes[at->parent];
        }
        record_charge(&record, frame, node->total);
    }
    tree_init(inverted, &record);
    record_fini(&record);
}

static int by_cost(const void *left, const void *right)
{
    const struct tree_line *a = left, *b = right;
    int order = COMPARE(cost_seconds(b->total), cost_seconds(a->total));
    if (!order)
        order = COMPARE(b->calls, a->calls);
    return order ? order : COMPARE(a->function, b->function);
}

/* Those not SEEN: recursion, callers that no sample caught, and without stacks all of them.  */
static void put_other_callers(const struct printer *printer, const struct row *row,
                              const struct map *seen)
{
    const struct tally *tally = printer->tally;
    struct tree_line *lines = NULL;
    size_t count = 0;
    for (size_t i = 0; i < tally->arc_count; i++) {
        const struct arc *arc = &tally->arcs[i];
        if (arc->callee == row->function && !map_get(seen, arc->caller, 0))
            *APPEND(lines, count) =
                (struct tree_line){arc->caller, 2, .total = arc->total, .calls = arc->calls};
    }
    array_sort(lines, count, sizeof *lines, by_cost);
    for (size_t i = 0;
         i < count && tally_has_room(tally, seen->count + i, cost_seconds(lines[i].total)); i++)
        put_line(printer, lines[i]);
    free(lines);
}

static void put_callers(const struct printer *printer, const struct row *row)
{
    const struct tally *tally = printer->tally;
    put_line(printer, (struct tree_line){row->function, 1, row->self, row->total, row->calls});

    struct map seen = {0};
    if (tally->profile->has_stacks) {
        struct tree tree;
        invert(&tree, &tally->tree, row->function);
        put_tree(printer, &tree, 2);
        for (size_t i = 0; i < tree.count; i++)
            if (tree.nodes[i].depth == 2)
                *map_at(&seen, tree.nodes[i].function, 0) = 1;
        tree_fini(&tree);
    }
    put_other_callers(printer, row, &seen);
    map_fini(&seen);
}

static bool put_matches(const struct printer *printer, const char *text)
{
    const struct profile *profile = printer->tally->profile;
    struct symspecs specs = {0};
    symspecs_add(&specs, SYMSPEC_GRAPH, true, text);
    bool known = false, ran = false;
    for (uint32_t i = FUNCTION_ROOT + 1; *text && i < profile->function_count; i++) {
        struct symspec_subject subject = profile_subject(profile, i);
        if (!symspecs_match(&specs, &subject).included)
            continue;
        known = true;
        const struct row *row = tally_row(printer->tally, i);
        ran |= row != NULL;
        if (row)
            put_callers(printer, row);
    }
    symspecs_fini(&specs);
    if (known && !ran)
        fputs("It has no calls and no time here.\n", printer->report->out);
    if (!known) {
        char *near = near_names(profile, text);
        diag("--callers: no function is called '%s'%s", text, near ? near : "; -p lists the names");
        free(near);
    }
    return known;
}

bool view_callers(const struct report *report, const struct tally *tally)
{
    struct printer printer = {report, tally, true};
    const struct words *names = &report->options->callers;
    for (size_t i = 0; i < names->count; i++) {
        char *title = xformat("Callers of %s:", names->items[i]);
        fputs(i ? "\n" : "", report->out);
        view_heading(report, title);
        free(title);
        put_columns(&printer);
        if (!put_matches(&printer, names->items[i]))
            return false;
    }
    view_explain(report, "Seconds are the function's total time when reached that way.  Calls are\n"
                         "exact, and count all from that caller to the line that it hangs from.");
    return true;
}
