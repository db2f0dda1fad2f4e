#include "reporter/util/cxx_name.h"

#include "reporter/util/alloc.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

static bool starts_with(const char *text, const char *start)
{
    return *text == *start && strncmp(text, start, strlen(start)) == 0;
}

size_t cxx_name_literal(const char *at)
{
    static const char *const literals[] = {"(anonymous namespace)",
                                           "(merged)",
                                           "operator()",
                                           "operator<=>",
                                           "operator<<",
                                           "operator>>",
                                           "operator->",
                                           "operator<",
                                           "operator>",
                                           "->"};
    if (*at != '(' && *at != 'o' && *at != '-')
        return 0;
    for (size_t i = 0; i < COUNT_OF(literals); i++)
        if (starts_with(at, literals[i]))
            return strlen(literals[i]);
    return 0;
}

/* What follows the BRACKETS that open at AT.  */
static const char *skip_group(const char *at, const char brackets[2])
{
    size_t depth = 0;
    do {
        size_t literal = cxx_name_literal(at);
        if (!literal && *at == brackets[0])
            depth++;
        else if (!literal && *at == brackets[1])
            depth--;
        at += literal ? literal : 1;
    } while (*at && depth);
    return at;
}

/* What follows the template arguments or the ABI tag at AT; AT itself if there is neither.  */
static const char *skip_optional(const char *at)
{
    if (starts_with(at, "[abi:"))
        return skip_group(at, "[]");
    /* A blank follows operator<, and Rust has two colons.  */
    const char *open = at + (*at == ' ' ? 1 : starts_with(at, "::<") ? 2 : 0);
    return *open == '<' ? skip_group(open, "<>") : at;
}

/* NAME after its return type, which only a template has.  */
static const char *skip_return_type(const char *name)
{
    const char *start = name, *at = name;
    if (!strchr(name, '<'))
        return name;
    while (*at && (*at != '(' || cxx_name_literal(at))) {
        /* The blank of "operator new" ends no type.  */
        if (starts_with(at, "operator") && (at == start || at[-1] == ':'))
            return start;
        if (cxx_name_literal(at))
            at += cxx_name_literal(at);
        else if (*at == '<')
            at = skip_group(at, "<>");
        else if (starts_with(at, "decltype ("))
            at = skip_group(at + strlen("decltype "), "()");
        else if (*at++ == ' ')
            start = at;
    }
    return *at ? start : name;
}

static bool matches_from(const char *typed, const char *at)
{
    for (const char *start = at;;) {
        size_t literal = cxx_name_literal(at);
        if (literal) {
            if (strncmp(typed, at, literal) != 0)
                return false;
            typed += literal;
            at += literal;
        } else if (at != start && skip_optional(at) != at &&
                   strncmp(typed, at, *at == ':' ? 3 : 1)) {
            at = skip_optional(at);
        } else if (*typed && *typed == *at) {
            typed++;
            at++;
        } else {
            return !*typed && (!*at || *at == '(');
        }
    }
}

bool cxx_name_matches(const char *typed, const char *name)
{
    if (matches_from(typed, name))
        return true;
    const char *start = skip_return_type(name);
    return start != name && matches_from(typed, start);
}

char *cxx_name_bare(const char *name)
{
    char *bare = xcalloc(strlen(name) + 1, 1), *end = bare;
    for (const char *at = skip_return_type(name); *at;) {
        size_t literal = cxx_name_literal(at);
        /* A name of Rust may begin with its type in angle brackets.  */
        if (!literal && end != bare && skip_optional(at) != at) {
            at = skip_optional(at);
        } else if (!literal && *at == '(' && end != bare && *bare != '<') {
            /* More follows the parameters in the name of a lambda or of a local class.  */
            const char *after = skip_group(at, "()"), *more = strstr(after, "::");
            if (!more)
                break;
            at = *after == ' ' ? more : after;
        } else {
            end = mempcpy(end, at, literal ? literal : 1);
            at += literal ? literal : 1;
        }
    }
    return bare;
}

/* Whether the star at AT of TYPED, within DEPTH brackets, is part of a name.  */
static bool is_literal_star(const char *typed, const char *at, size_t depth)
{
    while (at > typed && at[-1] == '*')
        at--;
    static const char *const operators[] = {"operator", "operator->"};
    for (size_t i = 0; i < COUNT_OF(operators); i++) {
        size_t length = strlen(operators[i]);
        if ((size_t)(at - typed) >= length && starts_with(at - length, operators[i]))
            return true;
    }
    if (at == typed)
        return false;
    return depth ? !strchr("<( ", at[-1]) : at[strspn(at, "*&")] == ' ';
}

char *cxx_name_glob(const char *typed)
{
    char *glob = xcalloc(strlen(typed) + 1, 2), *end = glob;
    bool is_wild = false, is_literal = false;
    size_t depth = 0;
    for (const char *at = typed; *at; at++) {
        if (*at == '<' || *at == '(')
            depth++;
        else if (depth && (*at == '>' || *at == ')'))
            depth--;
        if (*at == '*' && (at == typed || at[-1] != '*'))
            is_literal = is_literal_star(typed, at, depth);
        if (*at == '[' || *at == '\\' || (*at == '*' && is_literal))
            *end++ = '\\';
        else
            is_wild |= *at == '*' || *at == '?';
        *end++ = *at;
    }
    if (is_wild)
        return glob;
    free(glob);
    return NULL;
}

bool cxx_name_fits_glob(const char *glob, const char *name)
{
    char *with_parameters = xformat("%s(*", glob);
    const char *start = skip_return_type(name);
    bool fits = fnmatch(glob, name, 0) == 0 || fnmatch(glob, start, 0) == 0 ||
                fnmatch(with_parameters, start, 0) == 0;
    free(with_parameters);
    return fits;
}
