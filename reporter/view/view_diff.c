/* --diff: changes in time and in calls since an older profile.  */
#include "reporter/view/diff.h"

#include "reporter/util/diag.h"
#include "reporter/util/text.h"
#include "reporter/view/table_writer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    EXIT_WORSE = 2, /* past --diff-threshold or --diff-calls; 1 means bad input */
    TERMINAL_ROWS = 25,
    THREAD_NAME_LENGTH = 15
};

/* "part" and "program" follow where they apply, and then the last columns.  */
static const char *const columns[] = {
    "name",      "old_self_seconds",  "new_self_seconds",  "self_within_error", "old_calls",
    "new_calls", "old_total_seconds", "new_total_seconds", "total_within_error"};
static const char *const last_columns[] = {"more_calls_seconds", "dearer_calls_seconds", "cause"};

/* A part of the old profile and its counterpart in the new.  Either may be NULL.  */
struct pair {
    const struct part *parts[AGES];
};

struct view {
    const struct report *report;
    struct side sides[AGES];
    struct pair *pairs;
    size_t pair_count;
    const char *columns[COUNT_OF(columns) + 2 + COUNT_OF(last_columns)];
    struct table_writer writer;
};

static bool has_programs(const struct view *view)
{
    return view->sides[OLD].profile->program_count > 1 ||
           view->sides[NEW].profile->program_count > 1;
}

/* Ids differ from run to run, so the Nth part of some rank, program and name is paired with the
   Nth.  */
static void pair_parts(struct view *view)
{
    struct string_set names = {0};
    struct map places = {0};
    bool threads = view->report->options->per_thread;
    const struct profile *old = view->sides[OLD].profile, *new = view->sides[NEW].profile;
    view->pairs = xcalloc(threads ? old->thread_count + new->thread_count
                                  : old->process_count + new->process_count,
                          sizeof *view->pairs);
    for (enum age age = OLD; age < AGES; age++) {
        const struct profile *profile = view->sides[age].profile;
        const struct part *parts = threads ? profile->threads : profile->processes;
        struct map seen = {0};
        for (size_t i = 0; i < (threads ? profile->thread_count : profile->process_count); i++) {
            /* A thread that nobody named has its executable's name, which may have changed.  */
            const struct part *part = &parts[i];
            const char *file = text_base_name(profile->objects[part->program].path);
            bool unnamed = strncmp(part->name, file, THREAD_NAME_LENGTH) == 0;
            const char *program = text_base_name(profile->processes[part->process].executable);
            char *name =
                xformat("%s/%s", has_programs(view) ? program : "", unnamed ? "" : part->name);
            uint64_t kind = map_pair((uint32_t)part->rank, string_set_add(&names, name));
            free(name);
            uint32_t *place = map_at(&places, kind, ++*map_at(&seen, kind, 0));
            if (!*place)
                *place = (uint32_t)++view->pair_count;
            view->pairs[*place - 1].parts[age] = &parts[i];
        }
        map_fini(&seen);
    }
    map_fini(&places);
    string_set_fini(&names);
}

static void compare(struct changes *changes, const struct view *view, const struct pair *pair)
{
    struct side sides[AGES] = {view->sides[OLD], view->sides[NEW]};
    sides[OLD].part = pair->parts[OLD];
    sides[NEW].part = pair->parts[NEW];
    changes_init(changes, sides);
}

static void put_measure(const struct report *report, const struct measure *measure)
{
    bool chance = measure_is_within_error(measure);
    enum style style = measure_change(measure) > 0 ? STYLE_HOT : STYLE_HEADING;
    fprintf(report->out, "%9.3f %9.3f %s%+9.3f%c%s", measure->seconds[OLD], measure->seconds[NEW],
            view_style(report, chance ? STYLE_FAINT : style), measure_change(measure),
            chance && measure_size(measure) > 0 ? '~' : ' ', view_style(report, STYLE_PLAIN));
}

