#include "reporter/export/label.h"

#include "reporter/util/demangle.h"
#include "reporter/view/view.h"

#include <stdlib.h>
#include <string.h>

static bool is_operator(const char *text)
{
    return strncmp(text, "operator", strlen("operator")) == 0;
}

/* A shortened C++ NAME, less as much of its return type and outer scopes as it takes for what
   stands before the parameters to fit WIDTH.  Operators and lambdas keep their scope.  */
static const char *drop_scopes(const char *name, unsigned width)
{
    const char *rest = name, *end = strrchr(name, '(');
    if (!end)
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

char *label_within(const struct profile *profile, uint32_t function, unsigned width)
{
    const struct function *named = &profile->functions[function];
    if (profile->options->full_names || named->name[0] == '<' || strlen(named->name) <= width)
        return view_label(profile, function);
    char *name = demangle_shorten(named->name, width);
    char *label =
        view_decorate(profile, function, strstr(name, "::") ? drop_scopes(name, width) : name);
    free(name);
    return label;
}
