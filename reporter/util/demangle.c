#include "reporter/util/demangle.h"

#include "gmonfmt/symbols/fragment.h"
#include "reporter/util/alloc.h"
#include "reporter/util/cxxfilt.h"
#include "reporter/util/diag.h"

#include <ctype.h>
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

static char *demangle_cxx(const char *symbol)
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

/* A suffix such as .cold or @plt is kept as it is, since c++filt would drop it or give up.  */
static char *demangle_other(const char *symbol, enum cxxfilt_style style)
{
    size_t length, unversioned = strcspn(symbol, "@");
    fragment_classify(symbol, &length);
    if (unversioned < length)
        length = unversioned;
    char *plain = cxxfilt(style, symbol, length);
    /* LLVM's number only keeps the symbol apart from others.  */
    const char *suffix = symbol + length;
    if (strncmp(suffix, ".llvm.", strlen(".llvm.")) == 0)
        suffix += strlen(".llvm.") + strspn(suffix + strlen(".llvm."), "0123456789");
    char *name = plain ? xformat("%s%s", plain, suffix) : NULL;
    free(plain);
    return name;
}

/* Rust's older mangling is that of C++, with a hash for the last name.  */
static bool is_rust(const char *symbol)
{
    enum {
        HASH_DIGITS = 16
    };
    if (strncmp(symbol, "_ZN", 3) != 0)
        return strncmp(symbol, "_R", 2) == 0 && symbol[2] && strchr("CINMXY", symbol[2]);
    for (const char *at = symbol; (at = strstr(at, "17h")); at++)
        if (strspn(at + 3, "0123456789abcdef") == HASH_DIGITS && at[3 + HASH_DIGITS] == 'E')
            return true;
    return false;
}

char *demangle(const char *symbol)
{
    char *name = is_rust(symbol) ? demangle_other(symbol, CXXFILT_RUST) : NULL;
    return name ? name : demangle_cxx(symbol);
}

bool demangle_may_be_ada(const char *symbol)
{
    return islower((unsigned char)*symbol) ? strstr(symbol, "__") != NULL
                                           : strncmp(symbol, "_ada_", strlen("_ada_")) == 0;
}

char *demangle_any(const char *symbol, bool is_ada)
{
    if (is_ada)
        return demangle_other(symbol, CXXFILT_ADA);
    if (strncmp(symbol, "_D", 2) == 0 &&
        (isdigit((unsigned char)symbol[2]) || strcmp(symbol, "_Dmain") == 0))
        return demangle_other(symbol, CXXFILT_D);
    size_t length;
    const char *coroutine = fragment_coroutine(symbol, &length);
    if (!coroutine)
        return demangle(symbol);
    char *own = xformat("%.*s%s", (int)length, coroutine, strchr(coroutine + length + 1, '.'));
    char *name = demangle(own);
    free(own);
    return name ? name : demangle(symbol);
}
