/* Symspecs: the NAME, FILE, LINE, FILE:NAME, FILE:LINE and FROM/TO arguments of gprof's options.

   Use: symspecs_add for each option; symspecs_match once for every symbol; and only then
   symspecs_select, because a list of inclusions that matched nothing counts as no list.  */
#ifndef REPORTER_OPTIONS_SYMSPEC_H
#define REPORTER_OPTIONS_SYMSPEC_H

#include "reporter/util/map.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum symspec_kind {
    SYMSPEC_FLAT,   /* -p, -P */
    SYMSPEC_GRAPH,  /* -q -f -F, -Q -e -E */
    SYMSPEC_TIME,   /* -n -F, -N -E */
    SYMSPEC_ARCS,   /* -qFROM/TO, -QFROM/TO and -k */
    SYMSPEC_SOURCE, /* -A, -J */
    SYMSPEC_COUNTS  /* -C, -Z */
};

/* What a symspec is compared with.  */
struct symspec_subject {
    const char *name;  /* as in the symbol table */
    const char *alias; /* NULL, or a demangled name, which matches as cxx_name_matches says */
    const char *file;  /* NULL if unknown */
    uint32_t line;     /* 0 if unknown */
    /* NULL, or the function's other symbols and demangled names, up to a NULL.  */
    const char *const *others;
};

/* Bit N stands for enum symspec_kind N.  */
struct symspec_marks {
    uint8_t included;
    uint8_t excluded;
};

/* All zeros is an empty set.  */
struct symspecs {
    struct symspec *items;
    size_t count;
    uint8_t narrowed; /* the kinds for which an inclusion has matched */
    bool need_lines;  /* some symspec names a file or a line */
    /* Set before matching, to read symspecs just as GNU gprof does.  Otherwise a function's whole
       name always matches, dots and colons notwithstanding, a file may come with directories,
       and * and ? are wildcards.
       When strict, subjects must be matched in order of address and must then stay where they are.
     */
    bool strict;
    const char *cancelled; /* when strict: NULL, or a symspec that lost a match to another one */
    /* The rest is private.  */
    size_t leaders[SYMSPEC_COUNTS + 1][2]; /* by kind and inclusion: whose run began last */
    struct map dropped_callers;
};

/* TEXT is copied.  Any text is a symspec, so this cannot fail.  */
void symspecs_add(struct symspecs *specs, enum symspec_kind kind, bool include, const char *text);

/* Add TEXT as the argument of the short option LETTER, one of "pPqQeEfFnNkAJCZ".  */
void symspecs_add_option(struct symspecs *specs, int letter, const char *text);

/* Whether TEXT may name a file or a line.  */
bool symspec_needs_lines(const char *text);

void symspecs_fini(struct symspecs *specs);

struct symspec_marks symspecs_match(struct symspecs *specs, const struct symspec_subject *subject);

/* Inclusion beats exclusion; with no inclusion, all that is not excluded is selected.  */
bool symspecs_select(const struct symspecs *specs, enum symspec_kind kind,
                     struct symspec_marks marks);

bool symspecs_select_arc(const struct symspecs *specs, const struct symspec_subject *caller,
                         const struct symspec_subject *callee);

/* Is there any symspec of this KIND?  */
bool symspecs_have(const struct symspecs *specs, enum symspec_kind kind);

/* The text of the next symspec that matched nothing, or NULL.  *POSITION starts at 0.  */
const char *symspecs_next_unmatched(const struct symspecs *specs, size_t *position);

static inline bool symspec_marked(uint8_t marks, enum symspec_kind kind)
{
    return (marks >> kind & 1) != 0;
}

#endif
