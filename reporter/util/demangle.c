#include "reporter/util/demangle.h"

#include "reporter/util/diag.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

typedef char *demangler(const char *symbol, char *buffer, size_t *size, int *status);

static demangler *system_demangler(void)
{
    static const char library[] = "libstdc++.so.6";
    static demangler *function;
    static bool sought;
    if (!sought) {
        sought = true;
        void *handle = dlopen(library, RTLD_LAZY);
        function = handle ? (demangler *)dlsym(handle, "__cxa_demangle") : NULL;
        if (!function)
            diag("%s: not installed, so C++ names stay mangled; pipe through c++filt", library);
    }
    return function;
}

char *demangle(const char *symbol)
{
    if (strncmp(symbol, "_Z", 2) != 0 || !system_demangler())
        return NULL;
    /* "@plt" and symbol versions are no part of the mangling.  */
    int length = (int)strcspn(symbol, "@");
    char *mangled = xformat("%.*s", length, symbol);
    int status;
    char *plain = system_demangler()(mangled, NULL, NULL, &status);
    char *name = plain ? xformat("%s%s", plain, symbol + length) : NULL;
    free(plain);
    free(mangled);
    return name;
}

/* How much of the text at AT is to be copied as it is, though it may hold brackets.  */
static size_t literal_length(const char *at)
{
    static const char *const literals[] = {"(anonymous namespace)",
                                           "operator()",
                                           "operator<=>",
                                           "operator<<",
                                           "operator>>",
                                           "operator->",
                                           "operator<",
                                           "operator>",
                                           "->"};
    for (size_t i = 0; i < COUNT_OF(literals); i++)
        if (*at == literals[i][0] && strncmp(at, literals[i], strlen(literals[i])) == 0)
            return strlen(literals[i]);
    return 0;
}

/* NAME with "..." for whatever lies within more than DEPTH pairs of BRACKETS; to be freed.  */
static char *elide(const char *name, const char brackets[2], unsigned depth)
{
    char *result = xcalloc(strlen(name) + 1, sizeof "<...");
    char *end = result;
    unsigned level = 0;
    while (*name) {
        size_t literal = literal_length(name);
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

char *demangle_shorten(const char *name, unsigned width)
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