void diff_put_name(const struct report *report, const struct change *change)
{
    char *name = view_shorten(report, change->name);
    text_put(report->out, name);
    free(name);
    if (*change->program && *change->name != '<') {
        fputs(" (", report->out);
        text_put(report->out, change->program);
        putc(')', report->out);
    }
}

static void put_line(const struct report *report, const struct change *change)
{
    uint64_t old = change->calls[OLD], new = change->calls[NEW];
    char *calls = old > new ? xformat("-%" PRIu64, old - new) : xformat("+%" PRIu64, new - old);
    put_measure(report, &change->self);
    fprintf(report->out, " %+9.3f%c", measure_change(&change->total),
            measure_is_within_error(&change->total) && measure_size(&change->total) > 0 ? '~'
                                                                                        : ' ');
    if (old || new)
        fprintf(report->out, " %12" PRIu64 " %12" PRIu64 " %12s  ", old, new,
                old == new ? "=" : calls);
    else
        fprintf(report->out, " %12s %12s %12s  ", "", "", "");
    free(calls);

    diff_put_name(report, change);
    /* A function with no calls may merely have escaped the samples.  */
    if (change->present[OLD] != change->present[NEW] && (old || new))
        fputs(change->present[OLD] ? " (gone)" : " (new)", report->out);
    putc('\n', report->out);
}

static void put_heading(const struct report *report, const char *label, const struct measure *sum)
{
    fputs(view_style(report, STYLE_HEADING), report->out);
    text_put(report->out, label);
    fprintf(report->out, ": %s went from %.3f s to %.3f s", diff_time_name(report->profile),
            sum->seconds[OLD], sum->seconds[NEW]);
    if (sum->seconds[OLD] > 0)
        fprintf(report->out, " (%+.1f%%%s)", view_percent(measure_change(sum), sum->seconds[OLD]),
                measure_is_within_error(sum) ? ", within sampling error" : "");
    fprintf(report->out,
            "%s\n\n"
            "         self seconds              total                  calls\n"
            "      old       new    change     change           old          new       change"
            "  name\n",
            view_style(report, STYLE_PLAIN));
}

static void put_cells(struct view *view, const char *label, const struct change *change)
{
    struct table_writer *writer = &view->writer;
    table_writer_text(writer, change->name);
    table_writer_seconds(writer, change->self.seconds[OLD]);
    table_writer_seconds(writer, change->self.seconds[NEW]);
    table_writer_flag(writer, measure_is_within_error(&change->self));
    table_writer_count(writer, change->calls[OLD]);
    table_writer_count(writer, change->calls[NEW]);
    table_writer_seconds(writer, change->total.seconds[OLD]);
    table_writer_seconds(writer, change->total.seconds[NEW]);
    table_writer_flag(writer, measure_is_within_error(&change->total));
    if (view_is_split(view->report))
        table_writer_text(writer, label);
    if (has_programs(view))
        table_writer_text(writer, change->program);
    table_writer_seconds(writer, change->more_calls_seconds);
    table_writer_seconds(writer, change->dearer_calls_seconds);
    table_writer_text(writer, cause_name(change->cause));
}

static bool is_unchanged(const struct change *change)
{
    return change->calls[OLD] == change->calls[NEW] && measure_size(&change->self) == 0 &&
           measure_size(&change->total) == 0;
}

