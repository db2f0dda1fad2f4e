/* The text report: which sections there are, for which parts, and in what order.  */
#include "reporter/view/thread_groups.h"

#include <stdlib.h>

/* Sections that need the same tally share it.  */
struct sections {
    const struct report *report;
    const struct part *const *parts;
    size_t part_count;
    bool begun; /* something has been printed above */
    bool tallied;
    enum tally_use use;
    struct tally tally;
};

/* Begin a section, and return its tally.  */
static const struct tally *begin(struct sections *sections, enum tally_use use)
{
    if (sections->begun)
        putc('\n', sections->report->out);
    sections->begun = true;
    if (sections->tallied && sections->use == use)
        return &sections->tally;
    tally_fini(&sections->tally);
    tally_init_sum(&sections->tally, sections->report->profile, sections->parts,
                   sections->part_count, use);
    sections->tallied = true;
    sections->use = use;
    return &sections->tally;
}

static bool is_wanted(const struct options *options, struct listing listing)
{
    return listing.asked || (!listing.refused && !options_select_output(options));
}

/* These are for programs to read, and come with no heading.  */
static bool has_bare_lists(const struct options *options)
{
    return options->counts.asked || options->function_ordering || options->file_ordering;
}

static bool has_tables(const struct options *options)
{
    return is_wanted(options, options->flat) || is_wanted(options, options->graph) || options->by ||
           options->tree || options->callers.count;
}

static bool put_sections(const struct report *report, const struct part *const *parts, size_t count,
                         bool begun)
{
    const struct options *options = report->options;
    struct sections sections = {report, parts, count, .begun = begun};
    bool flat = is_wanted(options, options->flat), graph = is_wanted(options, options->graph);
    bool ok = true, waited = false;
    for (size_t i = 0; i < count; i++)
        waited |= parts[i]->cost.waiting + parts[i]->cost.ready > 0;

    if (flat && waited)
        view_waiting(report, begin(&sections, TALLY_UNCUT));
    if (options->by == BY_PROGRAM)
        view_by_program(report, begin(&sections, TALLY_UNCUT), parts, count);
    else if (options->by)
        view_by(report, begin(&sections, TALLY_UNCUT));
    if (flat && options->lines) {
        view_lines(report, begin(&sections, TALLY_UNCUT));
        flat = false;
    }
    if (flat || graph || has_bare_lists(options))
        ok = view_tables(report, begin(&sections, TALLY_GRAPH), flat, graph);
    if (options->tree)
        view_tree(report, begin(&sections, TALLY_WHOLE));
    if (ok && options->callers.count)
        ok = view_callers(report, begin(&sections, TALLY_WHOLE));
    if (ok && options->annotated.asked && !options->separate_files)
        ok = view_source(report, begin(&sections, TALLY_WHOLE));
    tally_fini(&sections.tally);
    return ok;
}

static void put_group_table(const struct report *report, const struct thread_groups *groups)
{
    putc('\n', report->out);
    view_thread_groups(report, groups);
    if (report->options->per_process)
        view_side_by_side(report);
}

static bool put_groups(const struct report *report)
{
    struct thread_groups groups;
    thread_groups_init(&groups, report);
    put_group_table(report, &groups);
    bool ok = true;
    for (size_t i = 0; ok && i < groups.count; i++) {
        const struct thread_group *group = &groups.items[i];
        bool is_thread = group->count == 1 && group->parts[0]->tid;
        char *title = xformat("==== %s%s: %.2f s ====", is_thread ? "Thread " : "", group->label,
                              cost_seconds(group->cost));
        fputs("\f\n", report->out);
        view_heading(report, title);
        free(title);
        ok = put_sections(report, group->parts, group->count, false);
    }
    thread_groups_fini(&groups);
    return ok;
}

/* -y: one file for each source file, so there is no room for parts.  */
static bool write_listings(const struct report *report)
{
    struct tally tally;
    tally_init(&tally, report->profile, &report->profile->whole, TALLY_WHOLE);
    bool ok = view_source(report, &tally);
    tally_fini(&tally);
    return ok;
}

int view_text(const struct report *report)
{
    const struct options *options = report->options;
    bool split = view_is_split(report);
    bool headed = split || has_tables(options);
    if (headed)
        view_header(report);
    bool ok = split ? put_groups(report) : put_sections(report, &report->parts, 1, headed);
    if (ok && options->annotated.asked && options->separate_files)
        ok = write_listings(report);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
