/* The code that an entry covers.  */
#ifndef REPORTER_DWARF_RANGES_H
#define REPORTER_DWARF_RANGES_H

#include "reporter/dwarf/spans.h"
#include "reporter/dwarf/unit.h"

/* Add ENTRY's address ranges to SPANS, with ITEM and DEPTH, but none that the linker discarded.
   Returns whether there were any.  */
bool ranges_add(struct unit *unit, const struct entry *entry, struct spans *spans, size_t item,
                uint32_t depth);

#endif
