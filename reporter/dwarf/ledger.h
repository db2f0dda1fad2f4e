/* What all the files behind one object's debug info share: memory that lasts as long as they do,
   an allowance of work, and the first warning.  */
#ifndef REPORTER_DWARF_LEDGER_H
#define REPORTER_DWARF_LEDGER_H

#include "reporter/util/alloc.h"
#include "reporter/util/map.h"

#include <stdbool.h>

struct ledger {
    const char *path; /* of the object */
    uint64_t allowance;
    char *warning;
    struct string_set file_names;
    void **kept;
    size_t kept_count;
};

void ledger_init(struct ledger *ledger, const char *path);
void ledger_fini(struct ledger *ledger);

/* Free MEMORY along with the ledger, and return it.  */
void *ledger_keep(struct ledger *ledger, void *memory);

/* Raise the allowance for a file of SIZE bytes on disk.  */
void ledger_allow(struct ledger *ledger, uint64_t size);

/* Account for COST bytes allocated or values decoded.  DWARF lets many records point at one big
   table, so a small file could otherwise ask for any amount of either.  False, with a warning,
   once the allowance is used up.  */
bool ledger_spend(struct ledger *ledger, uint64_t cost);

/* Note trouble with the file at PATH, unless some has been noted already.  */
void ledger_warn(struct ledger *ledger, const char *path, const char *format, ...)
    PRINTF_LIKE(3, 4);

#endif
