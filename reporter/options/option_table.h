/* Every option, in one table that drives both parsing and --help.  */
#ifndef REPORTER_OPTION_TABLE_H
#define REPORTER_OPTION_TABLE_H

#include <stddef.h>
#include <stdio.h>

/* What an option does with the member of struct options that it names.  */
enum option_action {
    ACTION_HEADING, /* no option: it begins a group in the help */
    ACTION_FLAG,
    ACTION_TEXT,
    ACTION_WORDS,
    ACTION_NUMBER,
    ACTION_PERCENT,
    ACTION_MOMENT,
    ACTION_ASK,    /* for a listing, perhaps with a symspec */
    ACTION_REFUSE, /* a listing, or what a symspec matches in it */
    ACTION_SYMSPEC,
    ACTION_FORMAT,
    ACTION_GROUPING,
    ACTION_INLINING,
    ACTION_DEMANGLE,
    ACTION_RUN,
    ACTION_NOTHING,
    ACTION_HELP,
    ACTION_VERSION
};

struct option_entry {
    const char *name;     /* NULL if it has only a letter */
    const char *argument; /* NULL for none; in brackets if optional */
    const char *help;     /* NULL for an option that the help merely lists */
    size_t member;        /* an offset into struct options */
    enum option_action action;
    char letter; /* 0 if it has only a name */
};

extern const struct option_entry option_table[];
extern const size_t option_count;

void option_table_help(FILE *out);

#endif
