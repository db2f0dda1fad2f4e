#include "reporter/util/system_header.h"

#include "reporter/util/alloc.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Each may lie below any directory, so that it is found in every sysroot and prefix.  A wildcard
   does not match a slash.  */
static const char *const directories[] = {
    /* The system's.  */
    "usr/include",
    "usr/local/include",
    "sysroot/include",
    /* The compiler's, with the intrinsics.  */
    "lib*/gcc*/*/*/include*",
    "lib*/gcc/*/gcc/*/*/include*",
    "lib*/clang/*/include",
    "resource-root/include",
    /* libstdc++ and libc++.  */
    "include/c++/[0-9]*",
    "include/c++/v[0-9]",
    "include/*/c++/[0-9]*",
    /* The C library of a cross compiler.  */
    "*-linux-gnu*/include",
    "*-linux-musl*/include",
    "*-linux-uclibc*/include",
    "musl/include",
    /* Homebrew, Nix, Guix, Spack, and what conda's build calls its prefix.  */
    "Cellar/*/*/include",
    ".linuxbrew/include",
    ".linuxbrew/opt/*/include",
    "homebrew/include",
    "homebrew/opt/*/include",
    "nix/store/*/include",
    "gnu/store/*/include",
    "opt/spack/*/*/include",
    "opt/spack/*/*/*/include",
    "conda-prefix/include",
    /* The standard libraries of Rust and Ada.  */
    "rustc*/library",
    "rustc/*/library",
    "rustlib/src/rust/library",
    "rust/deps",
    "adainclude",
};

static bool begins_with_system_directory(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(directories); i++)
        if (fnmatch(directories[i], path, FNM_PATHNAME | FNM_LEADING_DIR) == 0)
            return true;
    return false;
}

/* A conda environment may have any name, so only its list of packages gives it away.  */
static bool is_in_conda(const char *path)
{
    const char *include = strstr(path, "/include/");
    if (!include)
        return false;
    char *packages = xformat("%.*s/conda-meta", (int)(include - path), path);
    bool found = access(packages, F_OK) == 0;
    free(packages);
    return found;
}

bool is_system_header(const char *path)
{
    for (const char *rest = path, *slash; (slash = strchr(rest, '/')); rest = slash + 1)
        if (begins_with_system_directory(rest))
            return true;
    return is_in_conda(path);
}
