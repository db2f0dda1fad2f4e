/* Debugging entries, and the abbreviations that give their layout.  */
#ifndef REPORTER_DWARF_ENTRY_H
#define REPORTER_DWARF_ENTRY_H

#include "reporter/dwarf/sections.h"

enum {
    MAX_ORIGINS = 16 /* links from an entry to the one that it completes */
};

/* The attributes that are kept.  Vendors' older spellings count as the standard ones.  */
enum attribute {
    AT_OTHER,
    AT_NAME,
    AT_LINKAGE_NAME,
    AT_LOW_PC,
    AT_HIGH_PC,
    AT_RANGES,
    AT_ORIGIN, /* abstract origin or specification; of a call site, the callee */
    AT_DECL_FILE,
    AT_DECL_LINE,
    AT_CALL_FILE,
    AT_CALL_LINE,
    AT_STMT_LIST,
    AT_LANGUAGE,
    AT_COMP_DIR,
    AT_STR_OFFSETS_BASE,
    AT_ADDR_BASE,
    AT_RNGLISTS_BASE,
    AT_GNU_RANGES_BASE,
    AT_DWO_NAME,
    AT_DWO_ID,
    AT_INLINE,
    AT_EXTERNAL,
    AT_ALL_TAIL_CALLS, /* each of a function's tail calls has a call site */
    AT_RETURN_PC,
    AT_CALL_PC,
    AT_TYPE,
    AT_LOCATION,
    AT_BYTE_SIZE,
    AT_MEMBER_OFFSET,
    AT_UPPER_BOUND,
    AT_LENGTH, /* of an array */
    AT_COUNT
};

_Static_assert(AT_COUNT <= 32, "struct entry has a bit for each attribute");

struct entry {
    uint64_t offset;
    uint32_t tag; /* 0 for the entry that ends a list of children */
    bool has_children;
    uint32_t present; /* a bit for each of VALUES that is set */
    struct value values[AT_COUNT];
};

/* Of kind VALUE_NONE, and 0, if ENTRY has no such attribute.  */
static inline struct value entry_get(const struct entry *entry, enum attribute attribute)
{
    return entry->present >> attribute & 1 ? entry->values[attribute] : (struct value){0};
}

/* What it takes to decode one unit's entries.  Abbreviations are read as far as needed.  */
struct entry_reader {
    struct sections *sections;
    struct encoding encoding;
    uint64_t next_abbreviation; /* at first, the table's offset */
    /* The rest is private, and starts as zeros.  */
    struct abbreviation *abbreviations;
    size_t abbreviation_count;
    struct field *fields;
    size_t field_count;
    struct map odd_codes; /* those that are not one more than their index */
};

void entry_reader_fini(struct entry_reader *reader);

/* Read the entry at C and step over it.  False, with a warning, if it is damaged.  */
bool entry_read(struct entry_reader *reader, struct cursor *c, struct entry *entry);

#endif
