#include "reporter/options/symspec.h"

#include "reporter/util/alloc.h"
#include "reporter/util/cxx_name.h"
#include "reporter/util/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

/* Each part that is present must match.  */
struct reading {
    char *file;
    const char *name;
    uint32_t line;
    char *file_glob, *name_glob; /* NULL without wildcards */
};

/* GNU gprof splits TEXT at its last colon.  We keep a C++ name whole.  */
struct pattern {
    char *text, *glob;
    struct reading gnu, own;
};

struct symspec {
    enum symspec_kind kind;
    bool include;
    bool is_arc; /* the text has a slash, and TO is what follows it */
    bool from_matched, to_matched;
    uint32_t run; /* how many subjects in a row it has matched, up to the latest */
    bool run_dropped;
    struct pattern whole, from, to;
};

/* The last colon that is no part of a C++ "::", or NULL.  */
static const char *find_colon(const char *text)
{
    for (size_t i = strlen(text); i-- > 0;)
        if (text[i] == ':' && text[i + 1] != ':' && (i == 0 || text[i - 1] != ':'))
            return text + i;
    return NULL;
}

bool symspec_needs_lines(const char *text)
{
    return find_colon(text) || strchr(text, '.');
}

/* Split TEXT at COLON, which may be NULL.  */
static struct reading read_pattern(const char *text, const char *colon)
{
    struct reading reading = {0};
    if (!colon && strchr(text, '.'))
        return (struct reading){.file = xstrdup(text)};
    if (colon && colon > text)
        reading.file = xformat("%.*s", (int)(colon - text), text);
    const char *rest = colon ? colon + 1 : text;
    if (isdigit((unsigned char)*rest)) {
        unsigned long long line = strtoull(rest, NULL, 10);
        reading.line = line < UINT32_MAX ? (uint32_t)line : UINT32_MAX;
    } else if (*rest) {
        reading.name = rest;
    }
    return reading;
}

static void pattern_init(struct pattern *pattern, const char *text, size_t length)
{
    char *copy = memcpy(xcalloc(length + 1, 1), text, length);
    const char *last = strrchr(copy, ':'), *single = find_colon(copy);
    *pattern = (struct pattern){copy, cxx_name_glob(copy), read_pattern(copy, last),
                                read_pattern(copy, single ? single : last)};
    struct reading *own = &pattern->own;
    own->file_glob = own->file ? cxx_name_glob(own->file) : NULL;
    own->name_glob = own->name ? cxx_name_glob(own->name) : NULL;
}

static void pattern_fini(struct pattern *pattern)
{
    free(pattern->text);
    free(pattern->gnu.file);
    free(pattern->own.file);
    free(pattern->glob);
    free(pattern->own.file_glob);
    free(pattern->own.name_glob);
}

/* WORD is what was typed, and GLOB is NULL or the same for fnmatch.  */
static bool word_names(const char *word, const char *glob, const char *name)
{
    if (cxx_name_matches(word, name))
        return true;
    /* A mangled name also spells the types of the parameters, which *string* does not mean.  */
    if (!glob || (strncmp(name, "_Z", 2) == 0 && *word != '_'))
        return false;
    if (!strpbrk(name, "<(["))
        return fnmatch(glob, name, 0) == 0;
    char *bare = cxx_name_bare(name);
    bool matches =
        fnmatch(glob, bare, 0) == 0 || (strpbrk(word, "<([") && cxx_name_fits_glob(glob, name));
    free(bare);
    return matches;
}

static bool names_subject(const char *word, const char *glob, const struct symspec_subject *subject)
{
    if (strcmp(word, subject->name) == 0 ||
        (subject->alias && word_names(word, glob, subject->alias)) ||
        (glob && subject->alias != subject->name && word_names(word, glob, subject->name)))
        return true;
    for (const char *const *other = subject->others; other && *other; other++)
        if (word_names(word, glob, *other))
            return true;
    return false;
}

static bool path_ends_with(const char *path, const char *tail)
{
    size_t path_length = strlen(path), tail_length = strlen(tail);
    if (tail_length > path_length)
        return false;
    const char *start = path + path_length - tail_length;
    return strcmp(start, tail) == 0 && (start == path || start[-1] == '/');
}

static bool path_ends_like(const char *path, const char *glob)
{
    for (const char *tail = path; fnmatch(glob, tail, FNM_PATHNAME) != 0; tail++)
        if (!(tail = strchr(tail, '/')))
            return false;
    return true;
}

static bool pattern_matches(const struct pattern *pattern, const struct symspec_subject *subject,
                            bool strict)
{
    if (!strict && names_subject(pattern->text, pattern->glob, subject))
        return true;
    const struct reading *reading = strict ? &pattern->gnu : &pattern->own;
    if (reading->file) {
        if (!subject->file)
            return false;
        if (!path_ends_with(strict ? text_base_name(subject->file) : subject->file,
                            reading->file) &&
            !(reading->file_glob && path_ends_like(subject->file, reading->file_glob)))
            return false;
    }
    if (reading->line && reading->line != subject->line)
        return false;
    /* If the name is the whole text, it was tried above.  */
    return !reading->name || ((strict || reading->name != pattern->text) &&
                              names_subject(reading->name, reading->name_glob, subject));
}

