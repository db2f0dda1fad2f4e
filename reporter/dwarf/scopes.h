/* A unit's functions, and the calls that were inlined into each.  */
#ifndef REPORTER_DWARF_SCOPES_H
#define REPORTER_DWARF_SCOPES_H

#include "reporter/dwarf/dwarf.h"
#include "reporter/dwarf/spans.h"
#include "reporter/dwarf/unit.h"

/* Scopes with code: the functions of a unit, or all the inlined calls within one function.  */
struct scopes {
    struct scope *items;
    size_t count;
    struct spans spans;
};

/* Find UNIT's functions, but not yet their names or what is inlined.  The memory is the context's.
 */
void scopes_init(struct scopes *functions, struct unit *unit);

/* As dwarf_frames, except that the innermost frame's place is left empty.  */
size_t scopes_frames(struct scopes *functions, struct unit *unit, uint64_t address,
                     bool with_places, struct dwarf_frame frames[DWARF_MAX_FRAMES]);

/* Where the function that holds ADDRESS is defined, or all zeros.  */
struct dwarf_place scopes_declaration(struct scopes *functions, struct unit *unit,
                                      uint64_t address);

/* The offset of the entry of the function that holds ADDRESS, or 0.  */
uint64_t scopes_function(const struct scopes *functions, uint64_t address);

#endif
