/* Parses the command line.  option_rules.c says what the options mean together.  */
#include "reporter/options/options.h"

#include "reporter/options/option_table.h"
#include "reporter/util/diag.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum {
    OPERAND = 1,        /* what getopt_long returns for a word that is no option */
    FIRST_NAMED = 0x100 /* and for the long name of the table's first entry */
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

static bool check_command(const struct parser *parser)
{
    char **command = parser->options->command;
    return !command || (command[0] && !parser->operands.count) ||
           diag_fail("--run: the program comes last: " PROGRAM_NAME " --run -- PROGRAM ARGS");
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
    if (result == OPTIONS_READY && !(check_command(&parser) && options_check(options)))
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
