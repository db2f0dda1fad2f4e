/* What the options mean together: which may be combined, and what output they ask for.  */
#include "reporter/options/options.h"
#include "reporter/util/diag.h"

#include <string.h>

enum {
    MOST_CPUS = 10000000,
    WIDEST_INDEX = 10000
};

struct named_option {
    bool given;
    const char *name;
};

/* Of COUNT OPTIONS, the name of the one that is given after the first SKIPPED; or NULL.  */
static const char *find_given(const struct named_option *options, size_t count, size_t skipped)
{
    for (size_t i = 0; i < count; i++)
        if (options[i].given && skipped-- == 0)
            return options[i].name;
    return NULL;
}

/* An option that asks for one of our own sections of the text report, or NULL.  */
static const char *text_section(const struct options *options)
{
    if (options->tree)
        return "--tree";
    if (options->callers.count)
        return "--callers";
    if (options->by)
        return "--by";
    return options->annotated.asked ? "-A" : NULL;
}

/* Of the options given that ask for a report of their own, the one after the first SKIPPED; or
   NULL.  */
static const char *own_report(const struct options *options, size_t skipped)
{
    const struct named_option reports[] = {
        {options->timeline, "--timeline"},   {options->scaling, "--scaling"},
        {options->locks, "--locks"},         {options->imbalance, "--imbalance"},
        {options->diff.count > 0, "--diff"},
    };
    return find_given(reports, COUNT_OF(reports), skipped);
}

/* An option that GNU gprof's rules leave no room for, or NULL.  */
static const char *beyond_gnu(const struct options *options)
{
    const struct named_option others[] = {
        {options->lines, "-l"},
        {options->format != FORMAT_TEXT, "--format"},
        {options->threads.count > 0, "--thread"},
        {options->per_thread, "--per-thread"},
        {options->per_process, "--per-process"},
        {options->imbalance, "--imbalance"},
        {options->scaling, "--scaling"},
        {options->locks, "--locks"},
        {options->diff.count > 0, "--diff"},
        {options->top > 0, "--top"},
        {options->threshold >= 0, "--threshold"},
        {options->fold_clones, "--fold-clones"},
        {options_need_timeline(options) != NULL, options_need_timeline(options)},
        {text_section(options) != NULL, text_section(options)},
    };
    return find_given(others, COUNT_OF(others), 0);
}

static bool check_values(const struct options *options)
{
    if (options->file_format[0] == 'p')
        return diag_fail("-O: the layout of prof's mon.out cannot be read");
    if (!options->file_format[0] || !strchr("amb4", options->file_format[0]))
        return diag_fail("-O: '%s' is none of auto, magic, bsd, 4.4bsd", options->file_format);
    if (options->width > WIDEST_INDEX)
        return diag_fail("-w: the greatest width is %d", WIDEST_INDEX);
    for (size_t i = 0; i < options->given_count; i++)
        if (strcmp(options->given[i].name, "cpus") == 0 &&
            (!options->cpus || options->cpus > MOST_CPUS))
            return diag_fail("--cpus: the number must be from 1 to %d", MOST_CPUS);
    if (options->threshold > 100)
        return diag_fail("--threshold: nothing costs more than 100%%");
    for (size_t i = 0; i < options->prefix_maps.count; i++)
        if (!strchr(options->prefix_maps.items[i], '='))
            return diag_fail("--prefix-map: '%s' is not OLD=NEW", options->prefix_maps.items[i]);
    return true;
}

static bool check_stretch(const struct options *options)
{
    struct moment from = options->from, to = options->to;
    if (!from.given && !to.given)
        return true;
    if (from.given && to.given && (from.seconds < 0) == (to.seconds < 0) &&
        from.seconds >= to.seconds)
        return diag_fail("--from must be earlier than --to");
    const char *whole = options->sum               ? "-s"
                        : options->file_info       ? "-i"
                        : options->counts.asked    ? "-C"
                        : options->diff_calls >= 0 ? "--diff-calls"
                                                   : NULL;
    return !whole || diag_fail("%s is about calls or whole files, which have no times, and cannot "
                               "be used with --from or --to",
                               whole);
}