void symspecs_add(struct symspecs *specs, enum symspec_kind kind, bool include, const char *text)
{
    struct symspec *spec = APPEND(specs->items, specs->count);
    size_t from_length = strcspn(text, "/");
    spec->kind = kind;
    spec->include = include;
    spec->is_arc = text[from_length] == '/';
    const char *to = text + from_length + spec->is_arc;
    pattern_init(&spec->whole, text, strlen(text));
    pattern_init(&spec->from, text, from_length);
    pattern_init(&spec->to, to, strlen(to));
    if (spec->from.gnu.file || spec->from.gnu.line || spec->to.gnu.file || spec->to.gnu.line)
        specs->need_lines = true;
}

void symspecs_add_option(struct symspecs *specs, int letter, const char *text)
{
    static const struct {
        const char *includes, *excludes;
    } letters[] = {
        [SYMSPEC_FLAT] = {"p", "P"},   [SYMSPEC_GRAPH] = {"qfF", "QeE"},
        [SYMSPEC_TIME] = {"nF", "NE"}, [SYMSPEC_ARCS] = {"", "k"},
        [SYMSPEC_SOURCE] = {"A", "J"}, [SYMSPEC_COUNTS] = {"C", "Z"},
    };
    if ((letter == 'q' || letter == 'Q') && strchr(text, '/')) {
        symspecs_add(specs, SYMSPEC_ARCS, letter == 'q', text);
        return;
    }
    for (enum symspec_kind kind = SYMSPEC_FLAT; kind <= SYMSPEC_COUNTS; kind++) {
        if (strchr(letters[kind].includes, letter))
            symspecs_add(specs, kind, true, text);
        if (strchr(letters[kind].excludes, letter))
            symspecs_add(specs, kind, false, text);
    }
}

void symspecs_fini(struct symspecs *specs)
{
    for (size_t i = 0; i < specs->count; i++) {
        pattern_fini(&specs->items[i].whole);
        pattern_fini(&specs->items[i].from);
        pattern_fini(&specs->items[i].to);
    }
    free(specs->items);
    map_fini(&specs->dropped_callers);
    *specs = (struct symspecs){0};
}

/* GNU gprof keeps each list of symspecs as a table of runs of neighbouring symbols.  Of the runs
   that begin together, only that of the last option stays in the table.  And a symbol is sought
   only in the last run that began at or before it, except as the caller of an arc.  */
static bool survives_in_gnu(struct symspecs *specs, size_t number,
                            const struct symspec_subject *subject)
{
    struct symspec *spec = &specs->items[number];
    size_t leader = specs->leaders[spec->kind][spec->include];
    if (spec->kind != SYMSPEC_ARCS)
        return specs->items[leader].run > 0;
    if (spec->run == 1)
        spec->run_dropped = leader != number;
    if (spec->run_dropped)
        *map_at(&specs->dropped_callers, number, (uintptr_t)subject) = 1;
    return !spec->run_dropped;
}

static void extend_runs(struct symspecs *specs, const struct symspec_subject *subject)
{
    for (size_t i = 0; i < specs->count; i++) {
        struct symspec *spec = &specs->items[i];
        bool for_arcs = spec->kind == SYMSPEC_ARCS;
        if (for_arcs && spec->is_arc && pattern_matches(&spec->to, subject, specs->strict))
            spec->to_matched = true;
        /* GNU gprof drops what follows a slash even where no arc can be meant.  */
        const struct pattern *pattern = for_arcs || specs->strict ? &spec->from : &spec->whole;
        spec->run = pattern_matches(pattern, subject, specs->strict) ? spec->run + 1 : 0;
        if (spec->run == 1)
            specs->leaders[spec->kind][spec->include] = i;
    }
}

struct symspec_marks symspecs_match(struct symspecs *specs, const struct symspec_subject *subject)
{
    struct symspec_marks marks = {0};
    extend_runs(specs, subject);
    for (size_t i = 0; i < specs->count; i++) {
        struct symspec *spec = &specs->items[i];
        if (!spec->run)
            continue;
        spec->from_matched = true;
        if (specs->strict && !survives_in_gnu(specs, i, subject))
            specs->cancelled = spec->whole.text;
        else
            *(spec->include ? &marks.included : &marks.excluded) |= (uint8_t)(1U << spec->kind);
    }
    specs->narrowed |= marks.included;
    return marks;
}

bool symspecs_select(const struct symspecs *specs, enum symspec_kind kind,
                     struct symspec_marks marks)
{
    if (symspec_marked(specs->narrowed, kind))
        return symspec_marked(marks.included, kind);
    return !symspec_marked(marks.excluded, kind);
}

bool symspecs_select_arc(const struct symspecs *specs, const struct symspec_subject *caller,
                         const struct symspec_subject *callee)
{
    bool narrowed = symspec_marked(specs->narrowed, SYMSPEC_ARCS);
    for (size_t i = 0; i < specs->count; i++) {
        const struct symspec *spec = &specs->items[i];
        if (spec->kind == SYMSPEC_ARCS && spec->is_arc && spec->include == narrowed &&
            pattern_matches(&spec->from, caller, specs->strict) &&
            pattern_matches(&spec->to, callee, specs->strict) &&
            !map_get(&specs->dropped_callers, i, (uintptr_t)caller))
            return narrowed;
    }
    return !narrowed;
}

bool symspecs_have(const struct symspecs *specs, enum symspec_kind kind)
{
    for (size_t i = 0; i < specs->count; i++)
        if (specs->items[i].kind == kind)
            return true;
    return false;
}

const char *symspecs_next_unmatched(const struct symspecs *specs, size_t *position)
{
    while (*position < specs->count) {
        const struct symspec *spec = &specs->items[(*position)++];
        if (!spec->from_matched || (spec->kind == SYMSPEC_ARCS && !spec->to_matched))
            return spec->whole.text;
    }
    return NULL;
}
