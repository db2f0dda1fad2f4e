/* The commands to type next.  Each reads the same profile in the same way as this one did.  */
#include "reporter/summary/sections.h"

#include "reporter/analysis/scaling.h"
#include "reporter/util/cxx_name.h"
#include "reporter/util/text.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_COMMANDS = 4,
    PURPOSE_COLUMNS = 30,
    SPEC_COLUMNS = 40
};

struct commands {
    struct {
        const char *purpose;
        char *option;
    } items[MOST_COMMANDS];
    size_t count;
};

/* Add a blank, PREFIX and WORD to *TEXT, and free WORD.  */
static void append(char **text, const char *prefix, char *word)
{
    char *longer = xformat("%s %s%s", *text, prefix, word);
    free(*text);
    free(word);
    *text = longer;
}

/* Whether the option called NAME changes what is read, and not just what is shown.  */
static bool shapes_profile(const char *name)
{
    static const char *const names[] = {"demangle",
                                        "directory-path",
                                        "external-symbol-table",
                                        "file-format",
                                        "fold-clones",
                                        "from",
                                        "idle",
                                        "ignore-non-functions",
                                        "inline",
                                        "no-demangle",
                                        "no-inline",
                                        "no-static",
                                        "prefix-map",
                                        "sysroot",
                                        "thread",
                                        "to"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

/* PATH as a word of a command, less the current directory; to be freed.  */
static char *path_word(const char *path)
{
    char *here = getcwd(NULL, 0);
    size_t length = here ? strlen(here) : 0;
    bool is_below = length && strncmp(path, here, length) == 0 && path[length] == '/' &&
                    path[length + 1] && path[length + 1] != '/';
    free(here);
    return text_shell_path(is_below ? path + length + 1 : path);
}

static bool can_be_read_again(const char *path)
{
    struct stat status;
    return strcmp(path, "-") != 0 && strcmp(path, "/dev/stdin") != 0 &&
           fnmatch("/*/fd/[0-9]*", path, 0) != 0 && stat(path, &status) == 0 &&
           (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode));
}

/* What follows the new option in every command, to be freed; NULL if the profile was a pipe, or if
   there are too many to name.  */
static char *common_words(const struct options *options)
{
    char *words = xstrdup("");
    for (size_t i = 0; i < options->given_count; i++) {
        const struct given_option *given = &options->given[i];
        if (!shapes_profile(given->name))
            continue;
        char *option = xformat("--%s%s", given->name, given->argument ? "=" : "");
        append(&words, option, given->argument ? text_shell_word(given->argument) : xstrdup(""));
        free(option);
    }
    if (options->names_executable || options->command)
        append(&words, "", path_word(options->executable));
    for (size_t i = 0; (options->names_profiles || options->command) && i < options->profiles.count;
         i++) {
        if (!can_be_read_again(options->profiles.items[i]) || strlen(words) > SCREEN_COLUMNS) {
            free(words);
            return NULL;
        }
        append(&words, "", path_word(options->profiles.items[i]));
    }
    return words;
}

/* Whether TEXT can be copied from one line of COLUMNS, just as it is.  */
static bool can_be_typed(const char *text, int columns)
{
    char *fitted = columns_fit(text, columns);
    bool same = strcmp(fitted, text) == 0;
    free(fitted);
    return same;
}

/* --callers with a short symspec for FUNCTION, to be freed; NULL if there is none.  */
static char *callers_option(const struct profile *profile, uint32_t function)
{
    const struct function *it = &profile->functions[function];
    char *spec = NULL, *name = summary_first_name(it), *bare = cxx_name_bare(name);
    if (can_be_typed(bare, SPEC_COLUMNS) && cxx_name_matches(bare, name))
        spec = xstrdup(bare);
    else if (can_be_typed(name, SPEC_COLUMNS))
        spec = xstrdup(name);
    else if (it->file && it->line && !strchr(text_base_name(it->file), ':'))
        spec = xformat("%s:%" PRIu32, text_base_name(it->file), it->line);
    char *word = spec && can_be_typed(spec, SPEC_COLUMNS) ? text_shell_word(spec) : NULL;
    char *option = word ? xformat("--callers=%s", word) : NULL;
    free(word);
    free(spec);
    free(bare);
    free(name);
    return option;
}

/* OPTION is to be freed, and may be NULL.  */
static void offer(struct commands *commands, const char *purpose, char *option)
{
    if (option) {
        commands->items[commands->count].purpose = purpose;
        commands->items[commands->count++].option = option;
    }
}

static void choose(struct commands *commands, const struct summary *summary)
{
    const struct profile *profile = summary->profile;
    const struct options *options = profile->options;
    bool has_peers = profile->whole.thread_count > 1 && !options->threads.count;
    if (summary->loses_to_lock && profile->sees_locks)
        offer(commands, "who holds the locks", xstrdup("--locks"));
    else if (has_peers && !scaling_obstacle(profile))
        offer(commands, "why CPUs were idle",
              options->cpus ? xformat("--scaling --cpus=%" PRIu64, options->cpus)
                            : xstrdup("--scaling"));
    else if (has_peers)
        offer(commands, "how evenly work is shared", xstrdup("--imbalance"));
    if (summary->has_source)
        offer(commands, "the source around those lines", xstrdup("-A"));
    if (summary->culprit && profile->has_stacks)
        offer(commands, "who calls the function", callers_option(profile, summary->culprit));
    offer(commands, "gprof's whole report", xstrdup("-p -q"));
}

/* Add the commands in full, with their purposes where there is room.  False if one is too long.  */
static bool add_whole(struct summary *summary, const struct commands *commands, const char *words)
{
    struct screen *screen = &summary->screen;
    char *program = text_shell_path(summary->report->options->arguments.items[0]);
    char *lines[MOST_COMMANDS];
    bool fit = true, fit_beside = true;
    for (size_t i = 0; i < commands->count; i++) {
        lines[i] = xformat("%s %s%s", program, commands->items[i].option, words);
        fit &= can_be_typed(lines[i], screen->width - 2);
        fit_beside &= can_be_typed(lines[i], screen->width - 4 - PURPOSE_COLUMNS);
    }
    if (fit)
        screen_add_heading(screen, "Next");
    for (size_t i = 0; i < commands->count; i++) {
        if (fit_beside) {
            screen_add(screen, STYLE_PLAIN, 0, "  %-*s  %s", PURPOSE_COLUMNS,
                       commands->items[i].purpose, lines[i]);
        } else if (fit) {
            screen_add(screen, STYLE_FAINT, 1, "  # %s", commands->items[i].purpose);
            screen_add(screen, STYLE_PLAIN, 0, "  %s", lines[i]);
        }
        free(lines[i]);
    }
    free(program);
    return fit;
}

void summary_add_next(struct summary *summary)
{
    const struct options *options = summary->report->options;
    struct commands commands = {0};
    choose(&commands, summary);
    char *words = common_words(options);
    bool added = words && add_whole(summary, &commands, words);
    if (!added)
        screen_add_heading(&summary->screen, options->summary
                                                 ? "Next, in place of --summary"
                                                 : "Next, add to the options of this command");
    for (size_t i = 0; i < commands.count; i++) {
        if (!added)
            screen_add(&summary->screen, STYLE_PLAIN, 0, "  %-*s  %s", PURPOSE_COLUMNS,
                       commands.items[i].purpose, commands.items[i].option);
        free(commands.items[i].option);
    }
    free(words);
}
