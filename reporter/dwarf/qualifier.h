/* The namespaces, classes and functions around a C++ function.  gcc gives no mangled name to one
   that is local to its unit, and "operator()" alone would not tell one lambda from another.  */
#ifndef REPORTER_DWARF_QUALIFIER_H
#define REPORTER_DWARF_QUALIFIER_H

#include "reporter/dwarf/unit.h"

/* Whether functions in UNIT's language have qualifiers.  */
bool qualifier_applies(const struct unit *unit);

/* What goes in front of the name of the entry at OFFSET, such as "main::{unnamed:32}::"; or "".
   The memory is the context's.  */
const char *qualifier_of(struct unit *unit, uint64_t offset);

#endif