static bool check_combinations(const struct options *options)
{
    if (options->gnu && beyond_gnu(options))
        return diag_fail("--gnu cannot be used with %s; leave one out", beyond_gnu(options));
    if (options->summary && options_rule_out_summary(options))
        return diag_fail("--summary cannot be used with %s; leave one out",
                         options_rule_out_summary(options));
    if (options->function_ordering && options->file_ordering)
        return diag_fail("-r cannot be used with -R; leave one out");
    const char *report = own_report(options, 0);
    if (own_report(options, 1))
        return diag_fail("%s cannot be used with %s; leave one out", report,
                         own_report(options, 1));
    if (report && options->format != FORMAT_TEXT && options->format != FORMAT_JSON &&
        options->format != FORMAT_CSV)
        return diag_fail("%s: --format must be text, json or csv", report);
    if (options->file_info && options->format != FORMAT_TEXT)
        return diag_fail("-i prints text, and cannot be used with --format");
    if (!options->diff.count && (options->diff_exe || options->diff_threshold >= 0))
        return diag_fail("%s needs --diff=OLD_PROFILE",
                         options->diff_exe ? "--diff-exe" : "--diff-threshold");
    if (options->cpus && !options->scaling && !options->summary && options->format != FORMAT_HTML)
        return diag_fail("--cpus needs --scaling, --summary or --format=html");
    if (!options->diff.count && options->diff_calls >= 0)
        return diag_fail("--diff-calls needs --diff=OLD_PROFILE");
    if (text_section(options) && (options->format || report))
        return diag_fail("%s is a section of the plain text report, and cannot be used with %s",
                         text_section(options), report ? report : "--format");
    return true;
}

bool options_check(const struct options *options)
{
    return check_values(options) && check_stretch(options) && check_combinations(options);
}

bool options_select_output(const struct options *options)
{
    return options->flat.asked || options->graph.asked || options->counts.asked ||
           options->function_ordering || options->file_ordering || text_section(options);
}

bool options_want_wall_clock(const struct options *options)
{
    return options->scaling || options->locks;
}

const char *options_need_timeline(const struct options *options)
{
    if (options->timeline)
        return "--timeline";
    if (options->format == FORMAT_FIREFOX)
        return "--format=firefox";
    return options->from.given ? "--from" : options->to.given ? "--to" : NULL;
}

const char *options_rule_out_summary(const struct options *options)
{
    const struct named_option others[] = {
        {options->flat.asked || options->flat.refused, "-p or -P"},
        {options->graph.asked || options->graph.refused, "-q or -Q"},
        {options->counts.asked, "-C"},
        {options->function_ordering || options->file_ordering, "-r or -R"},
        {options->specs->count > 0, "a symspec"},
        {options->lines, "-l"},
        {options->unused, "-z"},
        {options->traditional, "-T"},
        {options->sum, "-s"},
        {options->file_info, "-i"},
        {options->gnu, "--gnu"},
        {options->format != FORMAT_TEXT, "--format"},
        {options->per_thread && !options->threads.count, "--per-thread"},
        {options->per_process, "--per-process"},
        {options->full_names, "--full-names"},
        {options->inline_file_names, "--inline-file-names"},
        {text_section(options) != NULL, text_section(options)},
        {own_report(options, 0) != NULL, own_report(options, 0)},
    };
    return find_given(others, COUNT_OF(others), 0);
}

bool options_choose_rows(const struct options *options)
{
    return options->top || options->threshold >= 0;
}

bool options_have_room(const struct options *options, size_t shown, double seconds, double whole)
{
    return (!options->top || shown < options->top) &&
           (options->threshold <= 0 ||
            (seconds > 0 && 100 * seconds >= options->threshold * whole));
}

static bool has_limit(const struct options *options)
{
    return options->top || options->threshold > 0;
}

bool options_filter_stacks(const struct options *options)
{
    enum format format = options->format;
    return (format == FORMAT_FOLDED || format == FORMAT_SVG || format == FORMAT_HTML ||
            format == FORMAT_PPROF || format == FORMAT_SPEEDSCOPE || format == FORMAT_FIREFOX) &&
           (has_limit(options) || symspecs_have(options->specs, SYMSPEC_FLAT) ||
            symspecs_have(options->specs, SYMSPEC_GRAPH));
}

const char *options_partly_ignored(const struct options *options)
{
    bool stacks = options->tree || options->callers.count;
    if (symspecs_have(options->specs, SYMSPEC_TIME) && (stacks || options->format != FORMAT_TEXT))
        return "-n, -N, -E and -F change times in the text call graph only";
    if (symspecs_have(options->specs, SYMSPEC_ARCS) && stacks)
        return "-k does not apply to --tree and --callers";
    if (has_limit(options) && (options->separate_files || options->counts.asked))
        return "--top and --threshold do not apply to -y and -C";
    return NULL;
}
