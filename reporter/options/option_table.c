#include "reporter/options/option_table.h"

#include "reporter/options/options.h"
#include "reporter/util/diag.h"

#include <stdlib.h>
#include <string.h>

#define GROUP(title)                                                                               \
    {                                                                                              \
        NULL, NULL, title, 0, ACTION_HEADING, 0                                                    \
    }
#define OPTION(letter, name, argument, action, member, help)                                       \
    {                                                                                              \
        name, argument, help, offsetof(struct options, member), ACTION_##action, letter            \
    }

const struct option_entry option_table[] = {
    GROUP("Where is the time?"),
    OPTION(0, "summary", NULL, FLAG, summary, "one screen; the default on a terminal"),
    OPTION('p', "flat-profile", "[SPEC]", ASK, flat, "time and calls of each function"),
    OPTION('q', "graph", "[SPEC]", ASK, graph, "call graph; -p -q is the default in a pipe"),
    OPTION(0, "tree", NULL, FLAG, tree, "stacks, from the top down"),
    OPTION(0, "callers", "FUNCTION", WORDS, callers, "who calls it, and at what cost"),
    OPTION('l', "line", NULL, FLAG, lines, "time of each source line"),
    OPTION('A', "annotated-source", "[SPEC]", ASK, annotated, "source with time and calls"),
    OPTION(0, "by", "KIND", GROUPING, by, "time by program, object, file, function or line"),

    GROUP("When?"),
    OPTION(0, "timeline", NULL, FLAG, timeline, "busy CPUs and leading functions over time"),
    OPTION(0, "from", "SECONDS", MOMENT, from, "report from then on; -5 is 5 s before the end"),
    OPTION(0, "to", "SECONDS", MOMENT, to, "and up to then"),

    GROUP("Who holds the others up?"),
    OPTION(0, "scaling", NULL, FLAG, scaling, "why CPUs were idle, and the lines to blame"),
    OPTION(0, "cpus", "N", NUMBER, cpus, "the CPUs that --scaling accounts for"),
    OPTION(0, "per-thread", NULL, FLAG, per_thread, "a report for each thread"),
    OPTION(0, "thread", "ID|NAME", WORDS, threads, "only this thread or pool; NAME may hold *"),
    OPTION(0, "per-process", NULL, FLAG, per_process,
           "the tree of processes, and a report for each"),
    OPTION(0, "locks", NULL, FLAG, locks, "contended locks, who waited and who held them"),
    OPTION(0, "imbalance", NULL, FLAG, imbalance, "what even balance would save"),

    GROUP("Did my change help?"),
    OPTION(0, "diff", "OLD_PROFILE", WORDS, diff, "changes in time and calls"),
    OPTION(0, "diff-exe", "FILE", TEXT, diff_exe, "the build that wrote the old profile"),
    OPTION(0, "diff-threshold", "PERCENT", PERCENT, diff_threshold, "fail if this much slower"),
    OPTION(0, "diff-calls", "PERCENT", PERCENT, diff_calls, "fail if call counts grow this much"),

    GROUP("Show less, or more"),
    OPTION('b', "brief", NULL, FLAG, brief, "no explanations"),
    OPTION(0, "top", "N", NUMBER, top, "only the N costliest"),
    OPTION(0, "threshold", "PERCENT", PERCENT, threshold, "only what costs at least this"),
    OPTION(0, "inline", "WHICH", INLINING, inlining, "rows for inlined code: user, all or none"),
    OPTION(0, "no-inline", NULL, INLINING, inlining, "the same as --inline=none"),
    OPTION(0, "fold-clones", NULL, FLAG, fold_clones, "merge f.part, f.cold, f._omp_fn... into f"),
    OPTION(0, "idle", NULL, FLAG, idle, "keep idle threads in a wall-clock report"),
    OPTION(0, "full-names", NULL, FLAG, full_names, "whole C++ names, even on a terminal"),

    GROUP("Input and output"),
    OPTION(0, "run", NULL, RUN, command, "run a program, with no relink, and report"),
    OPTION(0, "format", "FORMAT", FORMAT, format,
           "text, json, html, svg, csv, folded, dot,\n"
           "                                 callgrind, pprof, speedscope or firefox"),
    OPTION(0, "output", "FILE", TEXT, output, "write there instead of standard output"),
    OPTION(0, "sysroot", "DIR", TEXT, sysroot, "where another machine's libraries are"),
    OPTION('I', "directory-path", "DIRS", WORDS, directories, "where to look for source"),
    OPTION(0, "prefix-map", "OLD=NEW", WORDS, prefix_maps, "source has moved from OLD to NEW"),
    OPTION('h', "help", NULL, HELP, brief, NULL),
    OPTION('v', "version", NULL, VERSION, brief, NULL),

    GROUP("As in GNU gprof"),
    OPTION(0, "gnu", NULL, FLAG, gnu, "its rules and, with -b, its very output"),
    OPTION('s', "sum", NULL, FLAG, sum, "merge the profiles into gmon.sum"),
    OPTION('P', "no-flat-profile", "[SPEC]", REFUSE, flat, NULL),
    OPTION('Q', "no-graph", "[SPEC]", REFUSE, graph, NULL),
    OPTION('B', NULL, NULL, ASK, graph, NULL),
    OPTION('J', "no-annotated-source", "[SPEC]", REFUSE, annotated, NULL),
    OPTION('C', "exec-counts", "[SPEC]", ASK, counts, NULL),
    OPTION('Z', "no-exec-counts", "[SPEC]", REFUSE, counts, NULL),
    OPTION('n', "time", "SPEC", SYMSPEC, specs, NULL),
    OPTION('N', "no-time", "SPEC", SYMSPEC, specs, NULL),
    OPTION('k', NULL, "FROM/TO", SYMSPEC, specs, NULL),
    OPTION('e', NULL, "NAME", SYMSPEC, specs, NULL),
    OPTION('E', NULL, "NAME", SYMSPEC, specs, NULL),
    OPTION('f', NULL, "NAME", SYMSPEC, specs, NULL),
    OPTION('F', NULL, "NAME", SYMSPEC, specs, NULL),
    OPTION('a', "no-static", NULL, FLAG, no_static, NULL),
    OPTION('D', "ignore-non-functions", NULL, FLAG, functions_only, NULL),
    OPTION('z', "display-unused-functions", NULL, FLAG, unused, NULL),
    OPTION('i', "file-info", NULL, FLAG, file_info, NULL),
    OPTION('L', "print-path", NULL, FLAG, print_path, NULL),
    OPTION(0, "inline-file-names", NULL, FLAG, inline_file_names, NULL),
    OPTION('x', "all-lines", NULL, FLAG, all_lines, NULL),
    OPTION('y', "separate-files", NULL, FLAG, separate_files, NULL),
    OPTION('t', "table-length", "N", NUMBER, table_length, NULL),
    OPTION('m', "min-count", "N", NUMBER, min_count, NULL),
    OPTION('w', "width", "N", NUMBER, width, NULL),
    OPTION('T', "traditional", NULL, FLAG, traditional, NULL),
    OPTION('S', "external-symbol-table", "FILE", TEXT, symbol_file, NULL),
    OPTION('r', "function-ordering", NULL, FLAG, function_ordering, NULL),
    OPTION('R', "file-ordering", "MAP", TEXT, file_ordering, NULL),
    OPTION('O', "file-format", "LAYOUT", TEXT, file_format, NULL),
    OPTION(0, "demangle", "[STYLE]", DEMANGLE, no_demangle, NULL),
    OPTION(0, "no-demangle", NULL, FLAG, no_demangle, NULL),
    OPTION('c', "static-call-graph", NULL, NOTHING, brief, NULL),
    OPTION('d', "debug", "[N]", NOTHING, brief, NULL),
};

