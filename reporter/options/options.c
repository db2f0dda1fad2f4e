#include "reporter/options/options.h"

#include "reporter/options/option_table.h"
#include "reporter/util/diag.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum {
    OPERAND = 1,         /* what getopt_long returns for a word that is no option */
    FIRST_NAMED = 0x100, /* and for the long name of the table's first entry */
    MOST_CPUS = 10000000,
    WIDEST_INDEX = 10000
};

struct parser {
    struct options *options;
    struct words operands;
    bool run;
    /* The option at hand.  */
    const struct option_entry *entry;
    char *spelling;
};

static void add_word(struct words *words, const char *word)
{
    *APPEND(words->items, words->count) = word;
}

static bool parse_number(const struct parser *parser, const char *text, uint64_t *number)
{
    char *end;
    errno = 0;
    *number = strtoull(text, &end, 10);
    return (isdigit((unsigned char)*text) && !*end && !errno) ||
           diag_fail("%s: '%s' is not a whole number", parser->spelling, text);
}

static bool parse_percent(const struct parser *parser, const char *text, double *percent)
{
    char *end;
    errno = 0;
    *percent = strtod(text, &end);
    bool numeric = (isdigit((unsigned char)*text) || *text == '.') && end != text && !errno;
    return (numeric && (!*end || strcmp(end, "%") == 0)) ||
           diag_fail("%s: '%s' is not a percentage, such as 0.5", parser->spelling, text);
}

static bool parse_moment(const struct parser *parser, const char *text, struct moment *moment)
{
    char *end;
    errno = 0;
    *moment = (struct moment){true, strtod(text, &end)};
    const char *digits = text + (*text == '-');
    bool numeric = (isdigit((unsigned char)*digits) || *digits == '.') && end != text && !errno;
    return (numeric && (!*end || strcmp(end, "s") == 0)) ||
           diag_fail(
               "%s: '%s' is not a number of seconds, such as 1.5, or -5 to count from the end",
               parser->spelling, text);
}

/* The position of TEXT among CHOICES, which are separated by ", "; -1 after a message.  */
static int parse_choice(const struct parser *parser, const char *text, const char *choices)
{
    int position = 0;
    for (const char *at = choices; *at; position++) {
        size_t length = strcspn(at, ",");
        if (length == strlen(text) && strncmp(at, text, length) == 0)
            return position;
        at += length + strspn(at + length, ", ");
    }
    diag("%s: '%s' is none of %s", parser->spelling, text, choices);
    return -1;
}

static bool apply_choice(const struct parser *parser, const char *text)
{
    struct options *options = parser->options;
    int choice;
    if (parser->entry->action == ACTION_FORMAT) {
        choice = parse_choice(parser, text,
                              "text, json, csv, folded, svg, html, dot, callgrind, pprof, "
                              "speedscope, firefox");
        options->format = (enum format)(FORMAT_TEXT + choice);
    } else if (parser->entry->action == ACTION_GROUPING) {
        choice = parse_choice(parser, text, "program, object, file, function, line");
        options->by = (enum grouping)(BY_PROGRAM + choice);
    } else if (parser->entry->action == ACTION_INLINING) {
        choice = parse_choice(parser, text ? text : "none", "user, all, none");
        options->inlining = (enum inlining)(INLINE_USER + choice);
    } else {
        choice = parse_choice(parser, text ? text : "auto",
                              "none, auto, gnu-v3, java, gnat, dlang, rust");
        options->no_demangle = choice == 0;
    }
    return choice >= 0;
}

static bool apply(struct parser *parser, const char *text)
{
    const struct option_entry *entry = parser->entry;
    void *member = (char *)parser->options + entry->member;
    switch (entry->action) {
    case ACTION_FLAG:
        *(bool *)member = true;
        return true;
    case ACTION_TEXT:
        *(const char **)member = text;
        return true;
    case ACTION_WORDS:
        add_word(member, text);
        return true;
    case ACTION_NUMBER:
        return parse_number(parser, text, member);
    case ACTION_PERCENT:
        return parse_percent(parser, text, member);
    case ACTION_MOMENT:
        return parse_moment(parser, text, member);
    case ACTION_ASK:
    case ACTION_REFUSE: {
        bool asked = text || entry->action == ACTION_ASK;
        *(struct listing *)member = (struct listing){asked, !asked};
        if (text)
            symspecs_add_option(parser->options->specs, entry->letter, text);
        return true;
    }
    case ACTION_SYMSPEC:
        symspecs_add_option(parser->options->specs, entry->letter, text);
        return true;
    case ACTION_RUN:
        parser->run = true;
        return true;
    case ACTION_NOTHING:
        diag("%s is accepted, but does nothing", parser->spelling);
        return true;
    default:
        return apply_choice(parser, text);
    }
}

/* The table as getopt_long wants it.  */
struct grammar {
    char *letters;
    struct option *names;
};

static struct grammar grammar_new(void)
{
    struct grammar grammar = {xcalloc(option_count + 1, sizeof "x::"),
                              xcalloc(option_count + 1, sizeof *grammar.names)};
    /* Operands come in their place, and a missing argument is told from an unknown option.  */
    char *letters = stpcpy(grammar.letters, "-:");
    struct option *name = grammar.names;
    for (size_t i = 0; i < option_count; i++) {
        const struct option_entry *entry = &option_table[i];
        int colons = entry->argument ? 1 + (entry->argument[0] == '[') : 0;
        if (entry->letter)
            letters += sprintf(letters, "%c%.*s", entry->letter, colons, "::");
        if (entry->name)
            *name++ = (struct option){entry->name, colons, NULL, FIRST_NAMED + (int)i};
    }
    return grammar;
}

