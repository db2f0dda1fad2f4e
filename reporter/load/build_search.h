/* Finding an object by its build ID, when it is not where it was loaded from.  */
#ifndef REPORTER_LOAD_BUILD_SEARCH_H
#define REPORTER_LOAD_BUILD_SEARCH_H

#include "reporter/model/profile.h"

/* What has been looked at, so that each directory is read once.  Starts as zeros; all private.  */
struct build_search {
    struct string_set directories, paths, ids;
    struct map best; /* by number in IDS, and whether it has code: 1 + a number in PATHS */
};

void build_search_fini(struct build_search *search);

/* The path of an ELF file with OBJECT's build ID, or NULL.  It is sought in the system's .build-id
   directories, and under any name beside the executable, the profile and OBJECT's path.
   *HAS_CODE becomes false if there is only a debug file.  */
const char *build_search_find(struct build_search *search, const struct profile *profile,
                              const struct object *object, bool *has_code);

/* Where a package of debug symbols puts those of OBJECT, to be freed; NULL without a build ID.  */
char *build_search_debug_path(const struct object *object);

#endif
