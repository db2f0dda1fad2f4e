#include "reporter/export/export.h"
#include "reporter/gnu/driver.h"
#include "reporter/input/input.h"
#include "reporter/input/search.h"
#include "reporter/load/load.h"
#include "reporter/model/near_names.h"
#include "reporter/run/run.h"
#include "reporter/summary/summary.h"
#include "reporter/util/diag.h"
#include "reporter/util/text.h"
#include "reporter/view/view.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct output {
    int (*view)(const struct report *report);
    unsigned flags; /* load_flags */
};

static const struct output outputs[] = {
    [FORMAT_TEXT] = {view_text, 0},
    [FORMAT_JSON] = {export_json, 0},
    [FORMAT_CSV] = {export_csv, LOAD_LINES},
    [FORMAT_FOLDED] = {export_folded, 0},
    [FORMAT_SVG] = {export_svg, 0},
    [FORMAT_HTML] = {export_html, LOAD_LINES | LOAD_THREADS | LOAD_PROCESSES | LOAD_TIMELINE},
    [FORMAT_DOT] = {export_dot, 0},
    [FORMAT_CALLGRIND] = {export_callgrind, LOAD_LINES},
    [FORMAT_PPROF] = {export_pprof, LOAD_LINES},
    [FORMAT_SPEEDSCOPE] = {export_speedscope, LOAD_LINES | LOAD_TIMELINE},
    [FORMAT_FIREFOX] = {export_firefox, LOAD_LINES | LOAD_THREADS | LOAD_TIMELINE},
};

static bool load_old(struct profile *old, const struct report *report)
{
    const struct options *options = report->options;
    /* Lines bring the inlined functions with them, so both sides must agree on them.  */
    unsigned flags = (report->profile->by_lines ? LOAD_LINES : 0U) |
                     (options->per_thread ? LOAD_THREADS : 0U) |
                     (options->per_process ? LOAD_PROCESSES : 0U);
    const char *executable = options->diff_exe ? options->diff_exe : report->profile->executable;
    if (!profile_load(old, executable, &options->diff, options, flags))
        return options->diff_exe
                   ? false
                   : diag_fail("if the old profile is another build's, name that with --diff-exe");
    return old->clock == report->profile->clock ||
           diag_fail("%s: holds %s, which cannot be compared with %s", options->diff.items[0],
                     profile_clock_name(old), profile_clock_name(report->profile));
}

static int compare_with_old(const struct report *report)
{
    struct profile old;
    int status = load_old(&old, report) ? view_diff(report, &old) : EXIT_FAILURE;
    profile_fini(&old);
    return status;
}

static bool has_output_file(const struct options *options)
{
    return options->output && strcmp(options->output, "-") != 0;
}

static bool wants_summary(const struct options *options)
{
    return options->summary || (!options_rule_out_summary(options) && !options->threads.count &&
                                !has_output_file(options) && isatty(STDOUT_FILENO));
}

static struct output choose_output(const struct options *options)
{
    if (wants_summary(options))
        return (struct output){summary_print, summary_load_flags(options)};
    struct output output = outputs[options->format];
    if (options->timeline)
        output = (struct output){view_timeline, LOAD_TIMELINE};
    if (options->scaling)
        output = (struct output){view_scaling, LOAD_LINES | LOAD_THREADS | LOAD_TIMELINE};
    if (options->locks)
        output = (struct output){view_locks, LOAD_LINES};
    if (options->imbalance)
        output = (struct output){view_imbalance, LOAD_LINES | LOAD_PEERS};
    if (options->diff.count)
        output = (struct output){compare_with_old, 0};
    if (options->lines || options->annotated.asked || options->counts.asked ||
        options->inline_file_names || options->by > BY_OBJECT)
        output.flags |= LOAD_LINES;
    if (options->per_thread)
        output.flags |= LOAD_THREADS;
    if (options->per_process || options->by == BY_PROGRAM)
        output.flags |= LOAD_PROCESSES;
    /* Whoever asks about one function or line wants all of its time.  */
    if (output.view == view_text && !(output.flags & ~(unsigned)LOAD_LINES) && !options->idle &&
        !options->callers.count && !options->annotated.asked)
        output.flags |= LOAD_IDLE_APART;
    if (output.view == export_html && !options->idle)
        output.flags |= LOAD_IDLE_APART;
    return output;
}

