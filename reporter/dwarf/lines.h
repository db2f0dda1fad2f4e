/* A unit's line table: its file names, and the line of each address.  */
#ifndef REPORTER_DWARF_LINES_H
#define REPORTER_DWARF_LINES_H

#include "reporter/dwarf/dwarf.h"
#include "reporter/dwarf/unit.h"

/* The path of the file that UNIT's entries know by NUMBER, or NULL.  */
const char *lines_file(struct unit *unit, uint64_t number);

/* ADDRESS's line, or all zeros.  The first call runs the unit's whole line program.  */
struct dwarf_place lines_find(struct unit *unit, uint64_t address);

#endif
