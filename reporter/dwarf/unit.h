/* The units of .debug_info, and what their entries' values point at.  */
#ifndef REPORTER_DWARF_UNIT_H
#define REPORTER_DWARF_UNIT_H

#include "reporter/dwarf/entry.h"

/* A file, and those of its units that have been looked at.  */
struct unit_file {
    struct sections sections;
    struct unit_file *shared; /* what dwz moved out of this file, or NULL */
    /* The rest is private.  */
    struct unit **units;
    size_t unit_count;
    struct map unit_index; /* by offset */
    uint64_t *ends;        /* of the file's first END_COUNT units */
    size_t end_count;
};

/* Where a unit's share of each section starts: all zeros, except in a package of split units.  */
struct contribution {
    uint64_t info, abbrev, str_offsets, rnglists;
};

struct unit {
    struct unit_file *file;
    struct entry_reader reader;
    uint8_t type;
    uint64_t offset;
    uint64_t split_id;
    struct cursor entries; /* from the root to the unit's end */
    struct entry root;
    uint64_t info_base, str_offsets_base, rnglists_base;
    /* The unit in the linked object that has the addresses and the line table: a split unit's
       skeleton, else this very one.  */
    struct unit *linked;
    struct line_table *lines; /* lines.c makes it on first use */
    struct spans *containers; /* and qualifier.c this */
};

/* Arguments and failure are as for sections_init.  */
struct unit_file *unit_file_new(const char *path, bool split, struct dwarf_context *context);
void unit_file_free(struct unit_file *file);

/* The unit that starts at OFFSET, or NULL, with a warning, if it is damaged.  */
struct unit *unit_at(struct unit_file *file, uint64_t offset);

/* The same for a split unit, whose LINKED is still to be set.  */
struct unit *unit_split_at(struct unit_file *file, uint64_t offset, struct contribution share);

/* The string or address that VALUE stands for: NULL or false if there is none.  */
const char *unit_string(struct unit *unit, struct value value);
bool unit_address(struct unit *unit, struct value value, uint64_t *address);

/* A reference to the entry at OFFSET of the section, which lies in UNIT.  */
static inline struct value unit_reference(const struct unit *unit, uint64_t offset)
{
    return (struct value){.kind = VALUE_UNIT_REFERENCE, .number = offset - unit->offset};
}

/* Read the entry that REFERENCE names, and return the unit that holds it, or NULL.  */
struct unit *unit_follow(struct unit *unit, struct value reference, struct entry *entry);

#endif