static FILE *open_output(const struct options *options)
{
    FILE *out = has_output_file(options) ? fopen(options->output, "w") : stdout;
    if (!out)
        diag("%s: %s", options->output, strerror(errno));
    return out;
}

static bool close_output(const struct options *options, FILE *out)
{
    bool failed = ferror(out);
    if (fclose(out) == 0 && !failed)
        return true;
    return diag_fail("%s: %s; the report is not whole",
                     out == stdout ? "standard output" : options->output, strerror(errno));
}

static void suggest_children(const struct profile *profile, size_t count)
{
    char *program = text_shell_path(profile->executable), *stem = text_shell_path(profile->path);
    diag("%s: hardly any CPU time; if the numbered profiles beside it (%zu) are from its "
         "children, type: " PROGRAM_NAME " %s %s*",
         profile->path, count, program, stem);
    free(program);
    free(stem);
}

/* What the profile lacks that the user may have counted on.  */
static void mention_gaps(const struct options *options, const struct profile *profile)
{
    const char *path = profile->path;
    if (!profile->has_calls && !profile->is_stretch && !options->threads.count)
        diag("%s: no calls were counted; for counts, compile with -pg or -finstrument-functions",
             path);
    /* A script that only starts the real program may still meet a tick or two.  */
    const double script_seconds = 0.1;
    size_t children = profile->whole.cost.running < script_seconds ? input_count_children(path) : 0;
    if (children && profile->process_count == 1 && !profile->processes->origin.run)
        suggest_children(profile, children);
    else if (!profile->whole.cost.samples && profile->is_stretch)
        diag("%s: no samples in this stretch; --timeline shows when the program ran", path);
    else if (!profile->whole.cost.samples)
        diag("%s: no samples, so no function has time; give the program more work%s", path,
             profile->clock == COMPANION_CLOCK_WALL
                 ? ""
                 : ", or set MCOUNTMT_CLOCK=wall if it mostly waits");
    if (!profile->has_lines && (options->lines || options->annotated.asked ||
                                options->by == BY_FILE || options->by == BY_LINE))
        diag("%s: no line numbers; compile with -g", profile->executable);
    if (!profile->has_stacks && (options->tree || (options->per_thread && !profile->thread_count)))
        diag("%s: a profile without its companion has no %s; link with -lmcountmt", path,
             options->tree ? "stacks" : "threads");
    if (options_filter_stacks(options))
        diag("filters take functions out of the stacks with their self time, so the callers that "
             "remain show less than their total time");
    const char *ignored = options_partly_ignored(options);
    if (ignored)
        diag("%s", ignored);
    size_t position = 0;
    for (const char *spec; (spec = symspecs_next_unmatched(options->specs, &position));) {
        char *near = near_names(profile, spec);
        diag("%s: matches no function, and is ignored%s", spec, near ? near : "");
        free(near);
    }
}

static void tell_all(const struct string_set *notes)
{
    for (size_t i = 0; i < notes->count; i++)
        diag("%s", notes->items[i]);
}

static void tell_notes(const struct options *options, const struct profile *profile)
{
    tell_all(&profile->notes);
    mention_gaps(options, profile);
}

static struct report make_report(const struct options *options, const struct profile *profile,
                                 FILE *out)
{
    struct report report = {options, profile, out, .parts = &profile->whole, .part_count = 1};
    const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
    report.terminal = isatty(fileno(out));
    report.colour = report.terminal && !(no_colour && *no_colour) &&
                    !(terminal && strcmp(terminal, "dumb") == 0);
    if (options->per_thread && profile->thread_count) {
        report.parts = profile->threads;
        report.part_count = profile->thread_count;
    } else if (options->per_process) {
        report.parts = profile->processes;
        report.part_count = profile->process_count;
    }
    return report;
}

/* As in gprof, -i and -s stand in for the report unless one is asked for too.  */
static bool wants_report(const struct options *options)
{
    return !(options->file_info || options->sum) || options_select_output(options) ||
           options->format != FORMAT_TEXT || options->per_thread || options->per_process ||
           options->timeline || options->scaling || options->locks || options->imbalance ||
           options->diff.count;
}