/* Make the option that getopt_long calls CODE the one at hand, if there is such.  */
static bool take_up(struct parser *parser, int code)
{
    parser->entry = code >= FIRST_NAMED ? &option_table[code - FIRST_NAMED] : NULL;
    for (size_t i = 0; code && i < option_count; i++)
        if (option_table[i].letter == code)
            parser->entry = &option_table[i];
    free(parser->spelling);
    parser->spelling =
        code >= FIRST_NAMED ? xformat("--%s", parser->entry->name) : xformat("-%c", code);
    return parser->entry != NULL;
}

static void complain(struct parser *parser, int code, const char *word)
{
    if (!take_up(parser, optopt))
        diag("%s: unknown or ambiguous option; see " PROGRAM_NAME " --help",
             optopt ? parser->spelling : word);
    else if (code == ':')
        diag("%s: needs an argument, %s", parser->spelling, parser->entry->argument);
    else
        diag("%s: takes no argument", parser->spelling);
}

static enum options_result parse(struct parser *parser, const struct grammar *grammar)
{
    char **words = parser->options->arguments.items;
    int count = (int)parser->options->arguments.count;
    opterr = 0;
    /* Not every libc clears optarg for an option that has no argument.  */
    for (int code; (code = getopt_long(count, words, grammar->letters, grammar->names, NULL)) > 0;
         optarg = NULL) {
        if (code == OPERAND && parser->run) {
            optind--;
            break;
        }
        if (code == OPERAND) {
            add_word(&parser->operands, optarg);
        } else if (!take_up(parser, code)) {
            complain(parser, code, words[optind - 1]);
            return OPTIONS_BAD;
        } else if (parser->entry->action == ACTION_HELP) {
            option_table_help(stdout);
            return OPTIONS_DONE;
        } else if (parser->entry->action == ACTION_VERSION) {
            puts(PROGRAM_NAME " (mcountmt) " PACKAGE_VERSION);
            return OPTIONS_DONE;
        } else if (!apply(parser, optarg)) {
            return OPTIONS_BAD;
        } else if (parser->entry->name) {
            *APPEND(parser->options->given, parser->options->given_count) =
                (struct given_option){parser->entry->name, optarg};
        }
    }
    if (parser->run)
        parser->options->command = words + optind;
    else
        while (optind < count)
            add_word(&parser->operands, words[optind++]);
    return OPTIONS_READY;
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
 * NULL.  */
static const char *own_report(const struct options *options, size_t skipped)
{
    const struct {
        bool given;
        const char *name;
    } reports[] = {
        {options->timeline, "--timeline"},   {options->scaling, "--scaling"},
        {options->locks, "--locks"},         {options->imbalance, "--imbalance"},
        {options->diff.count > 0, "--diff"},
    };
    for (size_t i = 0; i < COUNT_OF(reports); i++)
        if (reports[i].given && skipped-- == 0)
            return reports[i].name;
    return NULL;
}

/* An option that GNU gprof's rules leave no room for, or NULL.  */
static const char *beyond_gnu(const struct options *options)
{
    const struct {
        bool given;
        const char *name;
    } others[] = {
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
    };
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (others[i].given)
            return others[i].name;
    return text_section(options);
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

static bool check_combinations(const struct parser *parser)
{
    const struct options *options = parser->options;
    if (options->command && (!options->command[0] || parser->operands.count))
        return diag_fail("--run: the program comes last: " PROGRAM_NAME " --run -- PROGRAM ARGS");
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

static void complete(struct options *options, const struct words *operands)
{
    options->executable = operands->count ? operands->items[0] : "a.out";
    for (size_t i = 1; i < operands->count; i++)
        add_word(&options->profiles, operands->items[i]);
    options->names_executable = operands->count > 0;
    options->names_profiles = operands->count > 1;
    if (!options->profiles.count)
        add_word(&options->profiles, DEFAULT_PROFILE);
    options->one_by_one = options->per_thread;
    options->per_thread |= options->threads.count > 0;
    for (size_t i = 0; i < options->callers.count; i++)
        options->specs->need_lines |= symspec_needs_lines(options->callers.items[i]);
    options->specs->strict = options->gnu;
}

enum options_result options_init(struct options *options, int argc, char **argv)
{
    *options = (struct options){.specs = xcalloc(1, sizeof *options->specs),
                                .table_length = 10,
                                .min_count = 1,
                                .width = 80,
                                .file_format = "auto",
                                .diff_threshold = -1,
                                .diff_calls = -1,
                                .threshold = -1};
    if (!arguments_init(&options->arguments, argc, argv))
        return OPTIONS_BAD;

    struct grammar grammar = grammar_new();
    struct parser parser = {.options = options};
    enum options_result result = parse(&parser, &grammar);
    complete(options, &parser.operands);
    if (result == OPTIONS_READY &&
        !(check_values(options) && check_stretch(options) && check_combinations(&parser)))
        result = OPTIONS_BAD;
    free(grammar.letters);
    free(grammar.names);
    free(parser.spelling);
    free(parser.operands.items);
    return result;
}

void options_fini(struct options *options)
{
    symspecs_fini(options->specs);
    free(options->specs);
    free(options->profiles.items);
    free(options->given);
    for (size_t i = 0; i < option_count; i++)
        if (option_table[i].action == ACTION_WORDS)
            free(((struct words *)((char *)options + option_table[i].member))->items);
    arguments_fini(&options->arguments);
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
    const struct {
        bool given;
        const char *name;
    } others[] = {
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
    };
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (others[i].given)
            return others[i].name;
    return text_section(options) ? text_section(options) : own_report(options, 0);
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

const char *options_idle(const struct options *options)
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