static void put_pair(struct view *view, const struct pair *pair)
{
    const struct options *options = view->report->options;
    const char *label = pair->parts[pair->parts[NEW] ? NEW : OLD]->label;
    bool text = options->format == FORMAT_TEXT;
    struct changes changes;
    compare(&changes, view, pair);
    if (text)
        put_heading(view->report, label, &changes.sum);
    /* On a terminal, a long table would push the first lines off the screen.  */
    bool abridged =
        text && view->report->terminal && !options_choose_rows(options) && !options->unused;
    uint64_t shown = 0;
    for (size_t i = 0; i < changes.count && (options->top == 0 || shown < options->top); i++) {
        const struct change *change = &changes.items[i];
        if (100 * measure_size(&change->self) < options->threshold * changes.sum.seconds[OLD] ||
            (text && !options->unused && is_unchanged(change)))
            continue;
        if (!text)
            put_cells(view, label, change);
        else if (!abridged || shown < TERMINAL_ROWS)
            put_line(view->report, change);
        shown++;
    }
    if (abridged && shown > TERMINAL_ROWS)
        fprintf(view->report->out, "Smaller changes: %" PRIu64 "; --threshold=0 shows them.\n",
                shown - TERMINAL_ROWS);
    changes_fini(&changes);
}

static void begin_table(struct view *view)
{
    size_t count = COUNT_OF(columns);
    memcpy(view->columns, columns, sizeof columns);
    if (view_is_split(view->report))
        view->columns[count++] = "part";
    if (has_programs(view))
        view->columns[count++] = "program";
    for (size_t i = 0; i < COUNT_OF(last_columns); i++)
        view->columns[count++] = last_columns[i];
    view->writer = table_writer_begin(view->report, view->columns, count);
}

static void put_pairs(struct view *view)
{
    const struct report *report = view->report;
    bool text = report->options->format == FORMAT_TEXT;
    if (!text)
        begin_table(view);
    for (size_t i = 0; i < view->pair_count; i++) {
        fputs(text && i ? "\n" : "", report->out);
        put_pair(view, &view->pairs[i]);
    }
    if (!text)
        table_writer_end(&view->writer);
    else if (!report->options->brief)
        fputs("\n~  within sampling error.  Calls are exact.  Total time includes callees.\n",
              report->out);
}

/* What comes before the tables.  A plain gmon.out records neither elapsed time nor threads.  */
static void put_lead(const struct view *view, const struct changes *changes)
{
    const struct report *report = view->report;
    const struct part *old = &view->sides[OLD].profile->whole, *new = &report->profile->whole;
    bool timed = diff_has_elapsed(view->sides[OLD].profile, report->profile);
    bool threads_differ = timed && old->thread_count != new->thread_count;
    if (timed) {
        fprintf(report->out, "%sElapsed time went from %.3f s to %.3f s",
                view_style(report, STYLE_HEADING), old->elapsed_seconds, new->elapsed_seconds);
        if (old->elapsed_seconds > 0)
            fprintf(
                report->out, " (%+.1f%%)",
                view_percent(new->elapsed_seconds - old->elapsed_seconds, old->elapsed_seconds));
        if (threads_differ)
            fprintf(report->out, ", and threads from %" PRIu64 " to %" PRIu64, old->thread_count,
                    new->thread_count);
        fprintf(report->out, "%s\n", view_style(report, STYLE_PLAIN));
    }
    if (part_has_split(old) && part_has_split(new))
        fprintf(report->out,
                "User time went from %.3f s to %.3f s, and system time from %.3f s to %.3f s\n",
                old->user_seconds, new->user_seconds, old->system_seconds, new->system_seconds);
    view_notes(report);
    fputs(timed ? "\n" : "", report->out);
    if (threads_differ)
        diff_put_causes(report, changes);
}

