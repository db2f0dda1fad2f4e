/* A visit to all the entries below one, in the order in which they are stored.  */
#ifndef REPORTER_DWARF_WALK_H
#define REPORTER_DWARF_WALK_H

#include "reporter/dwarf/unit.h"

enum {
    WALK_MAX_DEPTH = 1024
};

struct walk {
    struct entry entry; /* with tag 0, the end of a list of children */
    size_t depth;       /* ENTRY's: from 1 for a child of the first, up to WALK_MAX_DEPTH */
    /* The rest is private.  */
    struct unit *unit;
    struct cursor rest;
    bool is_whole_unit;
};

/* Start below the entry at OFFSET.  */
void walk_init(struct walk *walk, struct unit *unit, uint64_t offset);

/* Step to the next entry.  False at the end, and with a warning at any damage.  */
bool walk_advance(struct walk *walk);

#endif
