/* State shared by all the files that hold one object's debug info: memory that is freed with them,
   a limit on the work that they may cause, and the first warning.  */
#ifndef REPORTER_DWARF_DWARF_CONTEXT_H
#define REPORTER_DWARF_DWARF_CONTEXT_H

#include "reporter/util/alloc.h"
#include "reporter/util/map.h"

#include <stdbool.h>

struct dwarf_context {
    const char *path; /* of the object */
    uint64_t allowance;
    char *warning;
    struct string_set file_names;
    void **kept;
    size_t kept_count;
};

void dwarf_context_init(struct dwarf_context *context, const char *path);
void dwarf_context_fini(struct dwarf_context *context);

/* Return MEMORY, which dwarf_context_fini will free.  */
void *dwarf_context_keep(struct dwarf_context *context, void *memory);

/* Raise the allowance for a file of SIZE bytes on disk.  */
void dwarf_context_allow(struct dwarf_context *context, uint64_t size);

/* Account for COST bytes allocated or values decoded.  DWARF lets many records point at one big
   table, so a small file could otherwise ask for any amount of either.  False, with a warning,
   once the allowance is used up.  */
bool dwarf_context_spend(struct dwarf_context *context, uint64_t cost);

/* Note trouble with the file at PATH, unless some has been noted already.  */
void dwarf_context_warn(struct dwarf_context *context, const char *path, const char *format, ...)
    PRINTF_LIKE(3, 4);

#endif
