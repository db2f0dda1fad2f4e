/* What the command line asked for.  mtgprof(1) gives the meaning of each option.  */
#ifndef REPORTER_OPTIONS_OPTIONS_H
#define REPORTER_OPTIONS_OPTIONS_H

#include "reporter/options/arguments.h"
#include "reporter/options/symspec.h"

#include <stdbool.h>
#include <stdint.h>

#define DEFAULT_PROFILE "gmon.out"

struct words {
    const char **items;
    size_t count;
};

struct given_option {
    const char *name;     /* the long one */
    const char *argument; /* NULL if it had none */
};

/* One of gprof's listings, such as the flat profile, and the pair of options that govern it.  */
struct listing {
    bool asked;   /* -p, with or without a symspec, or -P with one */
    bool refused; /* a bare -P */
};

/* A time in a run: seconds from its start or, if negative, from its end.  */
struct moment {
    bool given;
    double seconds;
};

enum format {
    FORMAT_TEXT,
    FORMAT_JSON,
    FORMAT_CSV,
    FORMAT_FOLDED,
    FORMAT_SVG,
    FORMAT_HTML,
    FORMAT_DOT,
    FORMAT_CALLGRIND,
    FORMAT_PPROF,
    FORMAT_SPEEDSCOPE,
    FORMAT_FIREFOX
};

enum grouping {
    BY_NOTHING,
    BY_PROGRAM,
    BY_OBJECT,
    BY_FILE,
    BY_FUNCTION,
    BY_LINE
};

/* Which inlined functions have frames and rows of their own.  */
enum inlining {
    INLINE_USER, /* not those from system headers, nor those within the system's libraries */
    INLINE_ALL,
    INLINE_NONE
};

/* There is only one, so its members are grouped by meaning and not by size.  */
struct options {            // NOLINT(clang-analyzer-optin.performance.Padding)
    const char *executable; /* a.out unless given */
    struct words profiles;  /* as typed; gmon.out unless given */
    bool names_executable, names_profiles;

    /* GNU gprof's options.  */
    struct listing flat;       /* -p -P */
    struct listing graph;      /* -q -Q -B */
    struct listing annotated;  /* -A -J */
    struct listing counts;     /* -C -Z */
    struct symspecs *specs;    /* the arguments of those, and of -e -E -f -F -k -n -N */
    bool brief;                /* -b */
    bool no_static;            /* -a */
    bool unused;               /* -z */
    bool sum;                  /* -s */
    bool file_info;            /* -i */
    bool lines;                /* -l */
    bool inline_file_names;    /* --inline-file-names */
    bool print_path;           /* -L */
    bool all_lines;            /* -x */
    bool separate_files;       /* -y */
    bool functions_only;       /* -D */
    bool function_ordering;    /* -r */
    bool traditional;          /* -T */
    bool no_demangle;          /* --no-demangle */
    uint64_t table_length;     /* -t */
    uint64_t min_count;        /* -m */
    uint64_t width;            /* -w */
    const char *symbol_file;   /* -S */
    const char *file_ordering; /* -R */
    const char *file_format;   /* -O: "auto" unless given; begins with a, m, b or 4 */
    struct words directories;  /* -I */

    /* What to read.  */
    bool gnu;                 /* --gnu */
    const char *sysroot;      /* --sysroot */
    struct words prefix_maps; /* --prefix-map */
    struct words threads;     /* --thread; implies per_thread */
    struct moment from, to;   /* --from --to */
    enum inlining inlining;   /* --inline, --no-inline */
    bool fold_clones;         /* --fold-clones */
    char **command;           /* --run: the program's argv, else NULL */

    /* What to show.  */
    enum format format;    /* --format */
    const char *output;    /* --output */
    enum grouping by;      /* --by */
    bool summary;          /* --summary */
    bool per_thread;       /* --per-thread */
    bool one_by_one;       /* --per-thread was typed, not just implied by --thread */
    bool per_process;      /* --per-process */
    bool tree;             /* --tree */
    struct words callers;  /* --callers */
    bool timeline;         /* --timeline */
    bool scaling;          /* --scaling */
    uint64_t cpus;         /* --cpus; 0 unless given */
    bool locks;            /* --locks */
    bool idle;             /* --idle */
    bool imbalance;        /* --imbalance */
    struct words diff;     /* --diff: the old profiles */
    const char *diff_exe;  /* --diff-exe, else NULL */
    double diff_threshold; /* --diff-threshold, in percent; negative unless given */
    double diff_calls;     /* --diff-calls; likewise */
    uint64_t top;          /* --top; 0 for no limit */
    double threshold;      /* --threshold, in percent; negative unless given */
    bool full_names;       /* --full-names */

    struct given_option *given; /* those that have a long name, in order */
    size_t given_count;
    struct arguments arguments; /* what the strings above point into */
};

enum options_result {
    OPTIONS_READY,
    OPTIONS_DONE, /* --help or --version was answered */
    OPTIONS_BAD   /* the reason is on standard error */
};

enum options_result options_init(struct options *options, int argc, char **argv);
void options_fini(struct options *options);

/* Whether the values make sense, alone and together.  False after a message.  */
bool options_check(const struct options *options);

/* Was any particular output asked for?  If not, the report is the flat profile and call graph.  */
bool options_select_output(const struct options *options);

/* Whether the report needs the wall clock, which --run then chooses.  */
bool options_want_wall_clock(const struct options *options);

/* An option that needs the times of samples, or NULL.  */
const char *options_need_timeline(const struct options *options);

/* An option that asks for something other than the summary, or NULL.  */
const char *options_rule_out_summary(const struct options *options);

/* Whether --top or --threshold was given.  If not, a view may apply limits of its own.  */
bool options_choose_rows(const struct options *options);

/* Whether those two let a list go on, after SHOWN items, to one of SECONDS in WHOLE.  */
bool options_have_room(const struct options *options, size_t shown, double seconds, double whole);

/* Whether the output is made of stacks, from which filters take frames.  */
bool options_filter_stacks(const struct options *options);

/* A sentence about an option that does not reach all the output asked for, or NULL.  */
const char *options_partly_ignored(const struct options *options);

#endif
