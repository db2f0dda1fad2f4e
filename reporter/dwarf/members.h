/* From a place inside a static variable to the member or element that lies there.  */
#ifndef REPORTER_DWARF_MEMBERS_H
#define REPORTER_DWARF_MEMBERS_H

#include "reporter/dwarf/unit.h"

/* The variables that have a fixed address.  All zeros is empty.  */
struct members {
    struct static_variable *variables;
    size_t count;
    struct map index; /* by address */
};

/* Add the variables of UNIT.  */
void members_add_unit(struct members *members, struct unit *unit);

/* As dwarf_member, but to be freed.  */
char *members_path(const struct members *members, uint64_t address, uint64_t offset);

void members_fini(struct members *members);

#endif
