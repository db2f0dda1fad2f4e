/* The calls that an optimising compiler lists for each function.  */
#ifndef REPORTER_DWARF_CALL_SITES_H
#define REPORTER_DWARF_CALL_SITES_H

#include "reporter/dwarf/dwarf.h"
#include "reporter/dwarf/unit.h"

/* Those of the functions that were asked about.  All fields are private, and start as zeros.  */
struct call_sites {
    struct map functions; /* by unit and offset */
    struct map index;     /* by address, and whether that is the instruction's start or end */
    struct call_site_entry *items;
    size_t count;
};

/* As dwarf_call_at, within the function whose entry is at OFFSET of UNIT.  */
struct dwarf_call call_sites_find(struct call_sites *sites, struct unit *unit, uint64_t offset,
                                  uint64_t start, uint64_t end);

void call_sites_fini(struct call_sites *sites);

#endif