static void open_json(const struct view *view, const struct changes *changes,
                      const struct string_set *notes)
{
    static const char *const ages[AGES] = {"old", "new"};
    FILE *out = view->report->out;
    table_writer_open_json(view->report, notes);
    for (enum age age = OLD; age < AGES; age++) {
        const struct profile *profile = view->sides[age].profile;
        if (profile->has_stacks)
            fprintf(out, "\"%s_elapsed_seconds\": %.6f, \"%s_thread_count\": %" PRIu64 ", ",
                    ages[age], profile->whole.elapsed_seconds, ages[age],
                    profile->whole.thread_count);
        else
            fprintf(out, "\"%s_elapsed_seconds\": null, \"%s_thread_count\": null, ", ages[age],
                    ages[age]);
        if (part_has_split(&profile->whole))
            fprintf(out, "\"%s_user_seconds\": %.6f, \"%s_system_seconds\": %.6f, ", ages[age],
                    profile->whole.user_seconds, ages[age], profile->whole.system_seconds);
        fprintf(out, "\"%s_seconds\": %.6f, \"%s_calls\": %" PRIu64 ",\n ", ages[age],
                changes->sum.seconds[age], ages[age], changes->calls[age]);
    }
    fprintf(out, "\"within_error\": %s,\n \"functions\": ",
            measure_is_within_error(&changes->sum) ? "true" : "false");
}

static int report_changes(struct view *view, const struct string_set *notes)
{
    const struct report *report = view->report;
    struct pair whole = {{&view->sides[OLD].profile->whole, &report->profile->whole}};
    struct changes changes;
    compare(&changes, view, &whole);
    if (view_is_split(report))
        pair_parts(view);
    else
        *APPEND(view->pairs, view->pair_count) = whole;

    enum format format = report->options->format;
    if (format == FORMAT_JSON)
        open_json(view, &changes, notes);
    else if (format == FORMAT_TEXT)
        put_lead(view, &changes);
    put_pairs(view);
    fputs(format == FORMAT_JSON ? "}\n" : "", report->out);
    fflush(report->out);

    bool passes = diff_judge(report, view->sides[OLD].profile, &changes);
    free(view->pairs);
    changes_fini(&changes);
    return passes ? EXIT_SUCCESS : EXIT_WORSE;
}

static bool is_same_run(const struct profile *a, const struct profile *b)
{
    double seconds = cost_seconds(a->whole.cost);
    return a->has_stacks && a->processes->pid == b->processes->pid &&
           a->whole.elapsed_seconds == b->whole.elapsed_seconds &&
           seconds == cost_seconds(b->whole.cost);
}

/* Print the old profile's notes, and give them with the new one's, which main prints.  */
static struct string_set gather_notes(struct profile *old, const struct profile *new)
{
    if (old->has_stacks != new->has_stacks)
        profile_note(old, "only one of the two has its mtgmon.out, and without that, time outside "
                          "the executable is missing or moved");
    if (old->has_calls != new->has_calls)
        profile_note(old, "only one of the two has call counts");
    if (old->run_count != new->run_count)
        profile_note(old, "runs added up on the old side: %zu, and on the new one: %zu",
                     old->run_count, new->run_count);
    else if (profile_distinct_processes(old) != profile_distinct_processes(new))
        profile_note(
            old,
            "the old side has %zu processes and the new one %zu; to name a whole job, give "
            "its directory: --diff=DIRECTORY",
            profile_distinct_processes(old), profile_distinct_processes(new));
    else if (is_same_run(old, new))
        profile_note(old, "both sides are the same run");
    struct string_set notes = {0};
    for (size_t i = 0; i < new->notes.count; i++)
        string_set_add(&notes, new->notes.items[i]);
    for (size_t i = 0; i < old->notes.count; i++)
        diag("%s", string_set_take(&notes, xformat("--diff: %s", old->notes.items[i])));
    return notes;
}

int view_diff(const struct report *report, struct profile *old)
{
    if (!diff_can_judge(report, old))
        return EXIT_FAILURE;
    struct string_set notes = gather_notes(old, report->profile);
    bool *selected[AGES] = {tally_selection(old), tally_selection(report->profile)};
    struct view view = {.report = report,
                        .sides = {{.profile = old, .selected = selected[OLD]},
                                  {.profile = report->profile, .selected = selected[NEW]}}};
    int status = report_changes(&view, &notes);
    free(selected[OLD]);
    free(selected[NEW]);
    string_set_fini(&notes);
    return status;
}
