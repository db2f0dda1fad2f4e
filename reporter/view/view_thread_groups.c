/* The tables that open --per-thread and --per-process.  */
#include "reporter/view/thread_groups.h"

#include "reporter/util/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_COLUMNS = 8,
    CHEAPEST_COLUMNS = 2, /* of MOST_COLUMNS, when not all processes fit */
    DEFAULT_ROWS = 20,
    COLUMN_WIDTH = 9
};

static void put_spread(const struct report *report, const struct thread_group *group)
{
    fprintf(report->out, "%*s%seach from %.3f to %.3f s, mean %.3f; the costliest is ", 14, "",
            view_style(report, STYLE_FAINT), cost_seconds(group->parts[group->count - 1]->cost),
            cost_seconds(group->parts[0]->cost), cost_seconds(group->cost) / (double)group->count);
    text_put(report->out, group->parts[0]->label);
    fprintf(report->out, "%s\n", view_style(report, STYLE_PLAIN));
}

static void put_group(const struct report *report, const struct thread_group *group, bool threads)
{
    FILE *out = report->out;
    const struct part *part = group->parts[0];
    const struct cost whole = report->profile->whole.cost;
    uint32_t id = group->count > 1 ? 0 : threads ? part->tid : part->pid;
    fprintf(out, id ? "%9" PRIu32 : "        -", id);
    fprintf(out, " %9.2f %6.1f%%", cost_seconds(group->cost),
            view_percent(cost_seconds(group->cost), cost_seconds(whole)));
    if (whole.waiting > 0)
        fprintf(out, " %9.2f", group->cost.waiting);
    if (whole.ready > 0)
        fprintf(out, " %9.2f", group->cost.ready);
    fprintf(out, " %9" PRIu64 "  %*s", group->cost.samples, 2 * (int)group->depth, "");

    bool one_process = report->profile->process_count == 1;
    text_put(out, id && threads && one_process ? part->name : group->label);
    const char *where = !threads                 ? thread_groups_host(report, part)
                        : part->tid == part->pid ? part->start
                                                 : part->role.name;
    if (id && *where) {
        fputs(threads ? " in " : " on ", out);
        text_put(out, where);
    }
    fputs(id && part->origin.ends_in_exec ? ", until exec\n" : "\n", out);
    /* Between the lines of a tree of programs, these would hide its shape.  */
    if (group->count > 1 && (threads || report->profile->program_count == 1))
        put_spread(report, group);
}

void view_thread_groups(const struct report *report, const struct thread_groups *groups)
{
    bool threads = report->parts == report->profile->threads;
    view_heading(report, threads ? "Threads:" : "Processes:");
    fprintf(report->out, "       id   seconds   share%s%s   samples  name\n",
            report->profile->whole.cost.waiting > 0 ? "   waiting" : "",
            report->profile->whole.cost.ready > 0 ? "     ready" : "");
    bool is_tree = false;
    for (size_t i = 0; i < groups->count; i++) {
        put_group(report, &groups->items[i], threads);
        is_tree |= groups->items[i].depth > 0;
    }
    if (groups->merged && threads)
        view_explain(report, "Like threads are summed.  --thread=ID or --thread='*' shows them "
                             "one by one.");
    if (!threads && is_tree)
        view_explain(report, "A process is indented below its parent, whose seconds leave it out.");
}

struct column {
    const struct part *part;
    int width;
    struct tally tally;
};

/* Fill COLUMNS with all the processes, or else the costliest and, where all ran one program, the
   cheapest; return how many.  */
static size_t choose_columns(struct column columns[MOST_COLUMNS], const struct profile *profile)
{
    size_t all = profile->process_count, count = all < MOST_COLUMNS ? all : MOST_COLUMNS;
    const struct part **parts = xcalloc(all, sizeof *parts);
    for (size_t i = 0; i < all; i++)
        parts[i] = &profile->processes[i];
    if (all > count)
        array_sort(parts, all, sizeof *parts, thread_groups_compare_parts);
    size_t cheapest = profile->program_count > 1 ? 0 : CHEAPEST_COLUMNS;
    for (size_t i = 0; i < count; i++) {
        columns[i].part = parts[i + cheapest < count ? i : all - count + i];
        tally_init(&columns[i].tally, profile, columns[i].part, TALLY_WHOLE);
    }
    free(parts);
    return count;
}

static void put_row(const struct report *report, const struct column *columns, size_t count,
                    const struct row *sum)
{
    fprintf(report->out, "%*.2f", COLUMN_WIDTH, cost_seconds(sum->self));
    for (size_t i = 0; i < count; i++) {
        const struct row *row = tally_row(&columns[i].tally, sum->function);
        fprintf(report->out, " %*.2f", columns[i].width, row ? cost_seconds(row->self) : 0);
    }
    char *name = view_name(report, sum->function);
    fprintf(report->out, "  %s\n", name);
    free(name);
}

void view_side_by_side(const struct report *report)
{
    const struct profile *profile = report->profile;
    /* A few of the many unlike processes of a build or a script would tell nothing.  */
    if (profile->program_count > 1 && profile->process_count > MOST_COLUMNS &&
        profile->processes[profile->process_count - 1].rank < 0)
        return;
    putc('\n', report->out);
    struct column columns[MOST_COLUMNS];
    size_t count = choose_columns(columns, profile);
    view_heading(report, count == profile->process_count ? "Self seconds in each process:"
                         : profile->program_count > 1
                             ? "Self seconds in the costliest processes:"
                             : "Self seconds in the costliest processes and the cheapest:");
    fprintf(report->out, "%*s", COLUMN_WIDTH, "all");
    for (size_t i = 0; i < count; i++) {
        char *label = text_safe(columns[i].part->label);
        columns[i].width = fprintf(report->out, " %*s", COLUMN_WIDTH, label) - 1;
        free(label);
    }
    fputs("  name\n", report->out);

    struct tally whole;
    tally_init(&whole, profile, &profile->whole, TALLY_FLAT);
    for (size_t i = 0; i < whole.row_count && (report->options->top || i < DEFAULT_ROWS); i++)
        if (cost_seconds(whole.rows[i].self) > 0)
            put_row(report, columns, count, &whole.rows[i]);
    tally_fini(&whole);
    for (size_t i = 0; i < count; i++)
        tally_fini(&columns[i].tally);
}
