#include "reporter/util/shorten.h"

#include "reporter/util/alloc.h"
#include "reporter/util/cxx_name.h"

#include <stdlib.h>
#include <string.h>

/* NAME with "..." for whatever lies within more than DEPTH pairs of BRACKETS; to be freed.  */
static char *elide(const char *name, const char brackets[2], unsigned depth)
{
    char *result = xcalloc(strlen(name) + 1, sizeof "<...");
    char *end = result;
    unsigned level = 0;
    while (*name) {
        size_t literal = cxx_name_literal(name);
        size_t length = literal ? literal : 1;
        if (!literal && *name == brackets[1] && level)
            level--;
        /* The blank in "> >" goes too.  */
        if (level <= depth && !(name[0] == ' ' && name[1] == '>'))
            end = mempcpy(end, name, length);
        if (!literal && *name == brackets[0] && level++ == depth && name[1] != brackets[1])
            end = stpcpy(end, "...");
        name += length;
    }
    return result;
}

char *shorten_types(const char *name, unsigned width)
{
    static const struct {
        const char *brackets;
        unsigned depth;
    } steps[] = {{"<>", 2}, {"<>", 1}, {"<>", 0}, {"()", 0}};
    char *result = xstrdup(name);
    for (size_t i = 0; i < COUNT_OF(steps) && strlen(result) > width; i++) {
        char *shorter = elide(result, steps[i].brackets, steps[i].depth);
        free(result);
        result = shorter;
    }
    return result;
}

static bool is_operator(const char *text)
{
    return strncmp(text, "operator", strlen("operator")) == 0;
}

const char *shorten_scopes(const char *name, unsigned width)
{
    if (!strstr(name, "::"))
        return name;
    const char *rest = name, *end = strrchr(name, '(');
    /* A scope may have brackets of its own, as "(anonymous namespace)" has.  */
    if (!end || strstr(end, ")::"))
        end = strchr(name, '\0');
    int depth = 0;
    for (const char *at = name; at < end && end - rest > (ptrdiff_t)width && !is_operator(at);
         at++) {
        depth += (strchr("<({", *at) != NULL) - (strchr(">)}", *at) != NULL);
        const char *next = *at == ' ' ? at + 1 : strncmp(at, "::", 2) == 0 ? at + 2 : NULL;
        if (depth == 0 && next && *next != '{' && !is_operator(next))
            rest = next;
    }
    return rest;
}