/* Print all that was asked for.  PROFILE is NULL if none of it needs the model.  */
static int print(const struct options *options, const struct profile *profile)
{
    FILE *out = open_output(options);
    if (!out)
        return EXIT_FAILURE;
    int status = options->file_info && !gnu_file_info(options, out) ? EXIT_FAILURE : EXIT_SUCCESS;
    if (!status && wants_report(options) && profile) {
        struct report report = make_report(options, profile, out);
        status = choose_output(options).view(&report);
    } else if (!status && wants_report(options) && !gnu_report(options, out)) {
        status = EXIT_FAILURE;
    }
    return close_output(options, out) ? status : EXIT_FAILURE;
}

/* --gnu, -s and -i keep gprof's default, which is gmon.out alone.  */
static bool wants_newest_run(const struct options *options)
{
    return !options->names_profiles && !options->command && !options->gnu && !options->sum &&
           !options->file_info;
}

static int load_and_print(const struct options *options)
{
    struct profile profile;
    int status = EXIT_FAILURE;
    unsigned flags = choose_output(options).flags;
    /* Messages come last, where a long report cannot scroll them away.  The summary prints them
       itself, since it must leave room for them.  */
    bool holds = wants_summary(options);
    if (holds)
        diag_hold();
    if (wants_newest_run(options)
            ? profile_load_newest(&profile, options, flags)
            : profile_load(&profile, options->executable, &options->profiles, options, flags)) {
        if (holds)
            tell_notes(options, &profile);
        status = print(options, &profile);
        if (!holds)
            tell_notes(options, &profile);
    }
    profile_fini(&profile);
    return status;
}

static int report(const struct options *options)
{
    if (wants_newest_run(options))
        return load_and_print(options);
    /* A missing executable is the likelier mistake, and has a message of its own.  */
    for (size_t i = 0; i < options->profiles.count && access(options->executable, F_OK) == 0; i++)
        if (!input_exists(options->profiles.items[i], options->executable))
            return EXIT_FAILURE;
    /* Loading keeps the profile of another build, or of another clock, out of a sum.  */
    bool loads = !options->gnu && (wants_report(options) || options->sum);
    int status = loads ? load_and_print(options) : print(options, NULL);
    return status || !options->sum || gnu_write_sum(options) ? status : EXIT_FAILURE;
}

/* Where the report is about to go, if that is a file that keeps what is written; else -1.  */
static off_t report_position(const struct options *options)
{
    struct stat status;
    bool to_file =
        !has_output_file(options) && fstat(STDOUT_FILENO, &status) == 0 && S_ISREG(status.st_mode);
    return to_file ? status.st_size : -1;
}

static int run_and_report(struct options *options)
{
    for (size_t i = 0; i < options->diff.count; i++)
        if (!run_spares(options->diff.items[i]))
            return EXIT_FAILURE;
    struct run_result run;
    int status = EXIT_FAILURE;
    if (options_want_wall_clock(options) && setenv("MCOUNTMT_CLOCK", "wall", true) != 0)
        out_of_memory();
    off_t position = report_position(options);
    bool ran = run_result_init(&run, options->command), holds = ran && wants_summary(options);
    if (holds) {
        diag_hold();
        tell_all(&run.notes);
    }
    if (ran) {
        bool shares_file = report_position(options) != position;
        options->executable = run.executable;
        options->profiles.items[0] = run.profile;
        status = report(options);
        if (shares_file)
            diag("standard output: holds the program's output and then the report; to keep them "
                 "apart, use --output=FILE");
    }
    if (!holds)
        tell_all(&run.notes);
    run_result_fini(&run);
    return status;
}

int main(int argc, char **argv)
{
    struct options options;
    enum options_result parsed = options_init(&options, argc, argv);
    int status = EXIT_FAILURE;
    if (parsed == OPTIONS_DONE && close_output(&options, stdout))
        status = EXIT_SUCCESS;
    else if (parsed == OPTIONS_READY && has_output_file(&options) &&
             input_is_precious(options.output))
        diag("%s: a program or profile, which the report would destroy; choose another --output",
             options.output);
    else if (parsed == OPTIONS_READY)
        status = options.command ? run_and_report(&options) : report(&options);
    diag_release();
    options_fini(&options);
    return status;
}
