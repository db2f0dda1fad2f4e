#include "reporter/load/ownership.h"

#include "reporter/model/record.h"
#include "reporter/util/system_header.h"

#include <fnmatch.h>
#include <stdlib.h>

struct signs {
    const char *file;
    bool is_counted;
};

static bool is_installed_library(const struct object *object)
{
    return !object->is_program && object->path &&
           (fnmatch("/usr/lib*/*", object->path, 0) == 0 ||
            fnmatch("/lib*/*", object->path, 0) == 0);
}

/* HEADERS has 1 + is_system_header for the files that were seen before.  */
static enum ownership judge(const struct profile *profile, const struct function *function,
                            struct signs signs, struct map *headers)
{
    const struct object *object = &profile->objects[function->object];
    if (function->is_unnamed)
        return OWNERSHIP_UNNAMED;
    if (is_installed_library(object))
        return OWNERSHIP_LIBRARY;
    const char *file = function->file ? function->file : signs.file;
    if (file) {
        uint32_t *known = map_at(headers, (uintptr_t)file, 0);
        if (!*known)
            *known = 1 + is_system_header(file);
        return *known > 1 ? OWNERSHIP_LIBRARY : OWNERSHIP_USER;
    }
    /* Where others' calls are counted, an inlined function's are not.  */
    if (signs.is_counted || (function->is_inline && profile->has_calls))
        return OWNERSHIP_USER;
    return object->is_program ? OWNERSHIP_PROGRAM : OWNERSHIP_LIBRARY;
}

void ownership_assign(struct profile *profile)
{
    const struct record *record = &profile->whole.record;
    struct signs *signs = xcalloc(profile->function_count, sizeof *signs);
    for (size_t i = 0; i < record->call_count; i++)
        signs[record->calls[i].callee].is_counted |= record->calls[i].count > 0;
    /* Debug info may have a function's lines, and not its definition.  */
    for (size_t i = 0; i < profile->location_count; i++)
        if (profile->locations[i].file)
            signs[profile->locations[i].function].file = profile->locations[i].file;
    struct map headers = {0};
    for (size_t i = FUNCTION_FIRST_REAL; i < profile->function_count; i++)
        profile->functions[i].ownership =
            judge(profile, &profile->functions[i], signs[i], &headers);
    map_fini(&headers);
    free(signs);
}