const size_t option_count = COUNT_OF(option_table);

enum {
    SYNOPSIS_WIDTH = 31,
    LINE_WIDTH = 80
};

/* Such as "-p, --flat-profile[=SPEC]"; to be freed.  */
static char *synopsis(const struct option_entry *entry, const char *separator)
{
    const char *argument = entry->argument ? entry->argument : "";
    if (!entry->name)
        return xformat("-%c%s%s", entry->letter, *argument ? " " : "", argument);
    const char letter[] = {entry->letter ? '-' : '\0', entry->letter, '\0'};
    bool optional = *argument == '[';
    const char *sign = optional ? "[=" : "=";
    return xformat("%s%s--%s%s%s", letter, *letter ? separator : "", entry->name,
                   *argument ? sign : "", argument + optional);
}

void option_table_help(FILE *out)
{
    fputs("Usage: " PROGRAM_NAME " [OPTION|@FILE]... [EXECUTABLE [PROFILE|DIRECTORY]...]\n"
          "       " PROGRAM_NAME " [OPTION]... --run -- PROGRAM [ARGUMENT]...\n"
          "Report on the PROFILEs, or on the newest run in the current directory.",
          out);
    int column = LINE_WIDTH;
    for (const struct option_entry *entry = option_table; entry < option_table + option_count;
         entry++) {
        if (entry->action == ACTION_HEADING) {
            fprintf(out, "\n\n%s", entry->help);
            continue;
        }
        char *text = synopsis(entry, entry->help ? ", " : " ");
        if (entry->help) {
            fprintf(out, "\n  %-*s%s", SYNOPSIS_WIDTH, text, entry->help);
            column = LINE_WIDTH;
        } else {
            if (column + (int)strlen(text) + 2 > LINE_WIDTH) {
                putc('\n', out);
                column = 0;
            }
            column += fprintf(out, "  %s", text);
        }
        free(text);
    }
    fputs("\n\nSPEC is a FUNCTION, a FILE or FILE:FUNCTION.  The manual is " PROGRAM_NAME "(1).\n",
          out);
}
